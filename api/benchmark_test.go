package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
)

// Each benchmark does one thing through the handler and straight on the engine.
// The difference is what the API adds to net/http.

func BenchmarkStart(b *testing.B) {
	e, serve := benchmarkServer(b)
	b.Run("api", func(b *testing.B) {
		start := serve("POST", "/v1/workflows/echo/executions?wait=30s", `{"input": {"n": 1}}`, 201)
		for b.Loop() {
			start()
		}
	})
	b.Run("engine", func(b *testing.B) {
		for b.Loop() {
			_, err := e.Start(b.Context(), engine.StartRequest{Workflow: "echo", Input: map[string]any{"n": 1}, Wait: patience})
			require.NoError(b, err)
		}
	})
}

func BenchmarkExecution(b *testing.B) {
	e, serve := benchmarkServer(b)
	serve("POST", "/v1/workflows/echo/executions", `{"id": "one", "input": {"n": 1}}`, 201)()
	b.Run("api", func(b *testing.B) {
		get := serve("GET", "/v1/executions/one?wait=30s", "", 200)
		for b.Loop() {
			get()
		}
	})
	b.Run("engine", func(b *testing.B) {
		for b.Loop() {
			_, err := e.Wait(b.Context(), "one", patience)
			require.NoError(b, err)
		}
	})
}

func BenchmarkCallback(b *testing.B) {
	e, serve := benchmarkServer(b)
	waiting := func(b *testing.B) string {
		started, err := e.Start(b.Context(), engine.StartRequest{Workflow: "ask"})
		require.NoError(b, err)
		return e.CallbackURL(&started.Execution, &started.WaitingFor[0])
	}
	b.Run("api", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			answer := serve("POST", waiting(b), `{"n": 1}`, 200)
			b.StartTimer()
			answer()
		}
	})
	b.Run("engine", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			link := waiting(b)
			b.StartTimer()
			require.NoError(b, e.Answer(b.Context(), link, map[string]any{"n": 1}))
		}
	})
}

// benchmarkServer gives an engine in memory, and a way to prepare a request that can be served again and again.
func benchmarkServer(b *testing.B) (*engine.Engine, func(method, target, body string, status int) func()) {
	e := openEngine(b, engine.Config{PublicURL: "http://trellis.test"})
	handler, err := api.New(api.Config{Engine: e, Token: token})
	require.NoError(b, err)
	return e, func(method, target, body string, status int) func() {
		reader := strings.NewReader(body)
		request := httptest.NewRequestWithContext(b.Context(), method, target, reader)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {typeJSON}}
		reply := &sink{Writer: io.Discard, header: http.Header{}}
		return func() {
			reader.Reset(body)
			if handler.ServeHTTP(reply, request); reply.status != status {
				b.Fatalf("status %d, want %d", reply.status, status)
			}
		}
	}
}

// sink is a response writer that costs nothing.
type sink struct {
	io.Writer
	header http.Header
	status int
}

func (s *sink) Header() http.Header             { return s.header }
func (s *sink) WriteHeader(status int)          { s.status = status }
func (s *sink) SetReadDeadline(time.Time) error { return nil }
