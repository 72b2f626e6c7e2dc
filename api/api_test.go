package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestNewNeedsAnEngineAndAToken(t *testing.T) {
	_, err := api.New(api.Config{Token: token})
	require.ErrorContains(t, err, "engine")
	_, err = api.New(api.Config{Engine: &engine.Engine{}, Token: " \n"})
	require.ErrorContains(t, err, "token")
}

func TestOnlyTheTokenSignsIn(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for authorization, status := range map[string]int{
		"Bearer " + token: 200, "bearer  " + token: 200,
		"": 401, "Bearer": 401, token: 401, "Basic " + token: 401, "Bearer " + token[1:]: 401, "Bearer " + token + "x": 401,
	} {
		reply := f.send(t, "GET", "/v1/workflows", "", "Authorization", authorization)
		require.Equal(t, status, reply.status, authorization)
		require.Equal(t, status == 401, reply.header.Get("WWW-Authenticate") != "")
	}
}

func TestWhatHasNoRoute(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for _, test := range []struct {
		method, path    string
		stranger, admin int
		allow           string
	}{
		{"GET", "/v1", 401, 404, ""},
		{"GET", "/v1/nothing", 401, 404, ""},
		{"PUT", "/v1/workflows/", 401, 404, ""},
		{"PATCH", "/v1/workflows/echo", 401, 405, "GET, HEAD, PUT, DELETE"},
		{"BREW", "/v1/executions/a%2Fb/cancel", 401, 405, "POST"},
		{"GET", "/docs", 404, 404, ""},
		{"POST", "/healthz", 405, 405, "GET, HEAD"},
	} {
		t.Run(test.method+test.path, func(t *testing.T) {
			f.send(t, test.method, test.path, "").problem(t, test.stranger)
			reply := f.asAdmin(t, test.method, test.path, "")
			reply.problem(t, test.admin)
			require.Equal(t, test.allow, reply.header.Get("Allow"))
		})
	}
}

func TestBadRequestsNameTheFieldAndTheMend(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "typed", `{key: typed, input: {type: object, properties: {qty: {type: integer}}}, nodes: [{key: a, type: end}]}`)
	const start, private = "POST /v1/workflows/echo/executions", "hunter2"
	for _, test := range []struct{ request, body, path, says string }{
		{start, `{"price": "hunter2"}`, "price", `inside {"input": ...}`},
		{start, `{"inptu": {}}`, "inptu", "did you mean input?"},
		{start, `["hunter2"]`, "", "must be an object, not a list"},
		{start, `{"id": 7}`, "id", "must be text, not a number; put it in quotes"},
		{start, `{"id": "hunter2\u0000"}`, "id", "control characters"},
		{start, `{"tags": ["hunter2"]}`, "tags", "must be an object"},
		{start, `{"tags": {"n": 1}}`, "tags.n", "must be text"},
		{start + "?wait=hunter2", "", "wait", "such as 500ms"},
		{start + "?wait=30", "", "wait", "with its unit"},
		{start + "?wait=11m", "", "wait", "limit of 10m"},
		{start + "?wait=1s&wait=2s", "", "wait", "more than once"},
		{"POST /v1/workflows/typed/executions", `{"input": {"qty": "hunter2"}}`, "input.qty", "must be a whole number"},
		{"GET /v1/executions?staus=hunter2", "", "staus", "did you mean status?"},
		{"GET /v1/executions?status=hunter2", "", "status", "use pending, in_progress"},
		{"GET /v1/executions?status=canceled", "", "status", "did you mean cancelled?"},
		{"GET /v1/executions?tag=hunter2", "", "tag", "tag=name=value"},
		{"GET /v1/executions?tag=a=1&tag=a=2", "", "tag", "two values"},
		{"GET /v1/executions?since=hunter2", "", "since", "such as 2026"},
		{"GET /v1/executions?limit=0", "", "limit", "from 1"},
		{"GET /v1/executions?cursor=hunter2", "", "cursor", "the next of the page before"},
		{"GET /v1/executions/x/jobs?cursor=hunter2", "", "cursor", "the next of the page before"},
		{"GET /v1/workflows?cursor=!", "", "cursor", "the next of the page before"},
		{"GET /v1/workflows/echo?version=-1", "", "version", "from 1"},
		{"PUT /v1/env/A", `{"secret": true}`, "value", "is required"},
		{"PUT /v1/env/A", `{"value": "hunter2", "secert": true}`, "secert", "did you mean secret?"},
		{"PUT /v1/env/A", `{"value": "hunter2", "secret": "true"}`, "secret", "must be true or false"},
		{"PUT /v1/env/1", `{"value": "hunter2"}`, "name", "does not begin with a digit"},
	} {
		t.Run(test.request+test.body, func(t *testing.T) {
			method, target, _ := strings.Cut(test.request, " ")
			reply := f.asAdmin(t, method, target, test.body)
			problem := reply.problem(t, 422)
			require.Len(t, problem.Errors, 1)
			require.Equal(t, test.path, problem.Errors[0].Path)
			require.Contains(t, problem.Detail, test.says)
			require.NotContains(t, reply.body, private)
		})
	}
	for name, body := range map[string]string{
		"cut off": `{"input": "hunter2`, "repeated": `{"id": "a", "id": "b"}`, "not UTF-8": "{\"input\": \"\xff\"}",
		"half a pair": `{"input": "\ud800"}`, "too deep": `{"input":` + strings.Repeat("[", 100_000),
	} {
		t.Run(name, func(t *testing.T) {
			problem := f.asAdmin(t, "POST", "/v1/workflows/echo/executions", body).problem(t, 400)
			require.NotContains(t, problem.Detail, private)
		})
	}
	f.asAdmin(t, "GET", "/v1/executions?workflow=%zz", "").problem(t, 400)
	f.asAdmin(t, "POST", "/v1/workflows/echo/executions", "{}", "Content-Encoding", "gzip").problem(t, 415)

	for _, list := range []string{"/v1/executions", "/v1/env"} {
		require.JSONEq(t, `{"items": [], "next": null}`, f.asAdmin(t, "GET", list, "").body, "nothing was stored")
	}
}

