//go:build unix

package plugins_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins"
)

func TestATypeBehavesTheSameCompiledInAndAsAPlugin(t *testing.T) {
	t.Parallel()
	for way, config := range map[string]engine.Config{
		"compiled in": {Instructions: []instructions.Instruction{probeType()}},
		"as a plugin": {Plugins: newFolder(t).install("probe", "probe").dir},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			for name, test := range map[string]func(*testing.T, *enginetest.Harness){
				"description": testDescription, "results": testResults, "failures": testFailures, "large values": testLargeValues,
				"identity": testIdentity, "answers": testAnswers, "branches": testBranches, "cancellation": testCancellation,
			} {
				t.Run(name, func(t *testing.T) { test(t, enginetest.Open(t, config)) })
			}
		})
	}
}

func TestAPluginsStepIsPartOfTheTraceAndItsHealthIsAMetric(t *testing.T) {
	t.Parallel()
	spans := tracetest.NewSpanRecorder()
	h := enginetest.Open(t, engine.Config{
		Plugins: newFolder(t).install("probe", "probe").dir, TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)),
	})
	execution := h.Run(single("type: probe, config: {do: span}"), "")
	step := spans.Started()[1]
	require.Contains(t, step.Name(), "probe ")
	h.RequireOutput(execution, `"`+step.SpanContext().SpanID().String()+`"`)

	_, details := h.Metrics()
	families, err := details.Gather()
	require.NoError(t, err)
	require.Regexp(t, `trellis_plugin_up.*value:\s*"probe".*gauge:\s*{value:\s*1}`, fmt.Sprint(families))
}

func testDescription(t *testing.T, h *enginetest.Harness) {
	require.Contains(t, h.Instructions(), probeType().Describe())
	require.Equal(t, "line 1: nodes[0].config.count: is unlucky", h.Problems(single("type: probe, config: {do: echo, count: 13}")))
	require.Regexp(t, `^line 1: nodes\[0\].config.count: [^\n]*$`, h.Problems(single("type: probe, config: {do: echo, count: many}")))
	require.Contains(t, h.Problems("sync: true\n"+single("type: probe, config: {do: echo}")), "a sync workflow cannot")
}

func testResults(t *testing.T, h *enginetest.Harness) {
	_, err := h.SetEnv(t.Context(), "REGION", "north", false)
	require.NoError(t, err)
	const numbers = `[9223372036854775807, -9223372036854775808, 18446744073709551615, 0.1000000000000000000001]`
	for node, output := range map[string]string{
		"config: {do: echo, value: {a: [é, null]}}":                           `[{"a": ["é", null]}, 3]`,
		"config: {do: echo, value: " + numbers + ", count: 9007199254740993}": `[` + numbers + `, 9007199254740993]`,
		"config: {do: echo, value: <<input.all>>, count: <<input.all.0>>}":    `[` + numbers + `, 9223372036854775807]`,
		"config: {do: echo, count: <<input.absent>>}":                         `[null, 3]`,
		"config: {do: read, template: [<<env.REGION>>, <<env.NO>>, <<env>>]}": `["north", null, {"REGION": "north"}]`,
		"config: {do: read, template: [<<input.all>>, <<system.workflow>>]}":  `[` + numbers + `, "test"]`,
		"config: {do: timer}":             `["timerDue", null]`,
		"config: {do: end, value: early}": `"early"`,
		"retry: {attempts: 2, delay: 0s}, config: {do: work, value: {order: 7}}": `[{"order": 7}, 2]`,
	} {
		h.RequireOutput(h.Run(single("type: probe, "+node), `{"all": `+numbers+`}`), output)
	}
	h.RequireOutput(h.Run(`nodes:
  - {key: first, type: calculation, config: {expression: 1}}
  - key: guard
    type: try
    branches: [{name: body, nodes: [{key: a, type: probe, timeout: 1h, config: {do: place}}]}]
  - {key: b, type: probe, config: {do: assign}}
  - {key: done, type: output, config: {value: [<<jobsMapByNodeKey.a>>, <<jobsMapByNodeKey.first>>]}}`, ""),
		`[["test a 1h try.body", true, 1], "replaced"]`)
}

func testFailures(t *testing.T, h *enginetest.Harness) {
	for do, want := range map[string]jobs.Job{
		"fail":       {Status: jobs.Failed, Error: "not today", Result: 7, Log: []string{"about to fail"}},
		"error":      {Status: jobs.Error, Error: "it went wrong", Log: []string{"about to go wrong"}},
		"expire":     {Status: jobs.Aborted, Error: "calling out: context deadline exceeded"},
		"unstorable": {Status: jobs.Error, Error: "the result cannot be stored: the text is not valid UTF-8"},
		"huge":       {Status: jobs.Error, Error: "the result cannot be stored: the value is larger than 32 MiB"},
	} {
		job := h.AllJobs(h.Run(single("type: probe, config: {value: 7, do: "+do+"}"), "").ID)[0]
		require.Equal(t, want, jobs.Job{Status: job.Status, Error: job.Error, Result: job.Result, Log: job.Log})
	}
	panicked := h.Run(single("type: probe, config: {do: panic}"), "")
	requireFailure(t, panicked, jobs.Error, "the probe node panicked: oh no")
	require.Contains(t, h.AllJobs(panicked.ID)[0].Log[0], "fixtures_test.go")

	throttled := h.Begin(h.Apply(single("type: probe, retry: {attempts: 2, delay: 0s}, config: {do: throttled}")), "")
	require.WithinDuration(t, time.Now().Add(time.Hour), h.WaitAt(throttled.ID, "a", jobs.WaitRetry).Until, time.Minute)
}

