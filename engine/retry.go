package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// The most history that a retry takes over.
const (
	maxRetryJobs  = 200_000
	maxRetryBytes = 256 << 20
)

// RetryRequest says how to run a finished execution again.
type RetryRequest struct {
	// From names a node that is to run again, with all after it, even if it resolved.
	From string
	// Current runs the workflow's current version instead of the execution's own.
	Current bool
	// Wait is how long to wait for the new execution to finish.
	Wait time.Duration
}

// RetryPlan is what a retry would do.
type RetryPlan struct {
	// ID is that of the new execution.
	ID      string
	Version int
	// Kept counts the jobs that would be taken over, and Again those that would
	// run again. Nodes that the execution never reached are in neither.
	Kept, Again []processor.NodeCount
}

// PlanRetry says what Retry would do, and changes nothing.
func (e *Engine) PlanRetry(ctx context.Context, id string, request RetryRequest) (RetryPlan, error) {
	s, err := e.planRetry(ctx, id, request)
	if err != nil {
		return RetryPlan{}, err
	}
	return s.plan(), nil
}

func (s *start) plan() RetryPlan {
	return RetryPlan{s.draft.ID, s.draft.Version, s.rerun.Kept, s.rerun.Again}
}

// Retry starts a new execution that takes over the results of a finished one, and
// runs on from where that stopped. The same request again gives the same new
// execution, so that a second click pays no second time.
func (e *Engine) Retry(ctx context.Context, id string, request RetryRequest) (Started, error) {
	s, err := e.planRetry(ctx, id, request)
	if err != nil {
		return Started{}, err
	}
	return e.start(ctx, s, request.Wait)
}

func (e *Engine) planRetry(ctx context.Context, id string, request RetryRequest) (*start, error) {
	old, history, err := e.retryable(ctx, id, request)
	if err != nil {
		return nil, err
	}
	if _, once := e.catalog.view().retired[old.Workflow]; once {
		if _, err := e.catalog.latest(ctx, old.Workflow); err != nil {
			return nil, err
		}
	}
	oldID := versionID{old.Workflow, old.Version}
	newID := oldID
	if request.Current {
		if newID, err = e.catalog.latest(ctx, old.Workflow); err != nil {
			return nil, err
		}
	}
	before, err := e.catalog.version(ctx, oldID)
	if err != nil {
		return nil, err
	}
	after, err := e.catalog.version(ctx, newID)
	if err != nil {
		return nil, err
	}
	rerun, err := after.PlanRerun(before.Program, old, history, request.From)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintln("trellis:retry", old.CreatedAt.UnixMicro(), newID.number, request.From, id)
	next := uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String()
	return &start{rerun: rerun, draft: jobs.Execution{
		ID: next, Workflow: old.Workflow, Version: newID.number,
		Input: old.Input, Context: old.Context, Tags: old.Tags,
		Origin: jobs.Origin{Starter: sameStarter(old.Starter, next, old.Workflow), Trigger: old.Trigger, Chain: old.Chain, RetryOf: id},
	}}, nil
}

// retryable reads an execution and its jobs, if it may be retried.
func (e *Engine) retryable(ctx context.Context, id string, request RetryRequest) (*jobs.Execution, []jobs.Job, error) {
	if err := checkID(id); err != nil {
		return nil, nil, err
	}
	loaded, err := e.store.Load(ctx, id)
	if err != nil {
		return nil, nil, orUnknown(id, err)
	}
	switch status := loaded.Execution.Status; {
	case !status.Final():
		return nil, nil, conflict("the execution is %s; only one that has finished can be retried", status)
	case status == jobs.ExecutionCompleted && request.From == "":
		return nil, nil, conflict("the execution has completed; name a node to run again from")
	}
	history, err := e.store.History(ctx, id, maxRetryJobs, maxRetryBytes)
	if err != nil {
		return nil, nil, orUnknown(id, err)
	}
	if history.More() {
		return nil, nil, conflict("a retry takes over at most %d jobs and %d MiB of results", maxRetryJobs, maxRetryBytes>>20)
	}
	return &loaded.Execution, history.Jobs, nil
}
