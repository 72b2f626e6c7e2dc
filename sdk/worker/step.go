package worker

import (
	"context"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// longestPause is the longest backoff that is waited out in memory, to spare a replay.
const longestPause = 5 * time.Second

// StepOption changes how a step is retried.
type StepOption func(*policy)

type policy struct {
	attempts int
	backoff  func(failures int) time.Duration
}

// Attempts sets how often a step is tried in all; 5 by default.
func Attempts(count int) StepOption { return func(p *policy) { p.attempts = count } }

// Backoff sets the pause after a step's nth failure. By default that is 100ms
// times e to the n, and at most 5s.
func Backoff(pause func(failures int) time.Duration) StepOption {
	return func(p *policy) { p.backoff = pause }
}

func defaultBackoff(failures int) time.Duration {
	return time.Duration(math.Round(min(100*math.Exp(float64(failures)), 5000))) * time.Millisecond
}

// Permanent marks a step's error as one that no further attempt would mend.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &permanentError{err}
}

type permanentError struct{ error }

func (e *permanentError) Unwrap() error { return e.error }

// setback is the stored result of an attempt that failed.
type setback struct {
	Retry bool `json:"retry"`
}

// StepInfo describes the step that is running.
type StepInfo struct {
	Name string
	// Attempt counts from 1.
	Attempt int
	// IdempotencyKey is the step's own, and the same in every attempt. A step that a
	// crash cuts off runs again, so pass it to whatever the step calls.
	IdempotencyKey string
}

type stepInfoKey struct{}

// Info describes the step that was given the context.
func Info(ctx context.Context) StepInfo {
	info, _ := ctx.Value(stepInfoKey{}).(StepInfo)
	return info
}

// Step runs a function and stores its result before it returns. Later replays get
// that result, and the function is not called. A function that fails is tried
// again; the last failure comes back as a [*StepError].
//
// The name must be the same at each replay. Using one twice fails the execution.
func Step[T any](run *Run, name string, function func(context.Context) (T, error), options ...StepOption) (T, error) {
	p := policy{attempts: 5, backoff: defaultBackoff}
	for _, option := range options {
		option(&p)
	}
	full, step := run.enter(name)
	for step.Status == "" || p.retries(step) {
		if step.Attempts > 0 {
			run.backOff(name+"/retry "+strconv.Itoa(step.Attempts), p.backoff(step.Attempts))
		}
		step = run.attempt(full, step.Attempts+1, p.attempts, func(ctx context.Context) (any, error) { return function(ctx) })
	}
	return resultOf[T](run, step)
}

func (p *policy) retries(step client.Step) bool {
	var last setback
	return step.Status == jobs.Error && step.Attempts < p.attempts && json.Unmarshal(step.Result, &last) == nil && last.Retry
}

// attempt runs a step's function once, and stores what came of it.
func (r *Run) attempt(name string, number, most int, function func(context.Context) (any, error)) client.Step {
	r.proceed()
	clock := r.Job.worker.config.Clock
	began := clock.Now()
	result, err := protect(context.WithValue(r.ctx, stepInfoKey{}, StepInfo{name, number, r.Job.IdempotencyKey() + "/" + name}), function)
	if err != nil && r.ctx.Err() != nil {
		r.yield() // it was cut off, which says nothing of the step
	}
	step := client.Step{Name: name, Status: jobs.Resolved, Attempts: number}
	if err != nil {
		_, permanent := errors.AsType[*permanentError](err)
		step.Status, step.Error, result = jobs.Error, reasonOf(err), setback{Retry: !permanent && number < most}
	}
	step.Result = r.encode(name, result)
	r.store(client.NewStep{Name: name, Result: step.Result, Error: step.Error, Attempts: number, Micros: clock.Since(began).Microseconds()}, len(step.Result)+len(step.Error))
	return step
}

func protect(ctx context.Context, function func(context.Context) (any, error)) (_ any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked(cause)
		}
	}()
	return function(ctx)
}

func (r *Run) backOff(name string, pause time.Duration) {
	if pause > longestPause {
		Sleep(r, name, pause)
		return
	}
	select {
	case <-r.Job.worker.config.Clock.After(pause):
	case <-r.Job.stopping:
	case <-r.ctx.Done():
	}
}
