package engine_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

const registered = `
nodes:
  - key: paid
    type: callback
    timeout: 1h
    branches:
      - name: register
        nodes:
          - key: ask
            type: request
            retry: {attempts: 2, delay: 10m}
            config: {url: <<env.SERVICE>>, body: {notify: <<scopes.paid.url>>}}
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.paid>>}}
`

func notifyURL(h *enginetest.Harness, call *enginetest.Call) string {
	return h.Value(call.Text).(map[string]any)["notify"].(string)
}

func TestAnAnswerBeforeRegisterReturnsIsKept(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		key := h.Apply(registered)
		for status, trace := range map[int]string{200: "paid ask out", 500: "paid ask:failed out"} {
			id := h.Begin(key, "").ID
			call := service.Next()
			require.NoError(t, h.Answer(t.Context(), notifyURL(h, call), "early"))
			require.ErrorIs(t, h.Answer(t.Context(), notifyURL(h, call), "again"), engine.ErrAnswered)
			require.Equal(t, "paid ask:pending", h.Trace(id))
			call.Reply(status, "{}")
			h.RequireOutput(h.Finish(id), `"early"`)
			require.Equal(t, trace, h.Trace(id))
		}
		require.Zero(t, service.Unseen())
	})
}

func TestAnAnswerStopsTheRetriesOfRegister(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(registered), "").ID
		call := service.Next()
		call.Reply(500, "{}")
		h.WaitAt(id, "ask", jobs.WaitRetry)
		require.NoError(t, h.Answer(t.Context(), notifyURL(h, call), 1))
		h.RequireOutput(h.Finish(id), `1`)
		require.Equal(t, "paid ask:failed out", h.Trace(id))
		require.Zero(t, service.Unseen())
	})
}

func TestAnAnswerWinsOverALaterTimeout(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(registered), "").ID
		require.NoError(t, h.Answer(t.Context(), notifyURL(h, service.Next()), 1))
		h.Restart(2 * time.Hour)
		h.RequireOutput(h.Finish(id), `1`)
		require.Equal(t, "paid ask:aborted out", h.Trace(id))
	})
}

func TestAFailedRegisterRevokesTheURL(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(registered), "").ID
		service.Next().Reply(500, "{}")
		h.WaitAt(id, "ask", jobs.WaitRetry)
		h.Restart(20 * time.Minute)
		call := service.Next()
		call.Reply(500, "{}")
		require.Equal(t, "ask", h.Finish(id).Error.Node)
		require.ErrorIs(t, h.Answer(t.Context(), notifyURL(h, call), 1), engine.ErrWithdrawn)
	})
}

func TestOfManyAnswersAtOnceOneIsTaken(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - {key: approve, type: callback}
  - {key: pay, type: request, config: {url: <<env.SERVICE>>, body: <<jobsMapByNodeKey.approve>>}}`), "").ID
		url := h.URL(id, "approve")
		errs := make([]error, 10)
		var answers sync.WaitGroup
		for i := range errs {
			answers.Go(func() { errs[i] = h.Answer(t.Context(), url, i) })
		}
		answers.Wait()

		payment := service.Next()
		payment.Reply(200, "{}")
		for i, err := range errs {
			if i == h.Value(payment.Text) {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, engine.ErrAnswered)
			}
		}
		h.RequireOutput(h.Finish(id), "")
		require.Zero(t, service.Unseen())
	})
}

func TestEachWaitHasItsOwnURLAndAnswer(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - key: each
    type: loop
    config: {target: 2}
    branches: [{name: body, nodes: [{key: gate, type: callback, timeout: 1h, retry: {attempts: 2, delay: 0s}}]}]`), "").ID
		first := h.URL(id, "gate")
		require.NoError(t, h.Answer(t.Context(), first, "yes"))
		second := h.URL(id, "gate")
		require.ErrorIs(t, h.Answer(t.Context(), first, "yes"), engine.ErrAnswered)

		h.Skip(61 * time.Minute)
		require.ErrorIs(t, h.Answer(t.Context(), second, "late"), engine.ErrWithdrawn)
		require.NotEqual(t, second, h.URL(id, "gate"))

		h.Restart(2 * time.Hour)
		require.Equal(t, jobs.Aborted, h.Finish(id).Error.Status)
		require.Equal(t, "each:aborted gate[0] gate[1]:aborted", h.Trace(id))
	})
}

func TestWaitsInParallelBranches(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply(`
nodes:
  - key: both
    type: parallel
    config: {mode: <<input.mode>>}
    branches:
      - {name: lead, nodes: [{key: a, type: callback, timeout: 1h}, {key: note, type: calculation, config: {expression: 1}}]}
      - {name: finance, nodes: [{key: b, type: callback}]}
  - {key: out, type: output, config: {value: [<<jobsMapByNodeKey.a>>, <<jobsMapByNodeKey.b>>]}}`)
		for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
			id := h.Begin(key, "").ID
			first, second := h.URL(id, order[0]), h.URL(id, order[1])
			require.NoError(t, h.Answer(t.Context(), first, order[0]))
			h.Restart(0)
			waiting := h.Get(id)
			require.Equal(t, jobs.ExecutionListening, waiting.Status)
			require.Len(t, waiting.WaitingFor, 1)
			require.NoError(t, h.Answer(t.Context(), second, order[1]))
			h.RequireOutput(h.Get(id), `["a", "b"]`)
			require.Equal(t, "both a b note out", h.Trace(id))
		}

		id := h.Begin(key, `{"mode": "race"}`).ID
		loser := h.URL(id, "a")
		require.NoError(t, h.Answer(t.Context(), h.URL(id, "b"), "b"))
		h.RequireOutput(h.Get(id), `[null, "b"]`)
		require.Equal(t, "both a:cancelled b out", h.Trace(id))
		require.ErrorIs(t, h.Answer(t.Context(), loser, "a"), engine.ErrWithdrawn)
	})
}

func TestAnAnswerThatFailsTheSchemaChangesNothing(t *testing.T) {
	h := enginetest.New(t)
	id := h.Begin(h.Apply("nodes: [{key: a, type: callback, config: {schema: {type: object, required: [ok]}}}]"), "").ID
	url := h.URL(id, "a")
	require.ErrorContains(t, h.Answer(t.Context(), url, map[string]any{}), "ok")
	require.ErrorIs(t, h.Answer(t.Context(), url[:len(url)-4]+"AAAA", 1), engine.ErrNotFound)
	callback, err := h.Callback(t.Context(), url)
	require.NoError(t, err)
	require.Equal(t, engine.CallbackOpen, callback.State)
	require.NoError(t, h.Answer(t.Context(), url, map[string]any{"ok": true}))
	h.RequireOutput(h.Get(id), "")
}
