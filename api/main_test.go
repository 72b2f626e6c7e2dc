package api_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(withDatabases{m}) }

// withDatabases stops the tests' PostgreSQL before leaks are looked for.
type withDatabases struct{ m *testing.M }

func (w withDatabases) Run() int { return dbtest.Main(w.m) }

const (
	token    = "the-admin-token"
	patience = 30 * time.Second

	typeJSON = "application/json"
	typeForm = "application/x-www-form-urlencoded"
)

// The workflows that every fixture has.
var workflows = map[string]string{
	"echo": `
key: echo
nodes:
  - {key: done, type: output, config: {value: <<input>>}}`,
	"ask": `
key: ask
timeout: 1h
nodes:
  - {key: answer, type: callback}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.answer>>}}`,
}

// fixture is a server on loopback, over an engine on SQLite.
type fixture struct {
	*client.Client
	engine *engine.Engine
	server *httptest.Server
}

func setup(t *testing.T, changes ...func(*api.Config)) *fixture {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	address := "http://" + server.Listener.Addr().String()
	e := openEngine(t, engine.Config{DataDir: t.TempDir(), PublicURL: address})
	config := api.Config{Engine: e, Token: token, Version: "1.2.3"}
	for _, change := range changes {
		change(&config)
	}
	var err error
	server.Config.Handler, err = api.New(config)
	require.NoError(t, err)
	server.Start()
	t.Cleanup(server.Close)
	return &fixture{client.New(address, token), e, server}
}

func openEngine(t testing.TB, config engine.Config) *engine.Engine {
	t.Helper()
	e, err := engine.Open(context.Background(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close(context.Background())) })
	for _, file := range workflows {
		_, _, err := e.Publish(t.Context(), []byte(file))
		require.NoError(t, err)
	}
	return e
}

func (f *fixture) publish(t *testing.T, key, file string) {
	t.Helper()
	_, err := f.PutWorkflow(t.Context(), key, []byte(file))
	require.NoError(t, err)
}

func (f *fixture) start(t *testing.T, key string, request client.StartRequest) client.Execution {
	t.Helper()
	execution, err := f.Start(t.Context(), key, request, 0)
	require.NoError(t, err)
	return execution
}

// waiting starts a workflow that waits at once, and gives the URL that answers it.
func (f *fixture) waiting(t *testing.T, key string) (id, url string) {
	t.Helper()
	execution := f.start(t, key, client.StartRequest{})
	require.Len(t, execution.WaitingFor, 1)
	return execution.ID, execution.WaitingFor[0].CallbackURL
}

// output waits for an execution to complete.
func (f *fixture) output(t *testing.T, id string) string {
	t.Helper()
	execution, err := f.Execution(t.Context(), id, patience)
	require.NoError(t, err)
	require.EqualValues(t, "completed", execution.Status)
	return string(execution.Output)
}

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a request with no token, to a path or to one of the server's URLs.
// The headers are names and values in turn.
func (f *fixture) send(t *testing.T, method, target, body string, headers ...string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, f.server.URL+strings.TrimPrefix(target, f.server.URL), strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := f.server.Client().Do(request)
	require.NoError(t, err)
	return read(t, reply)
}

func (f *fixture) asAdmin(t *testing.T, method, target, body string, headers ...string) response {
	t.Helper()
	return f.send(t, method, target, body, append(headers, "Authorization", "Bearer "+token)...)
}

func read(t *testing.T, reply *http.Response) response {
	t.Helper()
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return response{reply.StatusCode, reply.Header, string(body)}
}

func (r response) object(t *testing.T, status int) map[string]any {
	t.Helper()
	require.Equal(t, status, r.status, r.body)
	require.Equal(t, typeJSON, r.header.Get("Content-Type"))
	value, err := variables.Decode([]byte(r.body))
	require.NoError(t, err)
	return value.(map[string]any)
}

// problem checks that the reply has the one shape that all errors have.
func (r response) problem(t *testing.T, status int) client.Problem {
	t.Helper()
	require.Equal(t, status, r.status, r.body)
	require.Equal(t, client.ProblemMediaType, r.header.Get("Content-Type"))
	var problem client.Problem
	require.NoError(t, json.Unmarshal([]byte(r.body), &problem, json.RejectUnknownMembers(true)))
	require.Equal(t, status, problem.Status)
	require.Equal(t, http.StatusText(status), problem.Title)
	require.NotEmpty(t, problem.Detail)
	return problem
}

func requireRefused(t *testing.T, status int, err error) client.Problem {
	t.Helper()
	var problem *client.Problem
	require.ErrorAs(t, err, &problem)
	require.Equal(t, status, problem.Status, problem.Error())
	return *problem
}

// pages follows a list to its end, and names the items on each page.
func pages[T any](t *testing.T, limit int, list func(client.Page) (client.List[T], error), name func(T) string) (all [][]string) {
	t.Helper()
	for page := (client.Page{Limit: limit}); ; {
		got, err := list(page)
		require.NoError(t, err)
		var names []string
		for _, item := range got.Items {
			names = append(names, name(item))
		}
		if all, page.Cursor = append(all, names), got.Next; got.Next == "" {
			return all
		}
	}
}
