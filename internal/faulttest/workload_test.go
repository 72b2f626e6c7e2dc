//go:build unix

package faulttest_test

import (
	"fmt"
	"slices"
)

// A workflow's output holds the reply to each of its calls, so it shows which
// call's result was stored.
type workflow struct {
	key   string
	nodes string
	// steps are the calls that it makes.
	steps []string
	// weight is its share of the starts.
	weight int
}

// The steps that the mock or the audit treat specially.
const (
	stepOnce     = "once"
	stepFlaky    = "flaky"
	stepRegister = "register"
	stepEnter    = "enter"
	stepLeave    = "leave"
)

// The workflow "limited" has so many keys, and so many executions at once under each.
const (
	lanes     = 16
	laneLimit = 2
)

func request(key, step, more string) string {
	return fmt.Sprintf(`{key: %s, type: request, %s config: {method: POST, url: "<<env.MOCK>>/<<input.id>>/%s"}}`, key, more, step)
}

func step(name string) string { return request(name, name, "") }

func output(value string) string {
	return `{key: out, type: output, config: {value: {id: <<input.id>>, results: [` + value + `]}}}`
}

var workflows = []workflow{{
	key: "plain", weight: 3, nodes: `[` + output("") + `]`,
}, {
	key: "chain", weight: 3, steps: []string{"a", "b"},
	nodes: `[` + step("a") + `, {key: rest, type: delay, config: {duration: 50ms}}, ` + step("b") + `, ` +
		output(`<<jobsMapByNodeKey.a.body>>, <<jobsMapByNodeKey.b.body>>`) + `]`,
}, {
	key: "charge", weight: 3, steps: []string{stepOnce},
	nodes: `[` + request("pay", stepOnce, "atMostOnce: true, retry: {attempts: 3, delay: 10ms},") + `, ` + output(`<<jobsMapByNodeKey.pay.body>>`) + `]`,
}, {
	key: "retried", weight: 1, steps: []string{stepFlaky},
	nodes: `[` + request("try", stepFlaky, "retry: {attempts: 3, delay: 20ms},") + `, ` + output(`<<jobsMapByNodeKey.try.body>>`) + `]`,
}, {
	key: "approval", weight: 3, steps: []string{stepRegister, "after"},
	nodes: `[{key: wait, type: callback, branches: [{name: register, nodes: [
      {key: ask, type: request, config: {url: "<<env.MOCK>>/<<input.id>>/register", body: <<scopes.wait.url>>}}]}]}, ` + step("after") + `, ` +
		output(`<<jobsMapByNodeKey.ask.body>>, <<jobsMapByNodeKey.wait>>, <<jobsMapByNodeKey.after.body>>`) + `]`,
}, {
	key: "fan", weight: 1, steps: []string{"round0", "round1", "round2", "side"},
	nodes: `[{key: both, type: parallel, branches: [
      {name: left, nodes: [{key: each, type: loop, config: {target: 3, concurrency: 2, collect: <<jobsMapByNodeKey.item.body>>},
        branches: [{name: body, nodes: [` + request("item", "round<<scopes.each.index>>", "") + `]}]}]},
      {name: right, nodes: [{key: rest, type: delay, config: {duration: 20ms}}, ` + step("side") + `]}]}, ` +
		output(`<<jobsMapByNodeKey.each.results.0>>, <<jobsMapByNodeKey.each.results.1>>, <<jobsMapByNodeKey.each.results.2>>, <<jobsMapByNodeKey.side.body>>`) + `]`,
}, {
	key: "parent", weight: 1, steps: []string{"a", "b"},
	nodes: `[{key: child, type: subflow, config: {workflow: chain, input: {id: <<input.id>>}}}, ` +
		output(`<<jobsMapByNodeKey.child.results.0>>, <<jobsMapByNodeKey.child.results.1>>`) + `]`,
}, {
	key: "limited", weight: 1, steps: []string{stepEnter, stepLeave},
	nodes: `[` + step(stepEnter) + `, ` + step(stepLeave) + `, ` + output(`<<jobsMapByNodeKey.enter.body>>, <<jobsMapByNodeKey.leave.body>>`) + `]` +
		fmt.Sprintf("\nconcurrency: {limit: %d, key: <<input.lane>>}", laneLimit),
}}

func (w *workflow) file() string { return "key: " + w.key + "\nnodes: " + w.nodes }

// deck holds each workflow as often as its weight says.
func deck() (cards []*workflow) {
	for i, w := range workflows {
		cards = append(cards, slices.Repeat([]*workflow{&workflows[i]}, w.weight)...)
	}
	return cards
}
