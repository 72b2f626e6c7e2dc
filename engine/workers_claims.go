package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// What a worker does with its claim. Each call gives the execution as it then
// stands, or ErrClaimLost. Values must be JSON values as package variables defines them.

// MaxReasonLength bounds the reason for a failure, in bytes.
const MaxReasonLength = 8000

// act runs a function in a pass over a claim's execution.
func (e *Engine) act(ctx context.Context, claim Claim, apply func(context.Context, *runner) error) (jobs.Execution, error) {
	if claim.offer.TimedOut {
		return jobs.Execution{}, conflict("the job has timed out, and that is final; release the event, or fail it to record a reason")
	}
	reply := e.runners.ask(ctx, claim.offer.Execution, &event{apply: apply})
	if errors.Is(reply.err, ErrNotFound) && reply.execution.ID == "" {
		return jobs.Execution{}, ErrClaimLost // the execution has been deleted
	}
	return e.masked(reply.execution), reply.err
}

func (e *Engine) command(ctx context.Context, claim Claim, command workers.Command) (jobs.Execution, error) {
	if claim.offer.TimedOut && command.Verb != workers.Complete && command.Verb != workers.Record {
		return e.commandTimeout(ctx, claim, &command)
	}
	return e.act(ctx, claim, func(ctx context.Context, r *runner) error { return claim.say(ctx, r, &command) })
}

// Acknowledge takes a job on. Doing so again writes nothing.
func (e *Engine) Acknowledge(ctx context.Context, claim Claim) (jobs.Execution, error) {
	return e.command(ctx, claim, workers.Command{Verb: workers.Acknowledge})
}

// Heartbeat keeps a claim for another heartbeat timeout.
func (e *Engine) Heartbeat(ctx context.Context, claim Claim) (jobs.Execution, error) {
	return e.command(ctx, claim, workers.Command{Verb: workers.Heartbeat})
}

// Release says when a job is to be continued. With neither After nor Idle that is at once.
type Release struct {
	After time.Duration
	// Idle waits until one of the job's waiting steps ends, or until After if that is set.
	Idle bool
	// State, unless it is nil, replaces the job's.
	State any
}

// Release ends a slice of work.
func (e *Engine) Release(ctx context.Context, claim Claim, release Release) (jobs.Execution, error) {
	return e.command(ctx, claim, workers.Command{Verb: workers.Release, After: release.After, Idle: release.Idle, State: release.State})
}

// Fail ends a job as failed. After a timeout it only records the reason.
func (e *Engine) Fail(ctx context.Context, claim Claim, reason string) (jobs.Execution, error) {
	if strings.TrimSpace(reason) == "" || len(reason) > MaxReasonLength {
		return jobs.Execution{}, invalid("reason", "a failure needs a reason, of at most %d bytes", MaxReasonLength)
	}
	return e.command(ctx, claim, workers.Command{Verb: workers.Fail, Reason: reason})
}

// CancelClaimed is Cancel for a worker, which must still have its claim.
func (e *Engine) CancelClaimed(ctx context.Context, claim Claim) (jobs.Execution, error) {
	return e.act(ctx, claim, func(ctx context.Context, r *runner) error {
		err := claim.say(ctx, r, &workers.Command{Verb: workers.Update})
		if err == nil {
			r.process.Cancel("")
		}
		return err
	})
}

// UpdateClaimed is Update for a worker, which must still have its claim. A state
// that is not nil replaces the job's.
func (e *Engine) UpdateClaimed(ctx context.Context, claim Claim, update Update, state any) (jobs.Execution, error) {
	if err := e.prepareUpdate(&update); err != nil {
		return jobs.Execution{}, err
	}
	return e.act(ctx, claim, func(ctx context.Context, r *runner) error {
		_, err := update.tagsOf(r.process.Execution())
		if err == nil {
			err = claim.say(ctx, r, &workers.Command{Verb: workers.Update, State: state, Tags: slices.Sorted(maps.Keys(update.Tags))})
		}
		if err != nil {
			return err
		}
		return update.applyTo(r.process)
	})
}

// Successor is an execution that starts as another's job completes. It is no
// child: it has a deadline of its own, and nothing waits for it.
type Successor struct {
	Workflow  string
	Input     any
	Tags      map[string]string
	TimeoutAt time.Time
}

// Complete ends a job with an output. If next is not nil, that execution is
// stored in the same commit, and its id is given.
func (e *Engine) Complete(ctx context.Context, claim Claim, output any, next *Successor) (_ jobs.Execution, successor string, err error) {
	command := workers.Command{Verb: workers.Complete, Output: output}
	if next == nil {
		execution, err := e.command(ctx, claim, command)
		return execution, "", err
	}
	request := StartRequest{Input: next.Input, Tags: next.Tags}
	if err := request.normalize(); err != nil {
		return jobs.Execution{}, "", err
	}
	id := uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendln(nil, "trellis:successor", claim.offer)).String()
	var begotten bool
	execution, err := e.act(ctx, claim, func(ctx context.Context, r *runner) error {
		draft := jobs.Execution{ID: id, Workflow: next.Workflow, Input: request.Input, Tags: request.Tags, TimeoutAt: next.TimeoutAt}
		draft.Starter = sameStarter(r.process.Execution().Starter, id, next.Workflow)
		child, err := host{e}.NewChild(r.version.Program, draft)
		if _, later := errors.AsType[*processor.PostponedError](err); err != nil && !later {
			return invalid("next", "%v", err)
		}
		if err == nil {
			err = claim.say(ctx, r, &command)
		}
		// An output that the workflow's schema refuses has failed the execution.
		if begotten = err == nil && r.process.Execution().Status != jobs.ExecutionFailed; begotten {
			r.process.Beget(child)
		}
		return err
	})
	if err != nil || !begotten {
		id = ""
	}
	return execution, id, err
}
