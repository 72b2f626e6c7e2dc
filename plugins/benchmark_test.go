//go:build unix

package plugins_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins"
)

type someJob struct{ instructions.Job }

func (someJob) ExecutionID() string    { return "execution" }
func (someJob) IdempotencyKey() string { return "key" }
func (someJob) CallbackURL() string    { return "url" }

// BenchmarkStep sends a value to a plugin, which sends it back.
func BenchmarkStep(b *testing.B) {
	f := newFolder(b).install("probe", "probe").open(plugins.Limits{})
	site := instructions.Site{Workflow: &nodes.Workflow{}, Node: &nodes.Node{Type: "probe", Config: []byte(`{"do": "echo"}`)}}
	action, err := f.offered()[0].Prepare(site, map[string]any{"do": "echo"})
	require.NoError(b, err)
	for name, size := range map[string]int{"10B": 10, "10MB": 10 << 20} {
		bound := map[string]any{"value": strings.Repeat("x", size)}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				outcome, err := action.Step(b.Context(), &instructions.Call{Job: someJob{}, Event: instructions.Event{Kind: instructions.Started}, Bound: bound})
				if err != nil || outcome.Result == nil {
					b.Fatal(err, outcome.Message)
				}
			}
		})
	}
}
