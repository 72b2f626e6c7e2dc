package triggers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) emit(id, input string) (client.EventResult, error) {
	return s.api.PostEvent(s.t.Context(), "order.created", client.Event{ID: id, Input: s.Value(input), Context: map[string]any{"user": "u1"}})
}

func subscriber(key, config string) string {
	return fmt.Sprintf("key: %s\ntriggers: [{type: event, config: {name: order.created, %s}}]\n", key, config)
}

func TestAnEventStartsEachMatchingWorkflowOnce(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.Apply("key: all\ntriggers: [{type: event, config: {name: order.created}}, {type: event, config: {name: order.created, filter: true}}]" + echo)
		s.Apply(subscriber("large", "filter: input.total > 100") + echo)
		s.Apply(subscriber("strict", "") + "input: {required: [id]}" + echo)
		s.Apply("key: other\ntriggers: [{type: event, config: {name: order.paid}}]" + echo)

		result, err := s.emit("e1", `{"total": 5}`)
		require.NoError(t, err)
		require.Len(t, result.Deliveries, 2)
		execution := s.Finish(result.Deliveries[0].Execution)
		s.RequireOutput(execution, `{"total": 5}`)
		require.Equal(t, s.Value(`{"event": {"name": "order.created", "id": "e1"}, "user": "u1"}`), execution.Context)
		require.Equal(t, "strict", result.Deliveries[1].Workflow)
		require.Contains(t, result.Deliveries[1].Failure, "input.id")

		again, err := s.emit("e1", `{"total": 5}`)
		require.NoError(t, err)
		require.Equal(t, client.Delivery{Workflow: "all", Execution: execution.ID, Repeated: true}, again.Deliveries[0])
		for range 2 {
			_, err = s.emit("", `{"total": 500}`)
			require.NoError(t, err)
		}
		result, err = s.emit("", `{"total": [1]}`)
		require.NoError(t, err)
		require.Contains(t, result.Deliveries[1].Failure, "the filter cannot be decided")
		for key, count := range map[string]int{"all": 4, "large": 2, "strict": 0, "other": 0} {
			require.Len(t, executions(t, s.Harness, key), count, key)
		}
	})
}

func TestSyncSubscribersRunFirstInOrderAndCanRefuse(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.Apply(subscriber("after", "order: -5") + echo)
		s.Apply(subscriber("note", "order: -1") + "sync: true\nnodes: [{key: say, type: response-message, config: {message: Noted}}]")
		s.Apply(subscriber("check", "filter: input.total > 0") + `sync: true
nodes:
  - key: large
    type: condition
    config: {expression: 100 / (input.total - 1) < 1}
    branches: [{name: then, nodes: [{key: stop, type: end, config: {status: failed, message: <<input.total>> is too much}}]}]
  - {key: say, type: response-message, config: {message: Fine}}`)

		for _, test := range []struct {
			input, detail string
			status        int
		}{
			{`{"total": 500}`, "500 is too much", 422},
			{`{"total": 500}`, "500 is too much", 422},
			{`{"total": 1}`, "workflow check failed", 500},
			{`{"total": [1]}`, "the filter cannot be decided", 422},
		} {
			_, err := s.emit(test.input, test.input)
			var problem *client.Problem
			require.ErrorAs(t, err, &problem)
			require.Equal(t, test.status, problem.Status)
			require.Contains(t, problem.Detail, test.detail)
		}
		require.Len(t, executions(t, s.Harness, "check"), 2)
		require.Empty(t, executions(t, s.Harness, "after"))

		result, err := s.emit("", `{"total": 5}`)
		require.NoError(t, err)
		require.Equal(t, []string{"Noted", "Fine"}, result.Messages)
		require.Equal(t, "after", result.Deliveries[2].Workflow)
	})
}

func TestAnEventReachesASubscriberJustSavedOnAnotherServer(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	a, b := serve(t, url), serve(t, url)
	a.Apply(subscriber("new", "") + echo)
	result, err := b.emit("", "")
	require.NoError(t, err)
	require.Len(t, result.Deliveries, 1)
}
