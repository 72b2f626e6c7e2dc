package engine

import (
	"context"
	"errors"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// The types of the lists of executions and jobs.
type (
	ExecutionFilter = store.ExecutionFilter
	Position        = store.Position
	Listed          = store.Listed
	JobPage         = store.JobPage
)

// Execution reads an execution. Here, as in all that the engine gives out,
// secrets are masked.
func (e *Engine) Execution(ctx context.Context, id string) (jobs.Execution, error) {
	if err := checkID(id); err != nil {
		return jobs.Execution{}, err
	}
	execution, err := e.store.Execution(ctx, id)
	return execution, orUnknown(id, err)
}

// Wait gives an execution once it has finished, or as it stands when the time is
// up or ctx is done.
func (e *Engine) Wait(ctx context.Context, id string, limit time.Duration) (jobs.Execution, error) {
	watch := e.watchers.add(id)
	defer e.watchers.remove(watch)
	execution, err := e.Execution(ctx, id)
	if err != nil {
		return execution, err
	}
	return e.await(ctx, watch, execution, limit)
}

// lastReadTimeout bounds the read that ends a wait whose context is done.
const lastReadTimeout = 2 * time.Second

func (e *Engine) await(ctx context.Context, watch *watch, known jobs.Execution, limit time.Duration) (jobs.Execution, error) {
	if known.Status.Final() || limit <= 0 {
		return known, nil
	}
	timer := e.clock.NewTimer(limit)
	defer timer.Stop()
	select {
	case finished := <-watch.finished:
		if finished != nil {
			return e.masked(*finished), nil
		}
	case <-timer.Chan():
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastReadTimeout)
	defer cancel()
	latest, err := e.Execution(ctx, known.ID)
	if errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNotFound) {
		return known, nil // it was stored, and the caller must not be led to think otherwise
	}
	return latest, err
}

// Executions lists executions, the newest first.
func (e *Engine) Executions(ctx context.Context, filter ExecutionFilter) ([]Listed, error) {
	if err := checkFilter(filter); err != nil {
		return nil, err
	}
	return e.store.Executions(ctx, filter)
}

func checkFilter(filter ExecutionFilter) error {
	problems := append(checkText("workflow", filter.Workflow, nodes.MaxKeyLength), checkTags(filter.Tags)...)
	problems = append(problems, checkText("parent", filter.Parent, MaxIDLength)...)
	if problems = append(problems, checkText("cursor", filter.After.ID, MaxIDLength)...); len(problems) > 0 {
		return problems
	}
	for _, status := range filter.Statuses {
		if !jobs.ExecutionPending.CanBecome(status) {
			return invalid("status", "unknown status %.40q; there are %v", status, jobs.ExecutionStatuses())
		}
	}
	return nil
}

// Jobs reads up to limit of an execution's jobs, from after the one with the
// given id; 0 is the beginning. A page of large results is shorter.
func (e *Engine) Jobs(ctx context.Context, id string, after, limit int) (*JobPage, error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	page, err := e.store.Jobs(ctx, id, min(max(after, 0), processor.MaxJobs), min(limit, processor.MaxJobs))
	return page, orUnknown(id, err)
}

func checkID(id string) error {
	if checkText("id", id, MaxIDLength) != nil {
		return orUnknown(id, ErrNotFound)
	}
	return nil
}

func orUnknown(id string, err error) error {
	if errors.Is(err, ErrNotFound) {
		return notFound("there is no execution %.200q", id)
	}
	return err
}
