package script_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestScriptsFailAloneInAnEngine(t *testing.T) {
	h := enginetest.New(t)
	execution := h.Run(`
nodes:
  - key: all
    type: parallel
    config: {mode: allSettled}
    branches:
      - {name: a, nodes: [{key: slow, type: script, timeout: 200ms, config: {code: "for (;;) {}"}}]}
      - {name: b, nodes: [{key: throws, type: script, config: {code: "console.log('looking'); throw new Error('no stock')"}}]}
  - key: next
    type: script
    config: {code: "return args.id + 1n", args: {id: <<input.id>>}}
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.next>>}}
`, `{"id": 9007199254740993}`)
	h.RequireOutput(execution, `9007199254740994`)
	require.Equal(t, "all slow:aborted throws:error next out", h.Trace(execution.ID))

	thrown := h.AllJobs(execution.ID)[2]
	require.Equal(t, jobs.Error, thrown.Status)
	require.Equal(t, "Error: no stock", thrown.Error)
	require.Equal(t, []string{"looking", "thrown at line 1"}, thrown.Log)
}

func TestATimeLimitIsAnErrorThatCanBeCaught(t *testing.T) {
	h := enginetest.New(t)
	execution := h.Run(`
nodes:
  - {key: throws, type: script, config: {code: "throw new Error('no stock')", catch: true}}
  - {key: caught, type: script, config: {code: "for (;;) {}", timeLimit: 20ms, catch: true}}
  - {key: slow, type: script, config: {code: "for (;;) {}", timeLimit: 20ms}}
`, `{}`)
	require.Equal(t, "throws caught slow:error", h.Trace(execution.ID))
	all := h.AllJobs(execution.ID)
	require.Equal(t, []any{"Error: no stock", "the script ran for more than its time limit of 20ms"}, []any{all[0].Result, all[1].Result})
}

// BenchmarkInAnEngine gives what one more node adds to an execution, commits included.
func BenchmarkInAnEngine(b *testing.B) {
	const length = 20
	file := "nodes:"
	for i := range length {
		file += fmt.Sprintf("\n- {key: n%d, type: script, config: {code: return args.n + 1, args: {n: <<input.n>>}}}", i)
	}
	h := enginetest.New(b)
	key := h.Apply(file)
	for b.Loop() {
		require.Equal(b, jobs.ExecutionCompleted, h.Finish(h.Begin(key, `{"n": 1}`).ID).Status)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*length), "µs/node")
}
