package worker_test

import (
	"context"
	"errors"
	"math"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
	"github.com/trellis-workflow/trellis/sdk/workertest"
)

func steps[Out any](function func(*worker.Run) (Out, error)) *worker.Workflow[none, Out] {
	return worker.Steps(worker.Spec{Key: "test"}, func(run *worker.Run, _ none) (Out, error) { return function(run) })
}

var noPause = worker.Backoff(func(int) time.Duration { return 0 })

func TestAReplayRunsTheCodeBetweenStepsAgainButNoStepAndOutlastsRestarts(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		var replays, calls atomic.Int64
		w := steps(func(run *worker.Run) ([]int64, error) {
			replays.Add(1)
			first, _ := worker.Step(run, "first", counted(&calls))
			worker.Sleep(run, "nap", 15*time.Minute)
			second, err := worker.Step(run, "second", counted(&calls))
			return []int64{first, second}, err
		})
		stop := s.work(w)
		id := s.begin(w, nil)
		due := s.resting(id, jobs.WaitTimer).Until
		stop()
		s.restart(14 * time.Minute)
		require.Equal(t, due, s.resting(id, jobs.WaitTimer).Until, "a restart does not reset a timer")
		s.restart(time.Minute)
		s.work(w)
		require.Equal(t, []int64{1, 2}, must(w.Result(t.Context(), s.Client, id))(t))
		require.EqualValues(t, 2, replays.Load())
		require.Equal(t, "first nap second", s.steps(id))
	})
}

func TestAStepIsStoredBeforeTheNextBeginsEvenAcrossAnOutage(t *testing.T) {
	s := onSQLite(t)
	var calls atomic.Int64
	running, goOn := make(chan none), make(chan none)
	w := steps(func(run *worker.Run) (string, error) {
		_, _ = worker.Step(run, "first", func(context.Context) (int64, error) { running <- none{}; <-goOn; return calls.Add(1), nil })
		return worker.Step(run, "second", func(ctx context.Context) (string, error) {
			list, err := s.Jobs(ctx, run.Job.Execution().ID, client.Page{})
			return list.Items[len(list.Items)-1].Step, err
		})
	})
	s.work(w)
	id := s.begin(w, nil)
	<-running
	s.engine.Halt()
	close(goOn)
	s.awaitLog("cannot be reached")
	s.restart(0)
	s.requireOutput(id, `"first"`)
	require.EqualValues(t, 1, calls.Load())
}

func TestMistakesInAWorkflowsCodeFailItEvenIfItIgnoresErrors(t *testing.T) {
	t.Parallel()
	step := func(run *worker.Run, name string, result any) {
		_, _ = worker.Step(run, name, func(context.Context) (any, error) { return result, nil })
	}
	for message, mistake := range map[string]func(*worker.Run){
		`two steps are named "a"`: func(run *worker.Run) { step(run, "a", 1); step(run, "a", 2) },
		"name: is required":       func(run *worker.Run) { step(run, "", 1) },
		`"nan" cannot be stored`:  func(run *worker.Run) { step(run, "nan", math.NaN()) },
		"larger than the limit":   func(run *worker.Run) { step(run, "a", strings.Repeat("x", 17<<20)) },
		"panic: oh":               func(*worker.Run) { panic("oh") },
	} {
		w := steps(func(run *worker.Run) (int, error) { mistake(run); return 1, nil })
		kit := workertest.New(t, w)
		execution := kit.Execution(kit.Start(w, nil))
		require.Equal(t, jobs.ExecutionFailed, execution.Status, message)
		require.Contains(t, execution.Error.Message, message)
	}
}

func TestAFailingStepIsTriedFiveTimesWithCappedBackoffAndThenFailsTheWorkflow(t *testing.T) {
	t.Parallel()
	var kit *workertest.Kit
	var pauses []int64
	var last time.Time
	keys := map[string]bool{}
	w := steps(func(run *worker.Run) (int, error) {
		return worker.Step(run, "call", func(ctx context.Context) (int, error) {
			if info := worker.Info(ctx); info.Attempt > 1 {
				pauses, keys[info.IdempotencyKey] = append(pauses, kit.Now().Sub(last).Milliseconds()), true
			}
			last = kit.Now()
			return 0, errors.New("no answer")
		})
	})
	kit = workertest.New(t, w)
	execution := kit.Execution(kit.Start(w, nil))
	require.Equal(t, []int64{272, 739, 2009, 5000}, pauses)
	require.Len(t, keys, 1)
	require.Equal(t, jobs.ExecutionFailed, execution.Status)
	require.Equal(t, "step call: no answer", execution.Error.Message)
}

