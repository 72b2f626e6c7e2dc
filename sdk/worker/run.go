package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Steps makes a workflow in the step model. The function is replayed from the top
// each time the workflow goes on, so whatever it does outside a step must come out
// the same. What it returns is the output, and an error or a panic fails the execution.
//
// A workflow that has to wait gives up its goroutine with [runtime.Goexit]. So no
// error handling can swallow a wait, and deferred calls run at every one.
func Steps[In, Out any](spec Spec, function func(run *Run, input In) (Out, error)) *Workflow[In, Out] {
	spec.AcknowledgeByHand = false
	w := Define[In, Out](spec)
	w.d.replayed = true
	return w.On(func(ctx context.Context, instance *Instance[In, Out]) error {
		stored, err := instance.storedSteps(ctx)
		if err != nil {
			return err
		}
		var output Out
		run := &Run{Job: instance.Job, replay: &replay{ctx: ctx, stored: stored, named: map[string]bool{}}}
		returned := run.isolate(func() { output, err = function(run, instance.Input) })
		return run.conclude(returned, output, err)
	}, Started, Continued)
}

// Run is one replay of a workflow's function, or of one branch of a [Fork].
type Run struct {
	// Job changes the execution's tags, deadline and the like. Such a call is
	// made again at each replay, unless it is inside a step.
	Job *Job

	*replay
	// prefix goes before the names of the branch's steps.
	prefix string
	// halted is set once the branch can go no further in this replay.
	halted atomic.Bool
}

// replay is what a run shares with its branches.
type replay struct {
	ctx    context.Context
	stored map[string]client.Step
	// yielding is set once no more steps are to begin: the execution is paused or
	// doomed, the claim is lost, or the worker is stopping.
	yielding atomic.Bool

	mu    sync.Mutex
	named map[string]bool
	// doom fails the execution, whatever the function makes of it.
	doom error
}

// Context ends when the job is no longer this worker's.
func (r *Run) Context() context.Context { return r.ctx }

// isolate calls a function on a goroutine that it may give up, and reports whether it returned.
func (r *Run) isolate(function func()) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				r.condemn(panicked(cause))
			} else if !returned && !r.halted.Load() {
				r.condemn(errors.New("the workflow's goroutine exited without returning"))
			}
		}()
		function()
		returned = true
	}()
	<-done
	return returned && !r.halted.Load()
}

// conclude tells the server how a replay has ended.
func (r *Run) conclude(returned bool, output any, err error) error {
	r.Job.mu.Lock()
	decided := r.Job.decided
	r.Job.mu.Unlock()
	r.mu.Lock()
	doom := r.doom
	r.mu.Unlock()
	switch {
	case decided:
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case doom != nil:
		err = doom
	case !returned:
		return r.Job.release(r.ctx, client.ReleaseRequest{Idle: !r.yielding.Load()})
	case err == nil:
		var encoded jsontext.Value
		if encoded, err = json.Marshal(output, client.ValueOptions); err == nil {
			if err = r.Job.complete(r.ctx, encoded, nil); !unstorable(err) {
				return err
			}
		}
		err = fmt.Errorf("the output cannot be stored: %w", err)
	}
	return r.Job.Fail(r.ctx, reasonOf(err))
}

// unstorable reports whether a call failed for what it carried, and so would at every replay.
func unstorable(err error) bool {
	problem, ok := errors.AsType[*client.Problem](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, problem.Status)
}

func reasonOf(err error) string {
	return storable(cmp.Or(strings.TrimSpace(err.Error()), "an error without a message"))
}

// halt ends the branch's part in this replay.
func (r *Run) halt() {
	r.halted.Store(true)
	runtime.Goexit()
}

// yield halts, and has the workflow continued as soon as it can be.
func (r *Run) yield() {
	r.yielding.Store(true)
	r.halt()
}

func (r *replay) condemn(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doom = cmp.Or(r.doom, err)
	r.yielding.Store(true)
}

// abort halts for a mistake in the workflow's code, and fails the execution.
func (r *Run) abort(format string, args ...any) {
	r.condemn(fmt.Errorf(format, args...))
	r.halt()
}

// enter gives a step's full name and what is stored under it. Only one step may have a name.
func (r *Run) enter(name string) (string, client.Step) {
	if r.halted.Load() {
		r.halt()
	}
	name = r.prefix + name
	r.mu.Lock()
	repeated := r.named[name]
	r.named[name] = true
	r.mu.Unlock()
	if !utf8.ValidString(name) {
		r.abort("the name of step %q is not UTF-8", name)
	}
	if repeated {
		r.abort("two steps are named %q; in a loop, put the round into the name", name)
	}
	return name, r.stored[name]
}

// proceed returns only if something new may be begun.
func (r *Run) proceed() {
	select {
	case <-r.Job.stopping:
		r.yield()
	default:
		if r.yielding.Load() || r.ctx.Err() != nil {
			r.yield()
		}
	}
}

// store returns only once a step is stored.
func (r *Run) store(step client.NewStep, size int) {
	switch status, err := r.Job.storeStep(r.ctx, step, size); {
	case unstorable(err):
		r.abort("step %q cannot be stored: %w", step.Name, err)
	case err != nil:
		r.yield()
	case status != jobs.ExecutionInProgress:
		r.yielding.Store(true)
	}
}

// encode gives a step's value as JSON.
func (r *Run) encode(step string, value any) jsontext.Value {
	data, err := json.Marshal(value, client.ValueOptions)
	if err != nil {
		r.abort("step %q cannot be stored: %w", step, err)
	}
	return data
}

// StepError is how a step that failed comes back, alike the first time and at each replay.
type StepError struct {
	Step    string
	Status  jobs.Status
	Message string
}

func (e *StepError) Error() string { return "step " + e.Step + ": " + e.Message }

// resultOf gives what came of a step that has ended.
func resultOf[T any](r *Run, step client.Step) (result T, _ error) {
	if step.Status != jobs.Resolved {
		return result, &StepError{step.Name, step.Status, step.Error}
	}
	if err := json.Unmarshal(step.Result, &result, client.ValueOptions); err != nil {
		r.abort("the result of step %q does not fit its type: %w", step.Name, err)
	}
	return result, nil
}
