// Package workertest runs workflows that are written with package worker inside a
// test: on a real server in memory, whose clock moves only when the test says so.
//
//	kit := workertest.New(t, reminder)
//	id := kit.Start(reminder, Note{Text: "call back"})
//	kit.Advance(24 * time.Hour)
//	require.Equal(t, "sent", workertest.Output[string](kit, id))
//
// Each call returns once every execution has finished or is waiting for the test.
// Short pauses between a step's attempts move the clock by themselves.
package workertest

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// patience is how long, by the real clock, workflows get to come to rest.
const patience = time.Minute

// Kit is a server and a worker that belong to one test. Whatever goes wrong fails the test.
type Kit struct {
	// Client calls the server as an admin. After a call that sets anything going, call Settle.
	Client *client.Client

	t         testing.TB
	clock     *clockwork.FakeClock
	engine    *engine.Engine
	worker    *worker.Worker
	workflows []worker.Definition
}

// New starts a server, and registers the workflows with it.
func New(t testing.TB, workflows ...worker.Definition) *Kit {
	t.Helper()
	const token = "the test kit's token"
	k := &Kit{t: t, clock: clockwork.NewFakeClockAt(time.Now().Truncate(time.Second)), workflows: workflows}
	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	k.engine = must(engine.Open(t.Context(), engine.Config{Clock: k.clock, Logger: logger}))(t)
	t.Cleanup(func() { k.check(k.engine.Close(context.Background())) })
	server := httptest.NewServer(must(api.New(api.Config{Engine: k.engine, Token: token, Logger: logger}))(t))
	t.Cleanup(server.Close)
	k.Client = client.New(server.URL, token, client.WithHTTPClient(server.Client()))
	k.worker = worker.New(k.Client, worker.Config{Clock: impatientClock{k.clock}, Logger: logger}, workflows...)
	k.check(k.worker.Register(t.Context()))
	return k
}

// impatientClock ends a pause by moving on to its end.
type impatientClock struct{ *clockwork.FakeClock }

func (c impatientClock) After(pause time.Duration) <-chan time.Time {
	over := c.FakeClock.After(pause)
	c.Advance(pause)
	return over
}

// Now gives the server's time.
func (k *Kit) Now() time.Time { return k.clock.Now() }

// Start starts an execution in the test's conversation, and gives its id.
func (k *Kit) Start(workflow worker.Definition, input any) string {
	k.t.Helper()
	started := must(k.Client.Start(k.t.Context(), workflow.Key(), client.StartRequest{Input: input, Conversation: k.t.Name()}, 0))(k.t)
	k.Settle()
	return started.ID
}

// Provide answers a request by its name. It gives the server's refusal, if there is one.
func (k *Kit) Provide(id, request string, answer any) error {
	k.t.Helper()
	_, err := k.Client.Provide(k.t.Context(), id, request, answer)
	k.Settle()
	return err
}

// Signal sends a signal.
func (k *Kit) Signal(id, name string, value any) {
	k.t.Helper()
	must(k.Client.Signal(k.t.Context(), id, client.Signal{Name: name, Value: value}))(k.t)
	k.Settle()
}

// Execution reads an execution.
func (k *Kit) Execution(id string) client.Execution {
	k.t.Helper()
	return must(k.Client.Execution(k.t.Context(), id, 0))(k.t)
}

// Notices gives what an execution has told its starter.
func (k *Kit) Notices(id string) (all []client.Notice) {
	k.t.Helper()
	for filter := (client.NoticeFilter{Execution: id}); ; {
		page := must(k.Client.Notices(k.t.Context(), filter, 0))(k.t)
		if all, filter.Cursor = append(all, page.Items...), page.Next; len(page.Items) == 0 {
			return all
		}
	}
}

// Output gives the output of an execution, which must have completed.
func Output[T any](k *Kit, id string) (output T) {
	k.t.Helper()
	execution := k.Execution(id)
	if execution.Status != jobs.ExecutionCompleted {
		k.t.Fatalf("the execution is %s, with the error %+v and waiting for %+v", execution.Status, execution.Error, execution.WaitingFor)
	}
	k.check(json.Unmarshal(execution.Output, &output, client.ValueOptions))
	return output
}

// Advance moves the clock on, stopping at each timer on the way for all that follows from it.
func (k *Kit) Advance(by time.Duration) {
	k.t.Helper()
	end := k.Now().Add(by)
	for next := k.settle(); k.Now().Before(end); next = k.settle() {
		if next.IsZero() || next.After(end) {
			next = end
		}
		k.clock.Advance(k.clock.Until(next))
	}
}

// Settle runs the workflows until each has finished or is waiting for the test.
func (k *Kit) Settle() {
	k.t.Helper()
	k.settle()
}

// settle is Settle, and gives the time of the next timer.
func (k *Kit) settle() (next time.Time) {
	k.t.Helper()
	ctx, cancel := context.WithTimeout(k.t.Context(), patience)
	defer cancel()
	// Twice, since an execution that has just timed out leaves an event behind.
	for rests := 0; rests < 2; rests++ {
		k.check(k.worker.Drain(ctx))
		var moving bool
		if next, moving = k.survey(ctx); moving {
			rests = -1
		}
	}
	return next
}

// survey fires the timers that are due, and reports whether anything is still on its way.
func (k *Kit) survey(ctx context.Context) (next time.Time, moving bool) {
	k.t.Helper()
	unfinished := slices.DeleteFunc(jobs.ExecutionStatuses(), jobs.ExecutionStatus.Final)
	list := must(k.engine.Executions(ctx, engine.ExecutionFilter{Statuses: unfinished}))(k.t)
	running := map[string]bool{}
	for _, execution := range list {
		running[execution.ID] = true
	}
	for _, execution := range list {
		timers := []time.Time{execution.TimeoutAt}
		if execution.Status != jobs.ExecutionPaused {
			ours := slices.ContainsFunc(k.workflows, func(w worker.Definition) bool { return w.Key() == execution.Workflow })
			moving = moving || len(execution.WaitingFor) == 0
			for _, wait := range execution.WaitingFor {
				timers = append(timers, wait.Until)
				moving = moving || wait.Reason == jobs.WaitWork || wait.Reason == jobs.WaitChild && !running[wait.Name] ||
					wait.Reason == jobs.WaitWorker && ours && wait.Until.IsZero()
			}
		}
		if timers = slices.DeleteFunc(timers, time.Time.IsZero); len(timers) == 0 {
			continue
		}
		if first := slices.MinFunc(timers, time.Time.Compare); !first.After(k.Now()) {
			moving = true
			_, _ = k.engine.Update(ctx, execution.ID, engine.Update{}) // any pass fires them, even one that then finds it finished
		} else if next.IsZero() || first.Before(next) {
			next = first
		}
	}
	return next, moving
}

func (k *Kit) check(err error) {
	k.t.Helper()
	must(0, err)(k.t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
