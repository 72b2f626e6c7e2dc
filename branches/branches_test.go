package branches_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

// flow is a workflow's nodes, and what running them must give.
type flow struct {
	name, nodes, input string
	trace, output      string
	// failure is "status node", if the execution fails, and message part of its message.
	failure, message string
}

func runFlows(t *testing.T, flows []flow) {
	for _, f := range flows {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			h := enginetest.New(t)
			execution := h.Run("nodes:"+f.nodes, f.input)
			require.Equal(t, f.trace, h.Trace(execution.ID))
			if f.failure == "" {
				h.RequireOutput(execution, f.output)
				return
			}
			require.Equal(t, jobs.ExecutionFailed, execution.Status)
			require.Equal(t, f.failure, string(execution.Error.Status)+" "+execution.Error.Node)
			require.Contains(t, execution.Error.Message, f.message)
		})
	}
}

func ok(key string) string { return "{key: " + key + ", type: calculation, config: {expression: 1}}" }

func broken(key string) string {
	return "{key: " + key + ", type: calculation, config: {expression: 1 / input.zero}}"
}

func refused(key string) string {
	return "{key: " + key + ", type: condition, config: {expression: false, rejectOnFalse: true}}"
}

func pause(key, duration string) string {
	return "{key: " + key + ", type: delay, config: {duration: " + duration + "}}"
}

func output(value string) string {
	return "\n- {key: out, type: output, config: {value: " + value + "}}"
}

const zero = `{"zero": 0}`

func TestCondition(t *testing.T) {
	choice := `
- key: if
  type: condition
  config: {expression: input.go}
  branches: [{name: then, nodes: [` + ok("yes") + `]}, {name: else, nodes: [` + broken("no") + `]}]` +
		output("[<<jobsMapByNodeKey.if>>, <<jobsMapByNodeKey.yes>>, <<jobsMapByNodeKey.no>>]")
	runFlows(t, []flow{
		{name: "a branch's results stay readable", nodes: choice, input: `{"go": true}`, trace: "if yes out", output: `[true, 1, null]`},
		{name: "stays resolved when its branch fails", nodes: choice, input: `{"go": false, "zero": 0}`, trace: "if no:error", failure: "error no", message: "zero"},
		{name: "wants a boolean", nodes: choice, input: `{"go": 1}`, trace: "if:error", failure: "error if", message: "must give true or false"},
		{name: "rejects on false", nodes: "\n- " + refused("if") + output("1"), trace: "if:failed", failure: "failed if"},
		{
			name:  "is a new job when retried",
			nodes: "\n- {key: if, type: condition, retry: {attempts: 2, delay: 0s}, config: {expression: true}, branches: [{name: then, nodes: [" + refused("a") + "]}]}",
			trace: "if a:failed if a:failed", failure: "failed a",
		},
		{
			name:  "times out with its branch",
			nodes: "\n- {key: if, type: condition, timeout: 5ms, config: {expression: true}, branches: [{name: then, nodes: [" + pause("a", "1h") + "]}]}",
			trace: "if a:aborted", failure: "aborted if",
		},
	})
}

func TestParallel(t *testing.T) {
	join := func(mode string, branches ...string) string {
		text := "\n- key: p\n  type: parallel\n  config: {mode: " + mode + "}\n  branches:"
		for i, nodes := range branches {
			text += "\n  - {name: " + string(rune('x'+i)) + ", nodes: [" + nodes + "]}"
		}
		if len(branches) == 0 {
			text += " []"
		}
		return text + output("<<jobsMapByNodeKey.p>>")
	}
	runFlows(t, []flow{
		{
			name: "all starts each branch once the one before ends or waits", nodes: join("all", pause("w", "5ms")+","+ok("a"), ok("b")+","+ok("c"), ""),
			trace: "p w b c a out", output: `{"x": "resolved", "y": "resolved", "z": "resolved"}`,
		},
		{name: "all fails with the first failure", nodes: join("all", pause("w", "1h"), refused("b"), ok("c")), trace: "p:failed w:cancelled b:failed", failure: "failed b"},
		{name: "any takes the first success", nodes: join("any", refused("a"), ok("b"), ok("c")), trace: "p a:failed b out", output: `{"x": "failed", "y": "resolved"}`},
		{name: "any fails when all do", nodes: join("any", broken("a"), refused("b")), input: zero, trace: "p:failed a:error b:failed", failure: "failed p"},
		{name: "race takes the first to end", nodes: join("race", pause("a", "1h"), pause("b", "5ms")), trace: "p a:cancelled b out", output: `{"y": "resolved"}`},
		{name: "race takes a failure too", nodes: join("race", pause("a", "1h"), broken("b")), input: zero, trace: "p:error a:cancelled b:error", failure: "error b"},
		{name: "allSettled resolves regardless", nodes: join("allSettled", broken("a"), ok("b")), input: zero, trace: "p a:error b out", output: `{"x": "error", "y": "resolved"}`},
		{name: "no branches", nodes: join("any"), trace: "p out", output: `{}`},
		{name: "end stops every branch", nodes: join("all", pause("a", "1h"), "{key: e, type: end}", ok("c")), trace: "p:cancelled a:cancelled e"},
		{
			name: "end can fail", nodes: join("allSettled", "{key: e, type: end, config: {status: failed, message: no <<input.zero>>}}"), input: zero,
			trace: "p:cancelled e:failed", failure: "failed e", message: "no 0",
		},
	})
}

