package api_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
)

func TestACallerWhoStopsReadingIsLetGo(t *testing.T) {
	e := openEngine(t, engine.Config{})
	// The reply holds it twice, which is more than a socket's buffers take.
	started, err := e.Start(t.Context(), engine.StartRequest{Workflow: "echo", Input: strings.Repeat("x", 8<<20)})
	require.NoError(t, err)
	handler, err := api.New(api.Config{Engine: e, Token: token, BodyTimeout: 50 * time.Millisecond})
	require.NoError(t, err)
	served := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(served)
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()

	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "GET /v1/executions/%s HTTP/1.1\r\nHost: trellis\r\nAuthorization: Bearer %s\r\n\r\n", started.ID, token)
	require.NoError(t, err)
	select {
	case <-served:
	case <-time.After(patience):
		t.Fatal("the server is still holding the reply")
	}
}
