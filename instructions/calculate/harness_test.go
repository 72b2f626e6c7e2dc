package calculate_test

import (
	"context"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

var now = time.Date(2026, time.March, 1, 10, 0, 0, 123456789, time.UTC)

// node is one prepared node, outside any engine.
type node struct {
	instructions.Action
	node   *nodes.Node
	config *instructions.Config
}

// prepare readies a node whose config is given as YAML.
func prepare(tb testing.TB, instruction instructions.Instruction, config string) (*node, error) {
	tb.Helper()
	description := instruction.Describe()
	file, problems := nodes.Parse([]byte("{key: test, nodes: [{key: it, type: " + description.Type + ", config: {" + config + "}}]}\n"))
	require.Empty(tb, problems)
	var schema instructions.Schema
	require.NoError(tb, schema.UnmarshalJSON(description.ConfigSchema))

	n := &node{node: &file.Workflow.Nodes[0]}
	if n.config, problems = instructions.CompileConfig(schema.Schema, n.node.Config); problems != nil {
		return nil, problems
	}
	var err error
	n.Action, err = instruction.Prepare(instructions.Site{Workflow: file.Workflow, Node: n.node}, n.config.Constants)
	return n, err
}

func (n *node) run(ctx context.Context, input any) (instructions.Outcome, error) {
	scope := variables.Values{variables.Input: input, variables.Env: map[string]any{"SECRET": "hidden"}}
	bound, err := n.config.Bind(scope)
	if err != nil {
		return instructions.Outcome{}, err
	}
	outcome, err := n.Step(ctx, &instructions.Call{
		Node: n.node, Event: instructions.Event{Kind: instructions.Started}, Scope: scope, Now: now, Bound: bound,
	})
	if err == nil {
		outcome.Result, err = variables.Normalize(outcome.Result)
	}
	return outcome, err
}

func value(tb testing.TB, json string) any {
	tb.Helper()
	decoded, err := variables.Decode([]byte(json))
	require.NoError(tb, err)
	return decoded
}

// example is a config, and one of: its result as JSON, part of its error when it
// runs, or part of the problem for which it is refused on save.
type example struct{ config, gives, fails, refused string }

func runExamples(t *testing.T, instruction instructions.Instruction, input string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.config, func(t *testing.T) {
			n, err := prepare(t, instruction, e.config)
			if e.refused != "" {
				require.ErrorContains(t, err, e.refused)
				return
			}
			require.NoError(t, err)
			given := value(t, input)
			outcome, err := n.run(t.Context(), given)
			require.Equal(t, value(t, input), given, "the input must not change")
			if e.fails != "" {
				require.ErrorContains(t, err, e.fails)
				return
			}
			require.NoError(t, err)
			require.Equal(t, jobs.Resolved, outcome.Status)
			require.Equal(t, value(t, e.gives), outcome.Result)
		})
	}
}

const order = `{
	"id": 9007199254740993, "note": null, "a.b": {"<<input>>": 1},
	"customer": {"name": "Ada", "address": {"city": "Porto"}},
	"lines": [
		{"sku": "pen", "qty": 3, "price": 0.1, "id": 9007199254740993, "tags": ["office", "blue"], "due": "2025-02-01"},
		{"sku": "desk", "qty": 1, "price": 240, "id": 9007199254740992, "tags": ["furniture"], "due": "2025-01-01"},
		{"sku": "ink", "qty": 0, "price": 0.2, "id": 123456789012345678901234, "tags": []}
	]
}`