func TestAttemptsAreCountedAcrossReplaysAndTheLastErrorCanBeCaught(t *testing.T) {
	t.Parallel()
	var flaky, hopeless int
	w := steps(func(run *worker.Run) (string, error) {
		_, first := worker.Step(run, "hopeless", func(context.Context) (int, error) { hopeless++; return 0, worker.Permanent(errors.New("no")) })
		_, second := worker.Step(run, "flaky", func(context.Context) (int, error) { flaky++; return 0, errors.New("busy") },
			worker.Attempts(3), worker.Backoff(func(int) time.Duration { return time.Hour }))
		worker.Sleep(run, "replay", time.Second)
		return errors.Join(first, second).Error(), nil
	})
	kit := workertest.New(t, w)
	id := kit.Start(w, nil)
	kit.Advance(90 * time.Minute)
	require.Equal(t, 2, flaky)
	kit.Advance(time.Hour)
	require.Equal(t, "step hopeless: no\nstep flaky: busy", workertest.Output[string](kit, id))
	require.Equal(t, []int{3, 1}, []int{flaky, hopeless})
}

func TestSleepUntilWaitsForItsInstantWhateverElseHappens(t *testing.T) {
	t.Parallel()
	w := worker.Steps(worker.Spec{Key: "test"}, func(run *worker.Run, until time.Time) (string, error) {
		defer func() { _ = recover() }() // a wait cannot be swallowed
		worker.SleepUntil(run, "past", time.Time{})
		worker.SleepUntil(run, "future", until)
		return "woke", nil
	})
	kit := workertest.New(t, w)
	id := kit.Start(w, kit.Now().Add(30*24*time.Hour))
	kit.Signal(id, "stray", nil)
	kit.Advance(30*24*time.Hour - time.Millisecond)
	require.Equal(t, jobs.ExecutionListening, kit.Execution(id).Status)
	kit.Advance(time.Millisecond)
	require.Equal(t, "woke", workertest.Output[string](kit, id))
}

func TestARequestSuspendsUntilAnAnswerThatFitsItsSchema(t *testing.T) {
	s := onSQLite(t)
	w := steps(func(run *worker.Run) (order, error) { return worker.Request[order](run, "order", "What will it be?") })
	s.work(w)
	id := s.begin(w, nil)
	asked := s.notice(id, client.NoticeRequest)
	require.Equal(t, []string{"chat", "order", "What will it be?"}, []string{asked.Conversation, asked.Name, asked.Message})
	require.Contains(t, string(asked.Schema), `"item"`)
	s.resting(id, jobs.WaitRequest)
	s.restart(0)
	require.Equal(t, 422, refused(s.Provide(t.Context(), id, asked.Request, object{"item": 1})))
	require.Equal(t, jobs.ExecutionListening, s.get(id).Status)
	must(s.Provide(t.Context(), asked.Execution, asked.Request, order{Item: "tea"}))(t)
	require.Equal(t, 409, refused(s.Provide(t.Context(), id, asked.Request, order{Item: "coffee"})))
	s.requireOutput(id, `{"item": "tea"}`)
}

func TestNotifyTellsOnceWithoutPausingAndAnEarlySignalIsKept(t *testing.T) {
	t.Parallel()
	w := steps(func(run *worker.Run) (int, error) {
		worker.Notify(run, "progress", order{Item: "tea", Count: 1})
		worker.Sleep(run, "nap", time.Hour)
		return worker.Listen[int](run, "count", "counted")
	})
	kit := workertest.New(t, w)
	id := kit.Start(w, nil)
	kit.Signal(id, "counted", 7)
	kit.Advance(time.Hour)
	require.Equal(t, 7, workertest.Output[int](kit, id))
	notices := kit.Notices(id)
	require.Len(t, notices, 2)
	require.JSONEq(t, `{"item": "tea", "count": 1}`, string(notices[0].Value))
}

