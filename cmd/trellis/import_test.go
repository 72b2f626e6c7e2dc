package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestImportPrintsAFileThatRuns(t *testing.T) {
	t.Parallel()
	const export = `{"title": "Double it", "type": "custom-action", "nodes": [
		{"id": 1, "key": "c", "type": "calculation", "downstreamId": 2, "config": {"expression": "{{$context.data.n}} * 2"}},
		{"id": 2, "key": "o", "type": "output", "upstreamId": 1, "config": {"value": ["{{$jobsMapByNodeKey.c}}", "{{$context.user.id}}"]}}]}`
	folder := t.TempDir()
	convert := func(text string) servertest.Result {
		return servertest.Run(t, servertest.Command(t, "import", "nocobase", write(t, folder, "export.json", text)))
	}
	result := convert(export)
	require.Zero(t, result.Status)
	require.Regexp(t, `^warning: o: \$context.user has no value.*\n$`, result.Stderr)
	require.Equal(t, result, convert("\ufeff"+strings.ReplaceAll(export, "\n", "\r\n")))

	run := succeed(t, servertest.Command(t, "run", write(t, folder, "double.yaml", result.Stdout), "--input", `{"n": "21"}`))
	require.Equal(t, []any{42.0, nil}, decode[map[string]any](t, run)["output"])

	refused := convert(strings.Replace(export, `"output"`, `"llm"`, 1))
	require.Equal(t, []any{1, ""}, []any{refused.Status, refused.Stdout})
	require.Contains(t, refused.Stderr, `export.json: nodes[1]: node o: a node of the type "llm" cannot be imported`)
}
