package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

const gate = "\nnodes: [{key: gate, type: callback}]"

func statuses(h *enginetest.Harness, ids ...string) (list []jobs.ExecutionStatus) {
	for _, id := range ids {
		list = append(list, h.Get(id).Status)
	}
	return list
}

func TestSlotsFollowFromWhatIsActive(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		before := h.Begin(h.Apply(gate), "").ID
		key := h.Apply("concurrency: {limit: 1}" + gate)
		var ids []string
		for range 4 {
			queued := h.Begin(key, "")
			require.Equal(t, jobs.ExecutionPending, queued.Status)
			require.Equal(t, []jobs.Wait{{Reason: jobs.WaitQueue, Name: "concurrency"}}, queued.WaitingFor)
			ids = append(ids, queued.ID)
		}
		_, err := h.Cancel(t.Context(), ids[0])
		require.NoError(t, err)
		h.Restart(0)

		require.NoError(t, h.Answer(t.Context(), h.URL(before, "gate"), nil))
		url := h.URL(ids[1], "gate")
		require.Equal(t, []jobs.ExecutionStatus{"cancelled", "listening", "pending", "pending"}, statuses(h, ids...))
		require.NoError(t, h.Answer(t.Context(), url, nil))
		h.URL(ids[2], "gate")
		require.Equal(t, jobs.ExecutionPending, h.Get(ids[3]).Status)

		h.Apply(gate)
		h.URL(ids[3], "gate")
	})
}

func TestStartsThatComeTogetherAreEachAdmittedUnderTheirOwnKey(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		const keys, each, limit = 100, 3, 2
		key := h.Apply("concurrency: {limit: 2, key: <<input.k>>, overflow: drop}" + gate)
		ids := make([]string, keys*each)
		var starts errgroup.Group
		for i := range ids {
			starts.Go(func() error {
				started, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, Input: map[string]any{"k": i / each}})
				ids[i] = started.ID
				return err
			})
		}
		require.NoError(t, starts.Wait())
		for same := range slices.Chunk(ids, each) {
			counts := map[jobs.ExecutionStatus]int{}
			for _, id := range same {
				counts[h.Until(id, func(e jobs.Execution) bool { return e.Status != jobs.ExecutionPending }).Status]++
			}
			require.Equal(t, map[jobs.ExecutionStatus]int{"listening": limit, "cancelled": each - limit}, counts)
		}
	})
}

func TestATimeoutFreesOneSlotAndARaisedLimitMore(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		first := h.Begin(h.Apply("timeout: 1h\nconcurrency: {limit: 1}"+gate), "").ID
		h.URL(first, "gate")
		key := h.Apply("concurrency: {limit: 1}" + gate)
		ids := []string{first, h.Begin(key, "").ID, h.Begin(key, "").ID, h.Begin(key, "").ID}

		h.Restart(2 * time.Hour)
		h.URL(ids[1], "gate")
		require.Equal(t, []jobs.ExecutionStatus{"timedout", "listening", "pending", "pending"}, statuses(h, ids...))
		h.Apply("concurrency: {limit: 2}" + gate)
		h.URL(ids[2], "gate")
		require.Equal(t, jobs.ExecutionPending, h.Get(ids[3]).Status)
	})
}

func TestADisabledWorkflowsQueueGoesOn(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply("concurrency: {limit: 1}" + gate)
		url, queued := h.URL(h.Begin(key, "").ID, "gate"), h.Begin(key, "").ID
		_, err := h.SetEnabled(t.Context(), key, false)
		require.NoError(t, err)

		h.RequireOutput(h.Run("key: other\nnodes: []", ""), "null")
		require.Equal(t, jobs.WaitQueue, h.Get(queued).WaitingFor[0].Reason)
		require.NoError(t, h.Answer(t.Context(), url, nil))
		h.URL(queued, "gate")
	})
}

func TestOverflowByKey(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		for overflow, want := range map[string][]jobs.ExecutionStatus{
			"queue":   {"listening", "listening", "pending"},
			"drop":    {"listening", "listening", "cancelled"},
			"replace": {"cancelled", "listening", "listening"},
		} {
			key := h.Apply("key: " + overflow + "\nconcurrency: {limit: 1, key: <<input.who>>, overflow: " + overflow + "}" + gate)
			var ids []string
			for _, input := range []string{`{"who": "a"}`, `{"who": "b"}`, `{"who": "a"}`} {
				ids = append(ids, h.Begin(key, input).ID)
			}
			for i, id := range ids {
				execution := h.Until(id, func(e jobs.Execution) bool { return e.Status == want[i] })
				if want[i] == jobs.ExecutionCancelled {
					require.Contains(t, execution.Error.Message, "concurrency limit")
				}
			}
			require.Equal(t, want, statuses(h, ids...))
		}
	})
}

func TestARateLimitQueuesTheRest(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply("rateLimit: {limit: 2, per: 1h}\nnodes: []")
		var ids []string
		for range 5 {
			ids = append(ids, h.Begin(key, "").ID)
		}
		h.Finish(ids[1])
		require.Equal(t, []jobs.ExecutionStatus{"completed", "completed", "pending", "pending", "pending"}, statuses(h, ids...))
		h.Restart(61 * time.Minute)
		h.Finish(ids[2])
		h.Finish(ids[3])
		require.Equal(t, jobs.ExecutionPending, h.Get(ids[4]).Status)
	})
}