func TestTry(t *testing.T) {
	try := func(body, catch, finally string) string {
		text := "\n- key: t\n  type: try\n  branches:\n  - {name: body, nodes: [" + body + "]}\n  - {name: finally, nodes: [" + finally + "]}"
		if catch != "none" {
			text += "\n  - {name: catch, nodes: [" + catch + "]}"
		}
		return text
	}
	report := "{key: c, type: output, config: {value: [<<scopes.t.error.status>>, <<scopes.t.error.node>>, <<scopes.t.error.result>>]}}"
	nested := "{key: p, type: parallel, branches: [{name: x, nodes: [" + refused("a") + "]}]}"
	runFlows(t, []flow{
		{name: "nothing to catch", nodes: try(ok("a"), ok("c"), ok("f")) + output("<<jobsMapByNodeKey.t>>"), trace: "t a f out", output: `{"error": null}`},
		{name: "catch sees where a failure began", nodes: try(nested, report, ok("f")), trace: "t p:failed a:failed c f", output: `["failed", "a", false]`},
		{name: "an empty catch swallows", nodes: try(refused("a"), "", "") + output("<<jobsMapByNodeKey.t.error.node>>"), trace: "t a:failed out", output: `"a"`},
		{name: "without catch it passes on after finally", nodes: try(refused("a"), "none", pause("f", "2ms")), trace: "t:failed a:failed f", failure: "failed a"},
		{name: "a failure in catch passes on", nodes: try(refused("a"), broken("c"), ok("f")), input: zero, trace: "t:error a:failed c:error f", failure: "error c"},
		{name: "a failure in finally wins", nodes: try(refused("a"), "none", broken("f")), input: zero, trace: "t:error a:failed f:error", failure: "error f"},
		{
			name: "a timeout can be caught", nodes: try("{key: a, type: callback, timeout: 5ms}", report, ""),
			trace: "t a:aborted c", output: `["aborted", "a", null]`,
		},
	})
}

func TestLoop(t *testing.T) {
	loop := func(config, body, value string) string {
		return "\n- {key: l, type: loop, config: {" + config + "}, branches: [{name: body, nodes: [" + body + "]}]}" + output(value)
	}
	const (
		results = "<<jobsMapByNodeKey.l.results>>"
		sum     = `{key: sum, type: calculation, config: {expression: "(jobsMapByNodeKey.sum ?? 0) + scopes.l.item"}}`
		invert  = "{key: a, type: calculation, config: {expression: 6 / scopes.l.item}}"
		items   = "target: [2, 0, 3], collect: <<jobsMapByNodeKey.a>>"
	)
	runFlows(t, []flow{
		{
			name: "scope", nodes: loop("target: <<input.list>>, collect: <<scopes.l>>", "", results), input: `{"list": ["a", null]}`, trace: "l out",
			output: `[{"item": "a", "index": 0, "sequence": 1, "length": 2}, {"item": null, "index": 1, "sequence": 2, "length": 2}]`,
		},
		{name: "sequential rounds see earlier ones", nodes: loop("target: 3, collect: <<jobsMapByNodeKey.sum>>", sum, results), trace: "l sum[0] sum[1] sum[2] out", output: `[0, 1, 3]`},
		{
			name:  "concurrent rounds keep their own results, and the highest stands",
			nodes: loop("target: [40, 1, 2], concurrency: 2, collect: <<jobsMapByNodeKey.sum>>", sum+","+pause("w", `"<<scopes.l.item == 2 ? 1 : scopes.l.item * 5>>ms"`), "["+results+", <<jobsMapByNodeKey.sum>>]"),
			trace: "l sum[0] w[0] sum[1] w[1] sum[2] w[2] out", output: `[[40, 1, 2], 2]`,
		},
		{name: "concurrent rounds start in order", nodes: loop("target: 4, concurrency: 2", ok("a"), "1"), trace: "l a[0] a[1] a[2] a[3] out", output: `1`},
		{
			name:  "nested rounds",
			nodes: loop("target: 2", "{key: in, type: loop, config: {target: <<scopes.l.sequence>>}, branches: [{name: body, nodes: ["+ok("a")+"]}]}", "1"),
			trace: "l in[0] a[0][0] in[1] a[1][0] a[1][1] out", output: `1`,
		},
		{name: "no items", nodes: loop("target: <<input.none>>", ok("a"), results), trace: "l out", output: `[]`},
		{name: "text is not a list", nodes: loop("target: <<input.x>>", "", "1"), input: `{"x": "abc"}`, trace: "l:error", failure: "error l", message: "want a list"},
		{name: "too many rounds", nodes: loop("target: <<input.x>>", "", "1"), input: `{"x": 1000001}`, trace: "l:error", failure: "error l", message: "1000000"},
		{name: "while alone", nodes: loop(`while: "(jobsMapByNodeKey.sum ?? 0) < 3"`, sum, "<<jobsMapByNodeKey.sum>>"), trace: "l sum[0] sum[1] sum[2] out", output: `3`},
		{name: "skip", nodes: loop(items+", skip: scopes.l.item == 0", invert, results), trace: "l a[0] a[2] out", output: `[3, 2]`},
		{name: "a failed round fails it", nodes: loop(items, invert, results), trace: "l:error a[0] a[1]:error", failure: "error a"},
		{name: "break", nodes: loop(items+", onError: break", invert, "["+results+", <<jobsMapByNodeKey.l.stopped>>]"), trace: "l a[0] a[1]:error out", output: `[[3], true]`},
		{
			name: "continue", nodes: loop(items+", onError: continue", invert, "["+results+", <<jobsMapByNodeKey.l.errors.index>>]"),
			trace: "l a[0] a[1]:error a[2] out", output: `[[3, 2], [1]]`,
		},
		{
			name: "concurrency from data is checked", nodes: loop("target: 1, concurrency: <<input.n>>", "", "1"), input: `{"n": 0}`,
			trace: "l:error", failure: "error l", message: "config.concurrency",
		},
	})
}
