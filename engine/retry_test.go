package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/processor"
)

const payments = `
nodes:
  - {key: batch, type: calculation, config: {expression: uuid()}}
  - key: guard
    type: try
    branches:
      - name: body
        nodes:
          - key: each
            type: loop
            config: {target: 3, collect: <<jobsMapByNodeKey.pay.body>>}
            branches:
              - name: body
                nodes:
                  - key: due
                    type: condition
                    config: {expression: true}
                    branches: [{name: then, nodes: [{key: pay, type: request, timeout: 1h, config: {url: <<env.SERVICE>>/<<scopes.each.index>>, body: <<jobsMapByNodeKey.batch>>}}]}]
      - name: finally
        nodes: [{key: tidy, type: calculation, config: {expression: jobsMapByNodeKey.each.done}}]
  - {key: out, type: output, config: {value: [<<jobsMapByNodeKey.each.results>>, <<jobsMapByNodeKey.tidy>>]}}`

func TestARetryKeepsEarlierResults(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(payments), "").ID
		service.Next().Reply(200, `"a"`)
		failed := service.Next()
		failed.Reply(500, "{}")
		h.Finish(id)

		h.Apply(strings.Replace(payments, "value: [", "value: [fixed, ", 1))
		request := engine.RetryRequest{Current: true}
		plan, err := h.PlanRetry(t.Context(), id, request)
		require.NoError(t, err)
		require.Equal(t, []processor.NodeCount{{Node: "batch", Jobs: 1}, {Node: "due", Jobs: 2}, {Node: "pay", Jobs: 1}}, plan.Kept)
		require.Equal(t, []processor.NodeCount{{Node: "guard", Jobs: 1}, {Node: "each", Jobs: 1}, {Node: "pay", Jobs: 1}, {Node: "tidy", Jobs: 1}}, plan.Again)

		for _, created := range []bool{true, false} {
			retried, err := h.Retry(t.Context(), id, request)
			require.NoError(t, err)
			require.Equal(t, created, retried.Created)
			require.Equal(t, plan.ID, retried.ID)
			require.Equal(t, id, retried.RetryOf)
		}
		again := service.Next()
		require.Equal(t, "/1", again.URL.Path)
		require.Equal(t, failed.Text, again.Text)
		require.NotEqual(t, failed.Key(), again.Key(), "the first call is known to have failed")
		again.Reply(200, `"b"`)
		cutOff := service.Next()
		_, err = h.Cancel(t.Context(), plan.ID)
		require.NoError(t, err)

		h.Restart(0)
		third, err := h.Retry(t.Context(), plan.ID, engine.RetryRequest{})
		require.NoError(t, err)
		last := service.Next()
		require.Equal(t, cutOff.Key(), last.Key(), "nobody knows what became of the call before")
		last.Reply(200, `"c"`)
		h.RequireOutput(h.Finish(third.ID), `["fixed", ["a", "b", "c"], 3]`)
		require.Zero(t, service.Unseen())
	})
}

func TestARetryFromAChosenNode(t *testing.T) {
	h := enginetest.New(t)
	first := h.Run(`
nodes:
  - key: both
    type: parallel
    branches:
      - {name: x, nodes: [{key: a, type: calculation, config: {expression: uuid()}}]}
      - {name: y, nodes: [{key: b, type: calculation, config: {expression: uuid()}}]}
  - {key: c, type: calculation, config: {expression: uuid()}}
  - {key: out, type: output, config: {value: [<<jobsMapByNodeKey.a>>, <<jobsMapByNodeKey.b>>, <<jobsMapByNodeKey.c>>]}}`, "")
	_, err := h.Retry(t.Context(), first.ID, engine.RetryRequest{})
	require.ErrorIs(t, err, engine.ErrConflict)
	_, err = h.Retry(t.Context(), first.ID, engine.RetryRequest{From: "bath"})
	require.ErrorContains(t, err, "did you mean both?")

	for from, kept := range map[string][]bool{"both": {false, false, false}, "a": {false, true, false}, "c": {true, true, false}, "out": {true, true, true}} {
		retried, err := h.Retry(t.Context(), first.ID, engine.RetryRequest{From: from})
		require.NoError(t, err)
		require.Equal(t, "both a b c out", h.Trace(retried.ID))
		for i, value := range retried.Output.([]any) {
			require.Equal(t, kept[i], value == first.Output.([]any)[i], "from %s, value %d", from, i)
		}
	}
}