func TestTheStarterIsToldOfEachOfTheFourEnds(t *testing.T) {
	t.Parallel()
	var timeouts int
	w := worker.Steps(worker.Spec{Key: "test", Timeout: 24 * time.Hour}, func(run *worker.Run, in order) (string, error) {
		if in.Item == "fail" {
			return "", errors.New("sold out")
		}
		worker.Sleep(run, "nap", time.Duration(in.Count)*time.Hour)
		return "done", nil
	}).On(func(context.Context, *worker.Instance[order, string]) error { timeouts++; return nil }, worker.TimedOut)
	kit := workertest.New(t, w)
	ends := map[jobs.ExecutionStatus]string{
		jobs.ExecutionCompleted: kit.Start(w, order{}), jobs.ExecutionFailed: kit.Start(w, order{Item: "fail"}),
		jobs.ExecutionCancelled: kit.Start(w, order{Count: 1}), jobs.ExecutionTimedOut: kit.Start(w, order{Count: 25}),
	}
	must(kit.Client.Cancel(t.Context(), ends[jobs.ExecutionCancelled]))(t)
	kit.Advance(24 * time.Hour)
	for status, id := range ends {
		notices := kit.Notices(id)
		require.Len(t, notices, 1)
		require.Equal(t, status, notices[0].Status)
	}
	require.Equal(t, `"done"`, string(kit.Notices(ends[jobs.ExecutionCompleted])[0].Output))
	require.Equal(t, "sold out", kit.Notices(ends[jobs.ExecutionFailed])[0].Error.Message)
	require.Equal(t, 1, timeouts)
}

func TestMapRunsItemsSideBySideAndKeepsTheirOrderAcrossPagesOfSteps(t *testing.T) {
	s := onSQLite(t)
	items := make([]int, 1500)
	for i := range items {
		items[i] = i
	}
	var running, calls atomic.Int64
	full := make(chan none)
	w := steps(func(run *worker.Run) ([]int, error) {
		results, err := worker.Map(run, "copy", items, 20, func(_ context.Context, n int) (int, error) {
			defer running.Add(-1)
			if running.Add(1) > 20 {
				return 0, worker.Permanent(errors.New("too many at once"))
			}
			if calls.Add(1) == 20 {
				close(full)
			}
			<-full
			return n, nil
		})
		worker.Sleep(run, "replay", 0)
		return results, err
	})
	s.work(w)
	require.Equal(t, items, must(w.Result(t.Context(), s.Client, s.begin(w, nil)))(t))
	require.EqualValues(t, len(items), calls.Load())
}

func TestChildrenRunSideBySideGiveTheirEndsAndAreCancelledWithTheParent(t *testing.T) {
	t.Parallel()
	child := worker.Steps(worker.Spec{Key: "child"}, func(run *worker.Run, hours int) (int, error) {
		if worker.Sleep(run, "nap", time.Duration(hours)*time.Hour); hours == 2 {
			return 0, errors.New("two is too many")
		}
		return 10 * hours, nil
	})
	parent := steps(func(run *worker.Run) ([]any, error) {
		results, err := worker.Fork(run, "all", []int{3, 2, 1}, 2, func(branch *worker.Run, hours int) (int, error) {
			return worker.Child(branch, "child", child, hours)
		})
		return []any{results[0], results[2], err.Error()}, nil
	})
	kit := workertest.New(t, parent, child)
	children := func(id string) []client.Execution {
		return must(kit.Client.Executions(t.Context(), client.ExecutionFilter{Parent: id}))(t).Items
	}
	id, doomed := kit.Start(parent, nil), kit.Start(parent, nil)
	require.Len(t, children(id), 2)
	must(kit.Client.Cancel(t.Context(), doomed))(t)
	require.Eventually(t, func() bool {
		return children(doomed)[0].Status == jobs.ExecutionCancelled && children(doomed)[1].Status == jobs.ExecutionCancelled
	}, patience, time.Millisecond)
	kit.Advance(3 * time.Hour)
	require.Equal(t, []any{30.0, 10.0, "step all/1/child: two is too many"}, workertest.Output[[]any](kit, id))
	require.Len(t, children(id), 3)
}

func TestAStartWithAnIDIsNeverDuplicated(t *testing.T) {
	s := onSQLite(t)
	var calls atomic.Int64
	w := steps(func(run *worker.Run) (int64, error) { return worker.Step(run, "a", counted(&calls)) })
	s.work(w)
	for range 3 {
		s.requireOutput(must(w.Start(t.Context(), s.Client, "once", none{}))(t).ID, "1")
	}
}

