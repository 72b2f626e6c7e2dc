package worker_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const (
	token    = "the-admin-token"
	patience = enginetest.Patience
)

type none = struct{}

// server is an engine behind the HTTP API, which keeps its address across restarts.
type server struct {
	*client.Client
	engine *enginetest.Harness
	url    string

	t       testing.TB
	handler atomic.Pointer[http.Handler]
	log     lockedBuffer
}

func serve(t testing.TB, database string) *server {
	s := &server{t: t, engine: enginetest.On(t, database)}
	s.mount()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) }))
	t.Cleanup(front.Close)
	s.url, s.Client = front.URL, client.New(front.URL, token)
	return s
}

// onSQLite and onEach run a test beside the others.
func onSQLite(t *testing.T) *server {
	t.Parallel()
	return serve(t, "")
}

func onEach(t *testing.T, test func(*testing.T, *server)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) { test(t, serve(t, url)) })
}

func (s *server) mount() {
	handler, err := api.New(api.Config{Engine: s.engine.Engine, Token: token})
	require.NoError(s.t, err)
	s.handler.Store(&handler)
}

// restart stops the engine, and starts it again as if after the given time.
func (s *server) restart(after time.Duration) {
	s.engine.Restart(after)
	s.mount()
}

// skip moves the engine's clock on, and has an execution notice at once.
func (s *server) skip(id string, by time.Duration) {
	s.engine.Skip(by)
	_, _ = s.Continue(s.t.Context(), id) // the pass may find it finished
}

// work runs a worker until the test ends or the function that it gives is called.
func (s *server) work(workflows ...worker.Definition) (stop func()) {
	w := worker.New(s.Client, worker.Config{Logger: slog.New(slog.NewTextHandler(&s.log, nil))}, workflows...)
	require.NoError(s.t, w.Register(s.t.Context()))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- w.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(s.t, <-done)
	})
	s.t.Cleanup(stop)
	return stop
}

// bare publishes the workflow "test", which is one worker node, and starts it.
func (s *server) bare(request client.StartRequest) string {
	s.engine.Apply(`nodes: [{key: work, type: worker, config: {ackTimeout: 1m}}]`)
	return must(s.Start(s.t.Context(), "test", request, 0))(s.t).ID
}

func (s *server) begin(workflow worker.Definition, input any) string {
	return must(s.Start(s.t.Context(), workflow.Key(), client.StartRequest{Input: input, Conversation: "chat"}, 0))(s.t).ID
}

// next waits for an event of the workflow "test".
func (s *server) next(want jobs.EventType) client.WorkerEvent {
	s.t.Helper()
	events := must(s.Poll(s.t.Context(), client.PollRequest{Workflows: []string{"test"}, Wait: patience.String()}))(s.t)
	require.Len(s.t, events, 1)
	require.Equal(s.t, want, events[0].Type)
	return events[0]
}

// take is next, and acknowledges the event.
func (s *server) take(want jobs.EventType) client.WorkerEvent {
	s.t.Helper()
	event := s.next(want)
	must(s.Acknowledge(s.t.Context(), event.ID))(s.t)
	return event
}

func (s *server) requireNoEvent() {
	s.t.Helper()
	require.Empty(s.t, must(s.Poll(s.t.Context(), client.PollRequest{Workflows: []string{"test"}}))(s.t))
}

func (s *server) get(id string) client.Execution {
	return must(s.Execution(s.t.Context(), id, 0))(s.t)
}

func (s *server) finish(id string, want jobs.ExecutionStatus) client.Execution {
	s.t.Helper()
	execution := must(s.Execution(s.t.Context(), id, patience))(s.t)
	require.Equal(s.t, want, execution.Status, "%+v %+v\n%s", execution.Error, execution.WaitingFor, s.log.String())
	return execution
}

func (s *server) requireOutput(id, want string) {
	s.t.Helper()
	require.JSONEq(s.t, want, string(s.finish(id, jobs.ExecutionCompleted).Output))
}

// resting waits until an execution has been released to wait for the reason.
func (s *server) resting(id string, reason jobs.WaitReason) jobs.Wait {
	s.t.Helper()
	return s.engine.Until(id, func(e jobs.Execution) bool {
		return e.Status == jobs.ExecutionListening && e.WaitingFor[0].Reason == reason
	}).WaitingFor[0]
}

// steps gives an execution's steps in short: each name, with its status unless that is resolved.
func (s *server) steps(id string) string {
	var words []string
	for _, job := range s.engine.AllJobs(id) {
		if job.Step != "" {
			words = append(words, strings.TrimSuffix(job.Step+":"+string(job.Status), ":resolved"))
		}
	}
	return strings.Join(words, " ")
}

// notice waits for an execution's first notice of a type.
func (s *server) notice(id string, want client.NoticeType) client.Notice {
	s.t.Helper()
	for filter := (client.NoticeFilter{Execution: id}); ; {
		page := must(s.Notices(s.t.Context(), filter, patience))(s.t)
		require.NotEmpty(s.t, page.Items)
		for _, notice := range page.Items {
			if notice.Type == want {
				return notice
			}
		}
		filter.Cursor = page.Next
	}
}

func (s *server) awaitLog(text string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return strings.Contains(s.log.String(), text) }, patience, 5*time.Millisecond, text)
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// refused gives the status with which a call was refused.
func refused[T any](_ T, err error) int {
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		return problem.Status
	}
	return 0
}

// counted gives a step's function that counts its calls, and returns their number.
func counted(calls *atomic.Int64) func(context.Context) (int64, error) {
	return func(context.Context) (int64, error) { return calls.Add(1), nil }
}
