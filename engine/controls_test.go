package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestAPausedExecutionTakesResultsAndBeginsNothing(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(`
timeout: 3h
nodes:
  - {key: a, type: request, config: {url: <<env.SERVICE>>}}
  - {key: b, type: delay, config: {duration: 1h}}
  - {key: c, type: callback}`), "").ID
		pause := func() {
			paused, err := h.Pause(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, jobs.ExecutionPaused, paused.Status)
		}
		proceed := func() {
			_, err := h.Continue(t.Context(), id)
			require.NoError(t, err)
		}
		call := service.Next()
		pause()
		call.Reply(200, "{}")
		h.Until(id, func(e jobs.Execution) bool { return e.Jobs == 2 })
		require.Empty(t, h.Get(id).WaitingFor, "the delay has not begun")
		proceed()
		h.WaitAt(id, "b", jobs.WaitTimer)

		pause()
		h.Restart(2 * time.Hour)
		require.Equal(t, "a b:pending", h.Trace(id))
		proceed()
		require.Equal(t, "a b c:pending", h.Trace(id))

		pause()
		h.Restart(2 * time.Hour)
		require.Equal(t, jobs.ExecutionTimedOut, h.Finish(id).Status)
		_, err := h.Continue(t.Context(), id)
		require.ErrorIs(t, err, engine.ErrConflict)
	})
}

func TestKeptSignalsAreBoundedInSize(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	id := h.Begin(h.Apply("nodes: [{key: open, type: signal, config: {name: open}}]"), "").ID
	large := strings.Repeat("x", 17<<20)
	_, err := h.Signal(t.Context(), id, engine.Signal{Name: "early", Value: large})
	require.NoError(t, err)
	_, err = h.Signal(t.Context(), id, engine.Signal{Name: "early", Value: large})
	require.ErrorContains(t, err, "32 MiB")
	_, err = h.Signal(t.Context(), id, engine.Signal{Name: "open", Value: large})
	require.NoError(t, err)
}

func TestSignalsAreKeptIfEarlyAndTakenOnce(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - {key: open, type: signal, config: {name: open}}
  - key: each
    type: loop
    config: {target: 3, collect: <<jobsMapByNodeKey.item>>}
    branches: [{name: body, nodes: [{key: item, type: signal, config: {name: item}}]}]
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.each.results>>}}`), "").ID
		send := func(signal engine.Signal) {
			_, err := h.Signal(t.Context(), id, signal)
			require.NoError(t, err)
		}
		send(engine.Signal{Name: "item", Value: 1, ID: "first"})
		send(engine.Signal{Name: "item", Value: 2})
		h.Restart(0)
		send(engine.Signal{Name: "item", Value: 1, ID: "first"})
		send(engine.Signal{Name: "open"})
		require.Equal(t, "item", h.WaitAt(id, "item", jobs.WaitSignal).Name)
		send(engine.Signal{Name: "item", Value: 3})
		h.RequireOutput(h.Get(id), `[1, 2, 3]`)

		_, err := h.Signal(t.Context(), id, engine.Signal{Name: "item"})
		require.ErrorIs(t, err, engine.ErrConflict)
	})
}

func TestTagsAndTheDeadlineCanBeChanged(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		started, err := h.Start(t.Context(), engine.StartRequest{
			Workflow: h.Apply("timeout: 1h\nnodes: [{key: a, type: callback}]"), Tags: map[string]string{"a": "1", "b": "1"},
		})
		require.NoError(t, err)
		_, err = h.Update(t.Context(), started.ID, engine.Update{Tags: map[string]string{"a": "", "c": "2"}, TimeoutAt: started.CreatedAt.Add(3 * time.Hour)})
		require.NoError(t, err)
		h.Restart(2 * time.Hour)
		require.Equal(t, map[string]string{"b": "1", "c": "2"}, h.Get(started.ID).Tags)
		for found, tags := range []map[string]string{{"a": "1"}, {"b": "1", "c": "2"}} {
			list, err := h.Executions(t.Context(), engine.ExecutionFilter{Tags: tags, Limit: 5})
			require.NoError(t, err)
			require.Len(t, list, found)
		}
		require.NoError(t, h.Answer(t.Context(), h.URL(started.ID, "a"), nil))
	})
}