func TestARetryKeepsTheFinishedSteps(t *testing.T) {
	s := onSQLite(t)
	var calls, tries atomic.Int64
	w := steps(func(run *worker.Run) (int64, error) {
		paid, _ := worker.Step(run, "pay", counted(&calls))
		worker.Sleep(run, "nap", 0)
		return worker.Step(run, "ship", func(context.Context) (int64, error) {
			if tries.Add(1) <= 4 {
				return 0, errors.New("no van")
			}
			return paid, nil
		}, worker.Attempts(2), noPause)
	})
	s.work(w)
	id := s.begin(w, nil)
	for range 2 {
		s.finish(id, jobs.ExecutionFailed)
		require.Equal(t, "pay nap ship:error ship:error", s.steps(id))
		id = must(s.Retry(t.Context(), id, client.RetryRequest{}, 0))(t).ID
	}
	s.requireOutput(id, "1")
	s.requireOutput(must(s.Retry(t.Context(), id, client.RetryRequest{From: "work"}, 0))(t).ID, "2")
}

func TestANodesOwnRetryKeepsTheFinishedStepsAndTriesTheRestAfresh(t *testing.T) {
	s := onSQLite(t)
	s.engine.Apply(`nodes: [{key: work, type: worker, retry: {attempts: 2, delay: 1ms}}]`)
	var calls, tries atomic.Int64
	w := worker.Steps(worker.Spec{Key: "test", Node: "work"}, func(run *worker.Run, _ none) (int64, error) {
		paid, _ := worker.Step(run, "pay", counted(&calls))
		return worker.Step(run, "ship", func(context.Context) (int64, error) {
			if tries.Add(1) == 1 {
				return 0, errors.New("no van")
			}
			return paid, nil
		}, worker.Attempts(1))
	})
	s.work(w)
	s.requireOutput(s.begin(w, nil), "1")
}

func TestAPauseOrAStopTakesEffectBetweenSteps(t *testing.T) {
	s := onSQLite(t)
	running, goOn := make(chan string), make(chan none)
	w := steps(func(run *worker.Run) (none, error) {
		for _, name := range []string{"a", "b"} {
			_, _ = worker.Step(run, name, func(context.Context) (none, error) { running <- name; return <-goOn, nil })
		}
		return none{}, nil
	})
	stop := s.work(w)
	id := s.begin(w, nil)
	require.Equal(t, "a", <-running)
	must(s.Pause(t.Context(), id))(t)
	close(goOn)
	stop()
	require.Equal(t, "a", s.steps(id))
	must(s.Continue(t.Context(), id))(t)
	s.work(w)
	require.Equal(t, "b", <-running)
	s.finish(id, jobs.ExecutionCompleted)
}

func TestAReplayGetsASecretThatTheHistoryMasks(t *testing.T) {
	s := onSQLite(t)
	const secret = "a-very-secret-value"
	must(s.SetEnv(t.Context(), "KEY", secret, true))(t)
	w := steps(func(run *worker.Run) (bool, error) {
		got, err := worker.Step(run, "read "+secret, func(context.Context) (string, error) { return secret, nil })
		worker.Sleep(run, "nap "+secret, time.Millisecond)
		return got == secret, err
	})
	s.work(w)
	id := s.begin(w, nil)
	s.requireOutput(id, "true")
	list := must(s.Jobs(t.Context(), id, client.Page{}))(t).Items
	require.Len(t, list, 3)
	for _, job := range list {
		require.NotContains(t, job.Step+string(job.Result), secret)
	}
}

type values struct {
	Big      int64          `json:"big"`
	Bytes    []byte         `json:"bytes"`
	Address  netip.Addr     `json:"address"`
	When     *time.Time     `json:"when"`
	Raw      jsontext.Value `json:"raw"`
	ByNumber map[int]string `json:"byNumber"`
}

type tree struct {
	values
	Children []*tree `json:"children"`
}

func TestSchemasFromTypesTakeAllOfTheirValues(t *testing.T) {
	t.Parallel()
	type input struct {
		values
		Wrapped struct{ tree } `json:"wrapped"`
		Root    *tree          `json:"root"`
		None    *tree          `json:"none"`
	}
	w := worker.Steps(worker.Spec{Key: "test"}, func(run *worker.Run, in input) (int64, error) {
		big, err := worker.Step(run, "big", func(context.Context) (int64, error) { return in.Root.Children[0].Big, nil })
		worker.Sleep(run, "replay", 0)
		return big, err
	})
	leaf := values{Big: math.MaxInt64, Bytes: []byte{1}, Address: netip.IPv6Loopback(), Raw: jsontext.Value("[1]"), ByNumber: map[int]string{1: "a"}}
	kit := workertest.New(t, w)
	require.EqualValues(t, math.MaxInt64, workertest.Output[int64](kit, kit.Start(w, input{values: leaf, Root: &tree{Children: []*tree{{values: leaf}, nil}}})))
}
