package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// ErrClaimLost means that the job has ended or gone to another worker, and that
// the call changed nothing.
var ErrClaimLost = errors.New("the job is no longer this worker's")

// maxReason is how much of a failure's reason a server takes, in bytes.
const maxReason = 8000

// Job is a worker node's job, for as long as one event is being handled. Its
// calls outlast a server that is away, and it sends heartbeats by itself. It is
// safe for concurrent use.
type Job struct {
	worker *Worker
	event  client.WorkerEvent
	// stopping is closed when the worker is to stop, and ctx ends when it must.
	stopping <-chan struct{}
	ctx      context.Context
	lose     context.CancelCauseFunc

	mu        sync.Mutex
	execution client.Execution
	state     jsontext.Value
	// held is set once the event is acknowledged, and decided once the job is closed or released.
	held, decided bool
	heartbeat     clockwork.Timer

	// deciding keeps a heartbeat from being judged while the job is being closed or released.
	deciding sync.Mutex
	outgoing outgoing
	history  atomic.Pointer[history]
}

// Event gives the type of the event that is being handled.
func (j *Job) Event() jobs.EventType { return j.event.Type }

// IdempotencyKey belongs to this job alone, and is the same in all its events.
func (j *Job) IdempotencyKey() string { return j.event.IdempotencyKey }

// Execution gives the execution as the last call left it.
func (j *Job) Execution() client.Execution {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.execution
}

func (j *Job) logger() *slog.Logger {
	e := &j.event
	return j.worker.config.Logger.With("workflow", e.Execution.Workflow, "execution", e.Execution.ID, "event", e.Type)
}

// Acknowledge takes the job on. That is done before the first handler runs, unless
// the workflow has AcknowledgeByHand.
func (j *Job) Acknowledge(ctx context.Context) error {
	j.mu.Lock()
	held := j.held
	j.mu.Unlock()
	if held {
		return nil
	}
	err := j.act(ctx, j.worker.client.Acknowledge)
	if err == nil {
		j.hold()
	}
	return err
}

// hold begins the heartbeats.
func (j *Job) hold() {
	j.mu.Lock()
	defer j.mu.Unlock()
	timeout, err := time.ParseDuration(j.event.HeartbeatTimeout)
	if j.held || err != nil {
		return
	}
	j.held = true
	j.heartbeat = j.worker.config.Clock.AfterFunc(timeout/3, func() {
		_, err := persist(j.ctx, j.worker, func(ctx context.Context) (client.Execution, error) { return j.worker.client.Heartbeat(ctx, j.event.ID) })
		j.deciding.Lock()
		defer j.deciding.Unlock()
		j.mu.Lock()
		defer j.mu.Unlock()
		switch {
		case j.heartbeat == nil:
		case refusedAsLost(err):
			j.lose(ErrClaimLost)
		default:
			j.heartbeat.Reset(timeout / 3)
		}
	})
}

func (j *Job) stopHeartbeat() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.heartbeat != nil {
		j.heartbeat.Stop()
		j.heartbeat = nil
	}
}

func refusedAsLost(err error) bool {
	problem, ok := errors.AsType[*client.Problem](err)
	return ok && problem.Status == http.StatusConflict
}