// stall sends a request's head and then nothing, and reads the reply.
func (f *fixture) stall(t *testing.T, request, bearer string, length int) response {
	t.Helper()
	conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", f.server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: trellis\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", request, bearer, length)
	require.NoError(t, err)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	return read(t, reply)
}

func TestLargeBodiesAreRefusedUnread(t *testing.T) {
	t.Parallel()
	f := setup(t)
	_, url := f.waiting(t, "ask")
	require.Contains(t, f.stall(t, "POST /v1/workflows/echo/executions", token, 16<<20+1).problem(t, 413).Detail, "16 MiB")
	require.Contains(t, f.stall(t, "PUT /v1/workflows/echo", token, 8<<20+1).problem(t, 413).Detail, "8 MiB")
	f.stall(t, "POST "+url, "", 16<<20+1).problem(t, 413)
	f.stall(t, "POST /callbacks/unknown", "", 1<<20).problem(t, 404)
	f.stall(t, "PUT /v1/workflows/echo", "wrong", 1<<20).problem(t, 401)
}

func TestBodyOfUnknownLength(t *testing.T) {
	t.Parallel()
	f := setup(t)
	id, url := f.waiting(t, "ask")
	post := func(padding int) response {
		body := io.MultiReader(strings.NewReader("[1]" + strings.Repeat(" ", padding)))
		request, err := http.NewRequestWithContext(t.Context(), "POST", url, body)
		require.NoError(t, err)
		reply, err := f.server.Client().Do(request)
		require.NoError(t, err)
		return read(t, reply)
	}
	post(16<<20-2).problem(t, 413)
	post(16<<20-3).object(t, 200)
	require.Equal(t, "[1]", f.output(t, id))
}

func TestSlowBodyTimesOutButALongWaitDoesNot(t *testing.T) {
	t.Parallel()
	f := setup(t, func(c *api.Config) { c.BodyTimeout = 100 * time.Millisecond })
	f.stall(t, "POST /v1/workflows/echo/executions", token, 10).problem(t, 408)
	f.stall(t, "POST /v1/workflows/echo/executions", "wrong", 10).problem(t, 401)

	f.publish(t, "nap", `{key: nap, nodes: [{key: nap, type: delay, config: {duration: 400ms}}]}`)
	execution, err := f.Start(t.Context(), "nap", client.StartRequest{Input: 1}, patience)
	require.NoError(t, err)
	require.EqualValues(t, "completed", execution.Status)
}

func TestAClosedEngineAsksCallersToComeBack(t *testing.T) {
	t.Parallel()
	f := setup(t)
	require.Equal(t, map[string]any{"status": "ok"}, f.send(t, "GET", "/readyz", "").object(t, 200))
	require.NoError(t, f.engine.Close(t.Context()))

	f.send(t, "GET", "/healthz", "").object(t, 200)
	f.send(t, "GET", "/readyz", "").problem(t, 503)
	_, err := f.Start(t.Context(), "echo", client.StartRequest{}, 0)
	require.Equal(t, time.Second, requireRefused(t, 503, err).RetryAfter)
}