func testLargeValues(t *testing.T, h *enginetest.Harness) {
	large := strings.Repeat("01234567é", 1<<20)
	execution := h.Run(`nodes:
  - {key: a, type: probe, config: {do: echo, value: <<input>>}}
  - {key: b, type: probe, config: {do: read, template: <<jobsMapByNodeKey.a.0>>}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.b>>}}`, `"`+large+`"`)
	require.True(t, execution.Output == large, "%+v", execution.Error)
}

func testIdentity(t *testing.T, h *enginetest.Harness) {
	execution := h.Run(single("type: probe, config: {do: identity}"), "")
	told := execution.Output.([]any)
	require.Equal(t, execution.ID, told[0])
	require.Len(t, told[1], 36)
	require.Contains(t, told[2], engine.CallbackPath)
	now, err := time.Parse(time.RFC3339Nano, told[3].(string))
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), now, time.Minute)
}

// An answer is stored before a type that is not pure sees it, so its sender is not told of a refusal.
func testAnswers(t *testing.T, h *enginetest.Harness) {
	id := h.Begin(h.Apply(single("type: probe, config: {do: wait}")), "").ID
	url := h.URL(id, "a")
	require.NoError(t, h.Answer(t.Context(), url, "bad"))
	h.WaitAt(id, "a", jobs.WaitCallback)
	require.Equal(t, []string{"the answer is not valid: it: is bad; do better"}, h.AllJobs(id)[0].Log)
	require.NoError(t, h.Answer(t.Context(), url, "good"))
	h.RequireOutput(h.Finish(id), `["answered", "good"]`)
	require.ErrorIs(t, h.Answer(t.Context(), url, "late"), engine.ErrAnswered)
}

func testBranches(t *testing.T, h *enginetest.Harness) {
	const rounds = "type: probe, config: {do: rounds, template: <<scopes.a.n>>}, branches: [{name: body, nodes: [{key: b, type: calculation, config: {expression: %s}}]}]"
	execution := h.Run(single(fmt.Sprintf(rounds, "scopes.a.n * 10")), "")
	h.RequireOutput(execution, fmt.Sprintf(`{"Sum": %d, "Seen": [1, 2, 3]}`, int64(3<<60+60)))
	require.Equal(t, "a b[0] b[1] b[2] done", h.Trace(execution.ID))

	execution = h.Run(single(fmt.Sprintf(rounds, "1 / 0")), "")
	requireFailure(t, execution, jobs.Error, "zero")
	require.Equal(t, "b", execution.Error.Node)

	id := h.Begin(h.Apply(single("type: probe, config: {do: linger}, branches: [{name: side, nodes: [{key: b, type: callback}]}]")), "").ID
	side := h.URL(id, "b")
	require.NoError(t, h.Answer(t.Context(), h.URL(id, "a"), 1))
	eventually(t, func() bool { return h.Trace(id) == "a b:pending" })
	require.NoError(t, h.Answer(t.Context(), side, 2))
	h.RequireOutput(h.Finish(id), `["answered", 1]`)
}

func testCancellation(t *testing.T, h *enginetest.Harness) {
	service := enginetest.NewService(t)
	id := h.Begin(h.Apply(single("type: probe, config: {do: get, value: '"+service.URL+"'}")), "").ID
	call := service.Next()
	_, err := h.Cancel(t.Context(), id)
	require.NoError(t, err)
	eventually(t, func() bool { return call.Context().Err() != nil })

	requireFailure(t, h.Run(single("type: probe, timeout: 50ms, config: {do: get, value: '"+service.URL+"'}"), ""), jobs.Aborted, "timed out after 50ms")
}

func TestAResultIsDescribedByThePluginWhileItCan(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("probe", "probe").open(plugins.Limits{})
	site := instructions.Site{Workflow: &nodes.Workflow{}, Node: &nodes.Node{Type: "probe", Config: []byte(`{"do": "echo"}`)}}
	action, err := f.offered()[0].Prepare(site, map[string]any{"do": "echo"})
	require.NoError(t, err)
	require.Equal(t, []instructions.Variable{{Value: "echo", Label: "Done"}}, action.(instructions.ResultDescriber).DescribeResult())
	f.Close()
	require.Empty(t, action.(instructions.ResultDescriber).DescribeResult())
}
