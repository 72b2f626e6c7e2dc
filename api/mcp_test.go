package api_test

import (
	stdjson "encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/sdk/client"
)

type agent struct {
	*mcp.ClientSession
	t *testing.T
}

// agent connects the official client. Its requests go to two servers in turn.
func (f *fixture) agent(t *testing.T, credential string) agent {
	second, err := api.New(api.Config{Engine: f.engine, Token: token})
	require.NoError(t, err)
	var turn atomic.Int32
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+credential)
		r.Host = "trellis.example"
		[]http.Handler{f.server.Config.Handler, second}[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	t.Cleanup(balancer.Close)
	transport := &mcp.StreamableClientTransport{Endpoint: balancer.URL + "/mcp", HTTPClient: balancer.Client()}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return agent{session, t}
}

func (a agent) tools() (names []string) {
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func (a agent) try(name, arguments string) (text string, failed bool) {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: stdjson.RawMessage(arguments)})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (a agent) refused(name, arguments string) string {
	text, failed := a.try(name, arguments)
	require.True(a.t, failed, text)
	return text
}

type toolReport struct {
	Execution     string            `json:"execution"`
	Status        string            `json:"status"`
	Output        jsontext.Value    `json:"output"`
	Requests      []client.Question `json:"requests"`
	Notifications jsontext.Value    `json:"notifications"`
	Cursor        string            `json:"cursor"`
}

func (a agent) call(name, arguments string) (report toolReport) {
	text, failed := a.try(name, arguments)
	require.False(a.t, failed, text)
	require.NoError(a.t, json.Unmarshal([]byte(text), &report))
	return report
}

func answering(request client.Question, answer string) string {
	return `{"execution": "` + request.Execution + `", "request": "` + request.Request + `", "answer": ` + answer + `}`
}

func TestAnAgentListsAndCallsAWorkflowAndAnswersItsRequest(t *testing.T) {
	f := setupShop(t)
	a := f.agent(t, token)
	require.Equal(t, []string{"answer_request", "check_execution", "parcel", "shop"}, a.tools())
	listed, err := a.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, []any{"order"}, listed.Tools[2].InputSchema.(map[string]any)["required"])

	require.Contains(t, a.refused("echo", `{}`), "unknown tool")
	require.Contains(t, a.refused("parcel", `{"order": "x"}`), "order")
	started := a.call("parcel", `{"order": 9223372036854775807}`)
	require.Equal(t, "listening", started.Status)
	require.Equal(t, `[{"name":"packed","value":9223372036854775807}]`, string(started.Notifications))
	require.Contains(t, a.refused("answer_request", answering(started.Requests[0], `"soon"`)), "answer")

	checked := a.call("check_execution", `{"execution": "`+started.Execution+`", "wait": "30s", "cursor": "`+started.Cursor+`"}`)
	require.Equal(t, started.Requests, checked.Requests)
	require.Empty(t, checked.Notifications)
	done := a.call("answer_request", answering(started.Requests[0], "9007199254740993"))
	require.Equal(t, []string{"completed", "[9223372036854775807,9007199254740993]"}, []string{done.Status, string(done.Output)})
}

func TestAnAgentIsKeptToItsTokensRoleAndWorkflows(t *testing.T) {
	f := setupShop(t)
	shop, viewer := f.agent(t, f.keptToken(t, "operator", "shop")), f.agent(t, f.keptToken(t, "viewer"))
	require.Equal(t, []string{"answer_request", "check_execution", "shop"}, shop.tools())
	require.Equal(t, []string{"check_execution"}, viewer.tools())
	require.Contains(t, shop.refused("parcel", `{"order": 1}`), "unknown tool")
	require.Contains(t, viewer.refused("shop", `{}`), "unknown tool")
	f.send(t, http.MethodPost, "/mcp", `{}`).problem(t, http.StatusUnauthorized)

	other := f.start(t, "parcel", client.StartRequest{Input: map[string]int{"order": 7}}).ID
	asked := viewer.call("check_execution", `{"execution": "`+other+`"}`).Requests[0]
	require.Contains(t, viewer.refused("answer_request", answering(asked, "1")), "unknown tool")
	require.Contains(t, shop.refused("answer_request", answering(asked, "1")), "this token may")
	require.Contains(t, shop.refused("check_execution", `{"execution": "`+other+`"}`), "this token may")

	started := shop.call("shop", `{}`)
	started = shop.call("check_execution", `{"execution": "`+started.Execution+`", "wait": "30s"}`)
	require.Equal(t, started.Execution, shop.call("answer_request", answering(started.Requests[0], "150")).Execution)
	require.Equal(t, "[1,150]", f.output(t, started.Execution))
}

func TestWorkflowsThatCannotBeTools(t *testing.T) {
	f := setupShop(t)
	const rest = "\ntool: true\nnodes: [{key: stop, type: end, config: {status: failed}}]"
	for key, head := range map[string]string{"check_execution": "", "list": "input: {type: array}"} {
		_, err := f.PutWorkflow(t.Context(), key, []byte("key: "+key+"\n"+head+rest))
		requireRefused(t, http.StatusUnprocessableEntity, err)
	}
	f.publish(t, "odd", "key: odd\ninput: {type: object, properties: {a: {type: object, x-mcp-header: 'a b'}}}"+rest)
	f.publish(t, "stops", "key: stops"+rest)
	a := f.agent(t, token)
	require.Equal(t, []string{"answer_request", "check_execution", "parcel", "shop", "stops"}, a.tools())
	require.Contains(t, a.refused("stops", `{}`), `"status":"failed"`)
}
