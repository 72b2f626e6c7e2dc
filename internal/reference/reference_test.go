package reference_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/reference"
)

var update = flag.Bool("update", false, "write docs/nodes.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/nodes.md"
	h := enginetest.New(t)
	page, err := reference.Page(h.Instructions(), h.Triggers())
	require.NoError(t, err)
	for _, d := range h.Instructions() {
		require.Contains(t, page, "\n## "+d.Type+"\n")
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page, strings.ReplaceAll(string(stored), "\r\n", "\n"), "run make docs")
}

func TestTheFileSchemaAcceptsValidFilesAndPointsOutMistakes(t *testing.T) {
	h := enginetest.New(t)
	text, err := reference.FileSchema(h.Instructions(), h.Triggers())
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	check := func(file string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(file), &value))
		return resolved.Validate(value)
	}

	examples, err := filepath.Glob("../../examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, path := range examples {
		if file, _ := os.ReadFile(path); !strings.HasSuffix(path, ".test.yaml") {
			require.NoError(t, check(string(file)), path)
		}
	}
	require.NoError(t, check(`{key: a, retention: 30d, nodes: [{key: 1, type: loop, config: {target: 3, concurrency: <<input.n>>}}]}`))

	for _, file := range []string{
		`{nodes: []}`,
		`{key: a, node: []}`,
		`{key: a, nodes: [{key: b, type: outptu}]}`,
		`{key: a, nodes: [{key: b, type: loop, config: {target: 3, concurrency: many}}]}`,
		`{key: a, nodes: [{key: b, type: try, branches: [{name: rescue}]}]}`,
		`{key: a, nodes: [{key: b, type: try, branches: [{name: body, nodes: [{key: c, type: parallel, config: {mode: some}}]}]}]}`,
		`{key: a, triggers: [{type: schedule, config: {corn: "@daily"}}], nodes: []}`,
	} {
		require.Error(t, check(file), file)
	}
}
