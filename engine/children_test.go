package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

const caller = `
nodes:
  - {key: call, type: subflow, config: {workflow: <<input.child>>, input: {n: 1}}}
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.call>>}}`

func TestAParentGetsItsChildsRealEnd(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply(caller)
		h.Apply("key: quick\nnodes: [{key: out, type: output, config: {value: <<input.n + 1>>}}]")
		h.Apply("key: picky\ninput: {required: [m]}\nnodes: []")
		h.Apply("key: slow\nnodes: [{key: wait, type: callback}, {key: stop, type: end, config: {status: failed, message: out of stock}}]")

		h.RequireOutput(h.Finish(h.Begin(key, `{"child": "quick"}`).ID), `2`)
		require.Contains(t, h.Begin(key, `{"child": "picky"}`).Error.Message, "picky cannot start")
		require.Contains(t, h.Begin(key, `{"child": "absent"}`).Error.Message, "no workflow")

		id := h.Begin(key, `{"child": "slow"}`).ID
		child := h.WaitAt(id, "call", jobs.WaitChild).Name
		h.Restart(0)
		require.NoError(t, h.Answer(t.Context(), h.URL(child, "wait"), nil))
		require.Equal(t, &jobs.Failure{Status: jobs.Failed, Node: "call", Message: "workflow slow stopped at stop: out of stock"}, h.Finish(id).Error)
		children, err := h.Executions(t.Context(), engine.ExecutionFilter{Parent: id, Limit: 5})
		require.NoError(t, err)
		require.Len(t, children, 1)

		sync := h.Run("key: hurried\nsync: true"+caller, `{"child": "slow"}`)
		require.Contains(t, sync.Error.Message, "a sync workflow cannot call it")
	})
}

func TestWorkflowsThatCallEachOtherAreStopped(t *testing.T) {
	h := enginetest.New(t)
	for key, other := range map[string]string{"a": "b", "b": "a"} {
		h.Apply("key: " + key + `
nodes:
  - key: more
    type: condition
    config: {expression: input.n > 0}
    branches: [{name: then, nodes: [{key: call, type: subflow, config: {workflow: ` + other + `, input: {n: <<input.n - 1>>}}}]}]`)
	}
	h.RequireOutput(h.Finish(h.Begin("a", `{"n": 19}`).ID), "")
	require.Contains(t, h.Finish(h.Begin("a", `{"n": 20}`).ID).Error.Message, "more than 20 deep: a > b > a")
}
