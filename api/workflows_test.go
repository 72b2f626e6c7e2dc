package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestSavingMakesAVersionOnlyOfAChange(t *testing.T) {
	t.Parallel()
	f := setup(t)
	const first = `{"key": "order", "title": "One", "nodes": [{"key": "a", "type": "output", "config": {"value": 9007199254740993}}]}`
	for _, step := range []struct {
		file, contentType string
		status, version   int
		changed           bool
	}{
		{first, typeForm, 201, 1, true},
		{"key: order\ntitle: One\nnodes:\n- {key: a, type: output, config: {value: 9007199254740993}}", typeJSON, 200, 1, false},
		{"key: order\ntitle: Two\nnodes: [{key: a, type: end}]", "", 200, 2, true},
	} {
		saved := f.asAdmin(t, "PUT", "/v1/workflows/order", step.file, "Content-Type", step.contentType).object(t, step.status)
		require.Equal(t, []any{"order", step.version, step.changed}, []any{saved["key"], saved["version"], saved["changed"]})
	}

	current, err := f.Workflow(t.Context(), "order")
	require.NoError(t, err)
	require.Equal(t, []any{2, "Two"}, []any{current.Version, current.Title})
	again, err := f.PutWorkflow(t.Context(), "order", current.Definition)
	require.NoError(t, err)
	require.False(t, again.Changed)

	old, err := f.WorkflowVersion(t.Context(), "order", 1)
	require.NoError(t, err)
	require.Equal(t, []any{1, "One"}, []any{old.Version, old.Title})
	require.JSONEq(t, first, string(old.Definition))
	require.Contains(t, string(old.Definition), "9007199254740993")

	_, err = f.WorkflowVersion(t.Context(), "order", 3)
	requireRefused(t, 404, err)
}

func TestABadFileIsRefusedWithItsLines(t *testing.T) {
	t.Parallel()
	f := setup(t)
	_, err := f.PutWorkflow(t.Context(), "bad", []byte("key: other\nnodes:\n  - key: a\n    type: outptu\n"))
	problem := requireRefused(t, 422, err)
	require.Len(t, problem.Errors, 2)
	require.Equal(t, "key", problem.Errors[0].Path)
	require.Equal(t, "line 4: nodes[0].type: unknown type outptu; did you mean output?", problem.Errors[1].String())
	require.Equal(t, 5, problem.Errors[1].Column)

	for _, file := range []string{"", `{"key": `, "\x00\xff"} {
		_, err = f.PutWorkflow(t.Context(), "bad", []byte(file))
		requireRefused(t, 422, err)
	}
	for _, key := range []string{"bad", "other", "\x00\xff"} {
		_, err = f.Workflow(t.Context(), key)
		requireRefused(t, 404, err)
	}
}

func TestWorkflowsArePagedByKey(t *testing.T) {
	t.Parallel()
	f := setup(t)
	list := func(page client.Page) (client.List[client.Workflow], error) { return f.Workflows(t.Context(), page) }
	key := func(w client.Workflow) string { return w.Key }
	require.Equal(t, [][]string{{"ask"}, {"echo"}}, pages(t, 1, list, key))
	require.Equal(t, [][]string{{"ask", "echo"}}, pages(t, 5000, list, key))
}
