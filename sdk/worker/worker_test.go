package worker_test

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// It is not parallel, since it looks at all goroutines.
func TestAWaitingWorkflowHoldsNoGoroutine(t *testing.T) {
	s := serve(t, "")
	w := steps(func(run *worker.Run) (int, error) { return worker.Listen[int](run, "wait", "go") })
	s.work(w)
	for range 20 {
		s.resting(s.begin(w, nil), jobs.WaitSignal)
	}
	require.Eventually(t, func() bool {
		var stacks strings.Builder
		err := pprof.Lookup("goroutine").WriteTo(&stacks, 1)
		return err == nil && strings.Contains(stacks.String(), "worker.(*Worker).serve") &&
			!strings.Contains(stacks.String(), "worker.(*Worker).handle") && !strings.Contains(stacks.String(), "worker.(*Run)")
	}, patience, 10*time.Millisecond)
}

func TestAStepThatAStopCutsOffUsesUpNoAttempt(t *testing.T) {
	s := onSQLite(t)
	ctx, stop := context.WithCancel(t.Context())
	w := steps(func(run *worker.Run) (string, error) {
		return worker.Step(run, "slow", func(step context.Context) (string, error) {
			if ctx.Err() != nil {
				return "second time", nil
			}
			stop()
			<-step.Done()
			return "", step.Err()
		}, worker.Attempts(1))
	})
	first := worker.New(s.Client, worker.Config{Grace: time.Millisecond, Logger: slog.New(slog.DiscardHandler)}, w)
	require.NoError(t, first.Register(ctx))
	id := s.begin(w, nil)
	require.NoError(t, first.Run(ctx))
	s.work(w)
	s.requireOutput(id, `"second time"`)
	require.Equal(t, "slow", s.steps(id))
}

func TestAWorkerWithAWrongTokenStopsAndSaysSo(t *testing.T) {
	s := onSQLite(t)
	w := worker.New(client.New(s.url, "wrong"), worker.Config{Registered: true}, worker.Define[none, none](worker.Spec{Key: "test"}))
	require.Equal(t, 401, refused(0, w.Run(t.Context())))
}

type bearer struct{ http.RoundTripper }

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return b.RoundTripper.RoundTrip(r)
}

func TestAnAgentStartsAWorkflowAsATool(t *testing.T) {
	s := onSQLite(t)
	ordered := make(chan string, 1)
	s.work(worker.Steps(worker.Spec{Key: "order", Tool: true}, func(_ *worker.Run, in order) (none, error) { ordered <- in.Item; return none{}, nil }))
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer{http.DefaultTransport}}}
	agent := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))(t)
	defer agent.Close()
	require.False(t, must(agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "order", Arguments: object{"item": "tea"}}))(t).IsError)
	require.Equal(t, "tea", <-ordered)
}

func TestThereAreEightStatusesSpeltOneWay(t *testing.T) {
	s := onSQLite(t)
	want := []jobs.ExecutionStatus{"pending", "in_progress", "listening", "paused", "completed", "failed", "cancelled", "timedout"}
	require.Equal(t, want, jobs.ExecutionStatuses())
	must(s.Executions(t.Context(), client.ExecutionFilter{Statuses: want}))(t)
	require.Equal(t, 422, refused(s.Executions(t.Context(), client.ExecutionFilter{Statuses: []jobs.ExecutionStatus{"timed_out"}})))
}
