package api_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

func at(value any, names ...string) map[string]any {
	for _, name := range names {
		value = value.(map[string]any)[name]
	}
	return value.(map[string]any)
}

func TestTheDescriptionHasTheServersVersion(t *testing.T) {
	t.Parallel()
	require.Equal(t, "1.2.3", at(setup(t).send(t, "GET", "/openapi.json", "").object(t, 200), "info")["version"])
}

func TestRepliesMatchTheirDescription(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "fail", `{key: fail, nodes: [{key: a, type: end, config: {status: failed}}]}`)
	for key := range strings.FieldsSeq("ask echo fail") {
		f.start(t, key, client.StartRequest{ID: key})
	}
	description := f.send(t, "GET", "/openapi.json", "").object(t, 200)
	for _, test := range []struct{ method, pattern, param, body string }{
		{"put", "/v1/workflows/{key}", "echo", workflows["echo"]},
		{"put", "/v1/workflows/{key}", "echo", "nodes: 1"},
		{"get", "/v1/workflows/{key}", "echo", ""},
		{"get", "/v1/workflows", "", ""},
		{"post", "/v1/workflows/{key}/executions", "ask", `{"tags": {"a": "b"}}`},
		{"get", "/v1/executions", "", ""},
		{"get", "/v1/executions/{id}/jobs", "ask", ""},
		{"get", "/v1/executions/{id}/jobs", "fail", ""},
		{"put", "/v1/env/{name}", "A", `{"value": [1]}`},
		{"get", "/v1/env", "", ""},
		{"get", "/v1/instructions", "", ""},
	} {
		t.Run(test.method+test.pattern, func(t *testing.T) {
			reply := f.asAdmin(t, strings.ToUpper(test.method), regexp.MustCompile(`{\w+}`).ReplaceAllString(test.pattern, test.param), test.body)
			status := strconv.Itoa(reply.status)
			if reply.status == 422 {
				status = "default"
			}
			declared := at(description, "paths", test.pattern, test.method, "responses", status, "content", reply.header.Get("Content-Type"), "schema")
			schema, err := variables.CompileSchema(map[string]any{"$ref": declared["$ref"], "components": description["components"]})
			require.NoError(t, err)
			body, err := variables.Decode([]byte(reply.body))
			require.NoError(t, err)
			require.Empty(t, schema.Check(body))
			require.NotEmpty(t, schema.Check(map[string]any{}))
		})
	}
}
