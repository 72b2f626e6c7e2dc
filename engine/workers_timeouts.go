package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store"
)

// The event of a job that ran out of time outlives the job, and often the
// execution. So it is held by its own row, and no pass is made for it.

const (
	// timeoutLease is how long a worker that has such an event may be silent.
	timeoutLease = workers.DefaultAckTimeout
	// maxTimeoutReason, in characters, keeps a reason within the execution's own row.
	maxTimeoutReason = 2000
)

func (e *Engine) deliverTimeout(ctx context.Context, offer store.Offer) (WorkerEvent, error) {
	now := e.clock.Now()
	number, err := e.store.TakeTimeout(ctx, offer, now, now.Add(timeoutLease))
	if err != nil {
		return WorkerEvent{}, err
	}
	if number > workers.MaxDeliveries {
		e.logger.WarnContext(ctx, "no worker has handled a timeout", "execution", offer.Execution)
		return WorkerEvent{}, errors.Join(ErrClaimLost, e.store.CloseTimeout(ctx, offer, number, nil))
	}
	execution, err := e.store.Execution(ctx, offer.Execution)
	if err != nil {
		return WorkerEvent{}, err
	}
	job, err := e.jobOf(ctx, offer)
	if err != nil {
		return WorkerEvent{}, err
	}
	input, err := e.inputAfterTimeout(ctx, execution, job.Node)
	if err != nil {
		return WorkerEvent{}, err
	}
	return WorkerEvent{
		ID: e.sealClaim(Claim{offer: offer, number: number}), Type: jobs.EventTimedOut, Execution: execution, Node: job.Node,
		Input: input, Number: number, HeartbeatTimeout: timeoutLease, HasSteps: execution.Jobs > offer.Job,
	}, nil
}

// inputAfterTimeout gives nil for a node with an input of its own, which has ended with the job.
func (e *Engine) inputAfterTimeout(ctx context.Context, execution jobs.Execution, key string) (any, error) {
	workflow, err := e.store.Definition(ctx, execution.Workflow, execution.Version)
	if err != nil {
		return nil, err
	}
	node, err := workflow.Node(key)
	if err != nil || workers.HasOwnInput(node) {
		return nil, err
	}
	return execution.Input, nil
}

func (e *Engine) commandTimeout(ctx context.Context, claim Claim, command *workers.Command) (_ jobs.Execution, err error) {
	switch command.Verb {
	case workers.Release:
		err = e.store.CloseTimeout(ctx, claim.offer, claim.number, nil)
	case workers.Fail:
		var job jobs.Job
		if job, err = e.jobOf(ctx, claim.offer); err == nil {
			reason := fmt.Sprintf("%.*s", maxTimeoutReason, e.Mask(command.Reason))
			err = e.store.CloseTimeout(ctx, claim.offer, claim.number, &jobs.Failure{Status: jobs.Aborted, Node: job.Node, Message: reason})
		}
	default:
		err = e.store.HoldTimeout(ctx, claim.offer, claim.number, e.clock.Now().Add(timeoutLease))
	}
	if errors.Is(err, ErrNotFound) {
		err = ErrClaimLost
	}
	if err != nil {
		return jobs.Execution{}, err
	}
	return e.Execution(ctx, claim.offer.Execution)
}

// jobOf reads the job that an offer is for.
func (e *Engine) jobOf(ctx context.Context, offer store.Offer) (jobs.Job, error) {
	page, err := e.store.Jobs(ctx, offer.Execution, offer.Job-1, 1)
	if err != nil {
		return jobs.Job{}, err
	}
	if len(page.Jobs) == 0 || page.Execution.CreatedAt.UnixMicro() != offer.CreatedAt {
		return jobs.Job{}, ErrClaimLost
	}
	return page.Jobs[0], nil
}
