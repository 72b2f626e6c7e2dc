package triggers_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const (
	token = "the-admin-token"
	echo  = "\nnodes: [{key: done, type: output, config: {value: <<input>>}}]"
)

var asAdmin = []string{"Authorization", "Bearer " + token}

// server is an engine with the API in front of it.
type server struct {
	*enginetest.Harness
	api *client.Client
	web *httptest.Server
	t   *testing.T
}

func serve(t *testing.T, database string) *server {
	web := httptest.NewUnstartedServer(nil)
	address := "http://" + web.Listener.Addr().String()
	h := enginetest.Open(t, engine.Config{Database: database, DataDir: t.TempDir(), Key: "a key for tests", PublicURL: address})
	var err error
	web.Config.Handler, err = api.New(api.Config{Engine: h.Engine, Token: token})
	require.NoError(t, err)
	web.Start()
	t.Cleanup(web.Close)
	web.Client().Transport.(*http.Transport).ExpectContinueTimeout = enginetest.Patience
	return &server{h, client.New(address, token), web, t}
}

func onEach(t *testing.T, test func(t *testing.T, s *server)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) { test(t, serve(t, url)) })
}

type response struct {
	status int
	header http.Header
	body   string
}

// hook posts to a workflow's hook. The headers are names and values in turn.
func (s *server) hook(key, body string, headers ...string) response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.web.URL+"/hooks/"+key, strings.NewReader(body))
	require.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := s.web.Client().Do(request)
	require.NoError(s.t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	reply.Header.Del("Date")
	return response{reply.StatusCode, reply.Header, string(data)}
}

// started gives the execution that a hook's reply names.
func (s *server) started(reply response) jobs.Execution {
	s.t.Helper()
	require.Equal(s.t, http.StatusOK, reply.status, reply.body)
	return s.Finish(s.Value(reply.body).(map[string]any)["id"].(string))
}

func (s *server) secret(name, value string) {
	s.t.Helper()
	_, err := s.SetEnv(s.t.Context(), name, value, true)
	require.NoError(s.t, err)
}

func executions(t *testing.T, h *enginetest.Harness, workflow string) []engine.Listed {
	t.Helper()
	list, err := h.Executions(t.Context(), engine.ExecutionFilter{Workflow: workflow, Limit: 1000})
	require.NoError(t, err)
	return list
}

func enable(t *testing.T, h *enginetest.Harness, key string, enabled bool) {
	t.Helper()
	workflow, err := h.SetEnabled(t.Context(), key, enabled)
	require.NoError(t, err)
	require.Equal(t, enabled, workflow.Enabled)
}

// eventually polls, since nothing signals what a trigger does in the background.
func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(enginetest.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "it never came about")
	}
}
