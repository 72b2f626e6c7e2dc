package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestInitWritesAWorkflowThatRunsAndReplacesNothing(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "My first flow.yml")
	succeed(t, servertest.Command(t, "init", path))
	require.FileExists(t, filepath.Join(folder, cli.SchemaFile))
	require.Equal(t, path+": ok\n", succeed(t, servertest.Command(t, "validate", folder)))

	execution := decode[client.Execution](t, succeed(t, servertest.Command(t, "run", path, "--input", `{"price": 60, "qty": 2}`)))
	require.Equal(t, "My-first-flow", execution.Workflow)
	require.JSONEq(t, "108", string(execution.Output))
	require.Contains(t, refuse(t, servertest.Command(t, "init", path)), "exists already")
}

func TestGraphDrawsBranchesAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "a.yaml", `
key: a
triggers: [{type: webhook}]
nodes:
  - key: large
    type: condition
    title: '"] <b>'
    branches: [{name: then, nodes: [{key: end, type: fromAPlugin}]}, {name: else, nodes: []}]
  - {key: done, type: output}`)
	require.Equal(t, `flowchart TD
  n1(["a<br><i>webhook</i>"])
  n2{{"#34;#93; #60;b#62;<br><i>condition</i>"}}
  n1 --> n2
  n3((" "))
  n4["end<br><i>fromAPlugin</i>"]
  n2 -->|"then"| n4
  n4 --> n3
  n2 -->|"else"| n3
  n5["done<br><i>output</i>"]
  n3 --> n5
`, succeed(t, servertest.Command(t, "graph", path)))
}
