package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const nocoBaseHook = `{"data": {"key": "x9k2", "type": "webhook", "sync": true, "enabled": true,
	"config": {"request": {
		"headers": [{"key": "X-Shop"}], "query": [{"key": "page", "_var": "query_$0"}], "body": [{"key": "lines[0].qty", "_var": "body_$0"}]}},
	"nodes": [
		{"id": 1, "key": "c", "type": "calculation", "downstreamId": 2, "config": {"expression": "{{$context.body.body_$0}} * {{$context.query.query_$0}}"}},
		{"id": 2, "key": "r", "type": "response", "upstreamId": 1,
			"config": {"statusCode": 201, "body": {"total": "{{$jobsMapByNodeKey.c}}", "shop": "{{$context.headers.X-Shop}}"}}}]}}`

func TestAnImportedWebhookAnswersUnlessItWasDisabled(t *testing.T) {
	t.Parallel()
	f := setup(t)
	post := func() response {
		return f.send(t, "POST", "/hooks/x9k2?page=3", `{"lines": [{"qty": 2}]}`, "Content-Type", typeJSON, "X-Shop", "north")
	}
	imported, err := f.ImportNocoBase(t.Context(), []byte(nocoBaseHook))
	require.NoError(t, err)
	require.Equal(t, []any{"x9k2", 1, true}, []any{imported.Key, imported.Version, imported.Enabled})
	require.Len(t, imported.Warnings, 1)
	require.Equal(t, map[string]any{"total": 6, "shop": "north"}, post().object(t, 201))

	imported, err = f.ImportNocoBase(t.Context(), []byte(strings.Replace(nocoBaseHook, `"enabled": true`, `"enabled": false`, 1)))
	require.NoError(t, err)
	require.Equal(t, []any{1, false}, []any{imported.Version, imported.Enabled})
	post().problem(t, 409)
}

func TestADisabledExportIsSavedDisabled(t *testing.T) {
	t.Parallel()
	f := setup(t)
	disabled := strings.Replace(nocoBaseHook, `"enabled": true`, `"enabled": false`, 1)
	for i, export := range []string{disabled, strings.Replace(disabled, "201", "202", 1)} {
		imported, err := f.ImportNocoBase(t.Context(), []byte(export))
		require.NoError(t, err)
		require.Equal(t, []any{i + 1, false}, []any{imported.Version, imported.Enabled})
		f.send(t, "POST", "/hooks/x9k2", `{}`, "Content-Type", typeJSON).problem(t, 409)
	}
}

func TestAnImportNamesEachNodeThatItRefuses(t *testing.T) {
	t.Parallel()
	f := setup(t)
	_, err := f.ImportNocoBase(t.Context(), []byte(strings.NewReplacer(`"calculation"`, `"llm"`, `"response"`, `"other"`).Replace(nocoBaseHook)))
	require.Equal(t, []client.FieldError{
		{Path: "nodes[0]", Message: `node c: a node of the type "llm" cannot be imported`},
		{Path: "nodes[1]", Message: `node r: a node of the type "other" cannot be imported`},
	}, requireRefused(t, 422, err).Errors)
	_, err = f.Workflow(t.Context(), "x9k2")
	requireRefused(t, 404, err)

	reply := f.asAdmin(t, "POST", "/v1/import/nocobase", `{"title": "Plain one", "type": "custom-action", "nodes": []}`).object(t, 200)
	require.Equal(t, []any{"plain-one", []any{}}, []any{reply["key"], reply["warnings"]})
}