// checked tells a lost claim from other errors, and then ends the handlers' context.
func (j *Job) checked(err error) error {
	if !refusedAsLost(err) {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.decided && j.event.Type != TimedOut {
		j.lose(ErrClaimLost)
	}
	return fmt.Errorf("%w: %w", ErrClaimLost, err)
}

// act makes a call that names the event, and keeps the execution that it gives.
func (j *Job) act(ctx context.Context, call func(ctx context.Context, event string) (client.Execution, error)) error {
	execution, err := persist(ctx, j.worker, func(ctx context.Context) (client.Execution, error) { return call(ctx, j.event.ID) })
	if err != nil {
		return j.checked(err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.execution = execution
	return nil
}

// decide is act for a call after which the job is no longer this worker's.
func (j *Job) decide(ctx context.Context, call func(ctx context.Context, event string) (client.Execution, error)) error {
	j.deciding.Lock()
	defer j.deciding.Unlock()
	err := j.act(ctx, call)
	if err == nil {
		j.stopHeartbeat()
		j.mu.Lock()
		defer j.mu.Unlock()
		j.decided = true
	}
	return err
}

func (j *Job) complete(ctx context.Context, output any, next *client.Successor) error {
	return j.decide(ctx, func(ctx context.Context, event string) (client.Execution, error) {
		completed, err := j.worker.client.Complete(ctx, event, client.CompleteRequest{Output: output, Next: next})
		return completed.Execution, err
	})
}

// Fail ends the job as failed, for a reason that must not be empty. After a
// timeout it only records the reason.
func (j *Job) Fail(ctx context.Context, reason string) error {
	return j.decide(ctx, func(ctx context.Context, event string) (client.Execution, error) {
		return j.worker.client.Fail(ctx, event, storable(reason))
	})
}

func storable(reason string) string {
	return strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "?")
}

// Cancel cancels the execution.
func (j *Job) Cancel(ctx context.Context) error { return j.decide(ctx, j.worker.client.CancelEvent) }

// Release ends this slice of work. A continued event follows after the given time.
func (j *Job) Release(ctx context.Context, after time.Duration) error {
	return j.release(ctx, client.ReleaseRequest{After: max(after, 0).String()})
}

func (j *Job) release(ctx context.Context, request client.ReleaseRequest) error {
	j.worker.histories.keep(j.historyKey(), j.history.Load()) // first, since the next event may overtake the reply
	return j.decide(ctx, func(ctx context.Context, event string) (client.Execution, error) {
		return j.worker.client.Release(ctx, event, request)
	})
}

// Update changes the execution's deadline, tags, user or interim output, and the
// job's state, in one commit.
func (j *Job) Update(ctx context.Context, update client.EventUpdate) error {
	var state jsontext.Value
	if update.State != nil {
		var err error
		if state, err = json.Marshal(update.State, client.ValueOptions); err != nil {
			return fmt.Errorf("encoding the state: %w", err)
		}
		update.State = state
	}
	err := j.act(ctx, func(ctx context.Context, event string) (client.Execution, error) {
		return j.worker.client.UpdateEvent(ctx, event, update)
	})
	if err == nil && state != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.state = state
	}
	return err
}

// SetState replaces what the job keeps from one event to the next.
func (j *Job) SetState(ctx context.Context, state any) error {
	return j.Update(ctx, client.EventUpdate{State: state})
}

// State gives the job's state. If it has none yet, it is given the initial one.
func State[T any](ctx context.Context, job *Job, initial T) (state T, err error) {
	job.mu.Lock()
	stored := job.state
	job.mu.Unlock()
	if len(stored) == 0 || stored.Kind() == 'n' {
		return initial, job.SetState(ctx, initial)
	}
	err = json.Unmarshal(stored, &state, client.ValueOptions)
	return state, err
}

// AwaitSignal releases the job until the execution is sent a signal of that name.
func (j *Job) AwaitSignal(ctx context.Context, name string) error {
	if _, err := j.storeStep(ctx, client.NewStep{Name: name, Signal: name}, 0); err != nil {
		return err
	}
	return j.release(ctx, client.ReleaseRequest{Idle: true})
}

// Signal gives the value of the signal that the job last awaited under a name, and
// reports whether that has come.
func Signal[T any](ctx context.Context, job *Job, name string) (value T, received bool, err error) {
	steps, err := job.storedSteps(ctx)
	if err != nil || steps[name].Status != jobs.Resolved {
		return value, false, err
	}
	err = json.Unmarshal(steps[name].Result, &value, client.ValueOptions)
	return value, true, err
}
