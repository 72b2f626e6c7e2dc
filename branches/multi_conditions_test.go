package branches_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

func sizes(settings, moreBranches string) string {
	return `
- key: size
  type: multi-conditions
  config:
    conditions:
      - {branch: large, expression: input.n > 100}
      - {branch: medium, expression: input.n > 10}
      - {branch: none, expression: input.none ?? false}
    ` + settings + `
  branches: [{name: large, nodes: [` + ok("a") + `]}, {name: medium, nodes: [` + broken("b") + `]}, ` + moreBranches + `]` +
		output("<<jobsMapByNodeKey.size>>")
}

func TestMultiConditions(t *testing.T) {
	plain := sizes("", "")
	runFlows(t, []flow{
		{name: "the first true one wins", nodes: plain, input: `{"n": 101, "none": "not read"}`, trace: "size a out", output: `"large"`},
		{name: "passes a failure up", nodes: plain, input: `{"n": 11, "zero": 0}`, trace: "size b:error", failure: "error b"},
		{name: "a condition needs no branch", nodes: plain, input: `{"n": 1, "none": true}`, trace: "size out", output: `"none"`},
		{name: "wants a boolean", nodes: plain, input: `{"n": 1, "none": 1}`, trace: "size:error", failure: "error size", message: "the condition for none"},
		{name: "fails with no match", nodes: plain, input: `{"n": 1}`, trace: "size:failed", failure: "failed size"},
		{name: "goes on if asked", nodes: sizes("continueOnNoMatch: true", ""), input: `{"n": 1}`, trace: "size out", output: `null`},
		{name: "runs otherwise", nodes: sizes("", "{name: otherwise, nodes: ["+ok("c")+"]}"), input: `{"n": 1}`, trace: "size c out", output: `"otherwise"`},
	})
}

func TestMultiConditionsChecksBranchNames(t *testing.T) {
	h := enginetest.New(t)
	require.Contains(t, h.Problems("nodes:"+sizes("", "{name: otherwize, nodes: []}")), "no condition names the branch otherwize")
	require.Contains(t, h.Problems("nodes:"+sizes("  - {branch: otherwise, expression: true}", "")), "conditions[3].branch")
}

func BenchmarkMultiConditions(b *testing.B) {
	for _, count := range []int{3, 1000} {
		b.Run(fmt.Sprint("the last of ", count), func(b *testing.B) {
			conditions := make([]any, count)
			for i := range conditions {
				conditions[i] = map[string]any{"branch": fmt.Sprint("b", i), "expression": fmt.Sprint("input.n == ", i+1)}
			}
			action, err := branches.MultiConditions().Prepare(instructions.Site{Node: &nodes.Node{}}, map[string]any{"conditions": conditions})
			require.NoError(b, err)
			call := &instructions.Call{
				Event: instructions.Event{Kind: instructions.Started},
				Scope: variables.Values{variables.Input: map[string]any{"n": count}},
			}
			for b.Loop() {
				if outcome, err := action.Step(b.Context(), call); err != nil || outcome.Result == nil {
					b.Fatal(outcome, err)
				}
			}
		})
	}
}
