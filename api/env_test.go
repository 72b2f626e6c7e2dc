package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestVariablesAreStoredListedAndRemoved(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for name, value := range map[string]any{"LIMIT": int64(9007199254740993), "NOTHING": nil} {
		_, err := f.SetEnv(t.Context(), name, value, false)
		require.NoError(t, err)
	}
	first := f.asAdmin(t, "GET", "/v1/env?limit=1", "").object(t, 200)
	require.Equal(t, 9007199254740993, first["items"].([]any)[0].(map[string]any)["value"])
	second := f.asAdmin(t, "GET", "/v1/env?limit=1&cursor="+first["next"].(string), "").object(t, 200)
	require.Nil(t, second["next"])
	require.Subset(t, second["items"].([]any)[0], map[string]any{"name": "NOTHING", "value": nil})

	require.NoError(t, f.DeleteEnv(t.Context(), "LIMIT"))
	requireRefused(t, 404, f.DeleteEnv(t.Context(), "LIMIT"))
	list, err := f.Env(t.Context())
	require.NoError(t, err)
	require.Len(t, list.Items, 1)
}

func TestASecretIsNeverGivenBack(t *testing.T) {
	t.Parallel()
	f := setup(t)
	const secret = "correct-horse-battery"
	stored, err := f.SetEnv(t.Context(), "KEY", secret, true)
	require.NoError(t, err)
	require.Equal(t, client.Variable{Name: "KEY", Secret: true, UpdatedAt: stored.UpdatedAt}, stored)

	f.publish(t, "leak", `{key: leak, nodes: [{key: done, type: output, config: {value: key <<env.KEY>>}}]}`)
	started := f.start(t, "leak", client.StartRequest{ID: "leak"})
	require.Contains(t, string(started.Output), "key ")
	require.NotContains(t, string(started.Output), secret)
	for _, path := range []string{"/v1/env", "/v1/executions", "/v1/executions/leak", "/v1/executions/leak/jobs"} {
		reply := f.asAdmin(t, "GET", path, "")
		reply.object(t, 200)
		require.NotContains(t, reply.body, secret, path)
	}
}
