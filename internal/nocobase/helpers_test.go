package nocobase_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/variables"
)

// A step is a NocoBase node, with its config as JSON and its branches by index.
type step struct {
	key, kind, config string
	branches          map[int][]step
}

func of(key, kind, config string) step { return step{key: key, kind: kind, config: config} }

func (s step) with(index int, chain ...step) step {
	if s.branches == nil {
		s.branches = map[int][]step{}
	}
	s.branches[index] = chain
	return s
}

func calculation(key, engine, expression string) step {
	return of(key, "calculation", marshal(map[string]string{"engine": engine, "expression": expression}))
}

// export writes a chain as NocoBase would.
func export(chain ...step) string {
	rows := []map[string]any{}
	var add func(chain []step, upstream, index any)
	add = func(chain []step, upstream, index any) {
		var previous map[string]any
		for _, s := range chain {
			row := map[string]any{"id": len(rows) + 1, "key": s.key, "type": s.kind, "config": jsontext.Value(s.config), "upstreamId": upstream, "branchIndex": index}
			if rows = append(rows, row); previous != nil {
				previous["downstreamId"] = row["id"]
			}
			for index, inner := range s.branches {
				add(inner, row["id"], index)
			}
			previous, upstream, index = row, row["id"], nil
		}
	}
	add(chain, nil, nil)
	return marshal(map[string]any{"title": "Test", "type": "custom-action", "nodes": rows})
}

func marshal(value any) string {
	data, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(data)
}

// publish imports a workflow, and saves the file that a person would be given.
func publish(tb testing.TB, h *enginetest.Harness, export string) (key string, _ []nocobase.Warning) {
	tb.Helper()
	imported, err := nocobase.Import([]byte(export), h)
	require.NoError(tb, err, export)
	file, err := imported.Workflow.YAML()
	require.NoError(tb, err)
	return h.Apply(string(file)), imported.Warnings
}

// setting imports one node, and gives a field of the config that it gets.
func setting(tb testing.TB, h *enginetest.Harness, s step, field string) string {
	tb.Helper()
	imported, err := nocobase.Import([]byte(export(s)), h)
	require.NoError(tb, err)
	var config map[string]any
	require.NoError(tb, json.Unmarshal(imported.Workflow.Nodes[0].Config, &config))
	return variables.Text(config[field])
}

// asJSON gives a value with its numbers as floats, as the recordings have them.
func asJSON(tb testing.TB, value any) (plain any) {
	data, err := variables.Encode(value)
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(data, &plain))
	return plain
}
