package engine_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

const oneDay = 24 * time.Hour

// survivors moves on in time, prunes, and names the workflow and status of each execution left.
func survivors(t *testing.T, h *enginetest.Harness, after time.Duration) (left []string) {
	t.Helper()
	h.Skip(after)
	_, err := h.Prune(t.Context())
	require.NoError(t, err)
	list, err := h.Executions(t.Context(), engine.ExecutionFilter{Limit: 1000})
	require.NoError(t, err)
	for _, execution := range list {
		left = append(left, execution.Workflow+" "+string(execution.Status))
	}
	return left
}

func TestRetentionGoesByWorkflowThenServerAndFromTheEnd(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		const body = "\nnodes: [{key: check, type: condition, config: {expression: input.ok, rejectOnFalse: true}}]"
		for _, head := range []string{"key: usual", "key: long\nretention: 100d", "key: mixed\nretention: {completed: 15d}"} {
			h.Run(head+body, `{"ok": true}`)
			h.Run(head+body, `{"ok": false}`)
		}
		waiting := h.Begin(h.Apply("key: waits\nnodes: [{key: wait, type: callback}]"), "").ID
		require.Len(t, survivors(t, h, 11*oneDay), 7)

		require.NoError(t, h.Config.Retention.Set("10d, failed=20d"))
		h.Restart(0)
		require.ElementsMatch(t, []string{"usual failed", "long completed", "long failed", "mixed completed", "mixed failed", "waits listening"}, survivors(t, h, 0))
		require.ElementsMatch(t, []string{"long completed", "long failed", "waits listening"}, survivors(t, h, 10*oneDay))
		require.Equal(t, []string{"waits listening"}, survivors(t, h, 100*oneDay))

		require.ErrorIs(t, h.Delete(t.Context(), waiting), engine.ErrConflict)
		require.NoError(t, h.Answer(t.Context(), h.URL(waiting, "wait"), nil))
		require.Equal(t, []string{"waits completed"}, survivors(t, h, 9*oneDay))
		require.NoError(t, h.Delete(t.Context(), waiting))
		require.ErrorIs(t, h.Delete(t.Context(), waiting), engine.ErrNotFound)
	})
}

func TestADeletedWorkflowsRetentionStillHolds(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		h.Run("key: long\nretention: 100d\nnodes: []", "")
		require.NoError(t, h.DeleteWorkflow(t.Context(), "long"))
		require.NoError(t, h.Config.Retention.Set("10d"))
		h.Restart(0)
		require.Len(t, survivors(t, h, 99*oneDay), 1)
		require.Empty(t, survivors(t, h, 2*oneDay))
	})
}

func TestRetentionKeepsWhatParentsAndRateLimitsNeed(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		h.Apply("key: child\nretention: 1h\nnodes: []")
		parent := h.Begin(h.Apply("key: parent\nnodes: [{key: call, type: subflow, config: {workflow: child}}, {key: wait, type: callback}]"), "").ID
		url := h.URL(parent, "wait")
		counted := h.Run("key: rated\nretention: 1h\nrateLimit: {limit: 1, per: 1d}\nnodes: []", "").ID

		require.ElementsMatch(t, []string{"parent listening", "child completed", "rated completed"}, survivors(t, h, 2*time.Hour))
		require.ErrorIs(t, h.Delete(t.Context(), counted), engine.ErrConflict)
		require.ErrorIs(t, h.Delete(t.Context(), h.AllJobs(parent)[0].Child), engine.ErrConflict)

		require.NoError(t, h.Answer(t.Context(), url, nil))
		require.Equal(t, jobs.ExecutionCompleted, h.Finish(parent).Status)
		h.Skip(oneDay)
		// The child stays until its message to the parent has left the outbox.
		for deadline := time.Now().Add(enginetest.Patience); len(survivors(t, h, 0)) > 1 && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
		require.Equal(t, []string{"parent completed"}, survivors(t, h, 0))
	})
}

func TestRetentionBeginsByItselfOnceAWorkflowAsksForIt(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	id := h.Run("retention: 1ms\nnodes: []", "").ID
	require.Eventually(t, func() bool {
		_, err := h.Execution(t.Context(), id)
		return err != nil
	}, enginetest.Patience, 20*time.Millisecond)
}

func TestServersPruneTogether(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	servers := []*enginetest.Harness{enginetest.On(t, url), enginetest.On(t, url)}
	key := servers[0].Apply("retention: 1d\nnodes: []")
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			for range 30 {
				_, err := servers[0].Start(t.Context(), engine.StartRequest{Workflow: key, Tags: map[string]string{"a": "b"}})
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()
	for _, h := range servers {
		all.Go(func() {
			h.Skip(2 * oneDay)
			_, err := h.Prune(t.Context())
			assert.NoError(t, err)
		})
	}
	all.Wait()
	left, err := servers[0].Executions(t.Context(), engine.ExecutionFilter{Limit: 1})
	require.NoError(t, err)
	require.Empty(t, left)
}
