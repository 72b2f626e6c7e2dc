package worker_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// pad stores a result so large that a worker keeps the history between events.
func pad(run *worker.Run) {
	_, _ = worker.Step(run, "pad", func(context.Context) (string, error) { return strings.Repeat("x", 10_000), nil })
}

// onStepLists passes the body of each list of steps through a function.
func (s *server) onStepLists(change func(body string) string) {
	real := *s.handler.Load()
	s.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/steps") {
			real.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		real.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = w.Write([]byte(change(reply.Body.String())))
	}))))
}

func TestAWorkflowThatWaitsOftenReadsOnlyItsNewSteps(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		const rounds = 50
		var calls, listed atomic.Int64
		s.onStepLists(func(body string) string { listed.Add(int64(strings.Count(body, `"name"`))); return body })
		w := steps(func(run *worker.Run) (sum int64, _ error) {
			pad(run)
			for i := range rounds {
				n, _ := worker.Step(run, "count "+strconv.Itoa(i), counted(&calls))
				worker.Sleep(run, "nap "+strconv.Itoa(i), 0)
				sum += n
			}
			return sum, nil
		})
		s.work(w)
		s.requireOutput(s.begin(w, nil), "1275")
		require.LessOrEqual(t, listed.Load(), int64(4*rounds))
	})
}

func TestAReplaySeesTheEndOfAWaitThatLaterStepsOvertook(t *testing.T) {
	s := onSQLite(t)
	overtaken := make(chan none)
	w := steps(func(run *worker.Run) ([]int, error) {
		pad(run)
		worker.Sleep(run, "begin", 0)
		return worker.Fork(run, "both", []int{0, 1}, 2, func(branch *worker.Run, lane int) (int, error) {
			if lane == 0 {
				return worker.Listen[int](branch, "late", "late")
			}
			for i := range 3 {
				worker.Sleep(branch, strconv.Itoa(i), 0)
			}
			return worker.Step(branch, "last", func(context.Context) (int, error) { close(overtaken); return 1, nil })
		})
	})
	s.work(w)
	id := s.begin(w, nil)
	<-overtaken
	must(s.Signal(t.Context(), id, client.Signal{Name: "late", Value: 7}))(t)
	s.requireOutput(id, "[7, 1]")
}

func TestAWorkerReadsAllStepsAgainWhenTheServersAreNotThoseItKept(t *testing.T) {
	s := onSQLite(t)
	var restored atomic.Bool
	s.onStepLists(func(body string) string {
		if restored.Load() {
			return strings.NewReplacer(`"finishedAt":"2`, `"finishedAt":"3`, `"before"`, `"restored"`).Replace(body)
		}
		return body
	})
	w := steps(func(run *worker.Run) (string, error) {
		word, err := worker.Step(run, "word", func(context.Context) (string, error) { return "before", nil })
		pad(run)
		worker.Sleep(run, "replay", 0)
		_, _ = worker.Step(run, "restore", func(context.Context) (bool, error) { return restored.Swap(true), nil })
		worker.Sleep(run, "replay again", 0)
		return word, err
	})
	s.work(w)
	s.requireOutput(s.begin(w, nil), `"restored"`)
}

func TestANodesOwnRetryForgetsAFailureThatAWorkerKept(t *testing.T) {
	s := onSQLite(t)
	s.engine.Apply(`nodes: [{key: work, type: worker, retry: {attempts: 2, delay: 1ms}}]`)
	var tries atomic.Int64
	w := worker.Steps(worker.Spec{Key: "test", Node: "work"}, func(run *worker.Run, _ none) (string, error) {
		word, err := worker.Step(run, "flaky", func(context.Context) (string, error) {
			if tries.Add(1) == 1 {
				return "", errors.New("busy")
			}
			return "well", nil
		}, worker.Attempts(1))
		pad(run)
		worker.Sleep(run, "replay", 0)
		_, _ = worker.Listen[any](run, "wait", "go")
		return word, err
	})
	keeper := worker.New(s.Client, worker.Config{}, w)
	id := s.begin(w, nil)
	require.NoError(t, keeper.Drain(t.Context()))
	must(s.Signal(t.Context(), id, client.Signal{Name: "go"}))(t)
	must(s.Fail(t.Context(), s.take(worker.Continued).ID, "another worker gave up"))(t)
	go func() { _ = keeper.Run(t.Context()) }()
	s.requireOutput(id, `"well"`)
}
