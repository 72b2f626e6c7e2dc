package engine

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/jobs"
)

// maxBatch is the most executions that one call cancels or retries.
const maxBatch = 1000

// How many of a batch are under way at once, so that they share commits. A
// retry holds a whole history in memory.
const (
	cancelsAtOnce = 32
	retriesAtOnce = 4
)

// Batch is what came of applying a control to one page of a filter.
type Batch struct {
	Results []BatchResult
	// Next is the filter's After for the next page, or nil if this is the last.
	Next *Position
}

// BatchResult is what came of it for one execution. With neither Skipped nor
// Err it was done, or in a dry run would be.
type BatchResult struct {
	ID, Workflow string
	// Skipped says why it was left alone on purpose.
	Skipped string
	Err     error
	Retry   *RetryPlan
}

// CancelAll cancels a page of the unfinished executions that a filter chooses.
func (e *Engine) CancelAll(ctx context.Context, filter ExecutionFilter, dryRun bool) (Batch, error) {
	if slices.ContainsFunc(filter.Statuses, jobs.ExecutionStatus.Final) {
		return Batch{}, invalid("status", "only unfinished executions can be cancelled")
	}
	batch, chosen, err := e.choose(ctx, &filter, jobs.ActiveStatuses())
	if err == nil {
		err = e.leaveToParents(ctx, filter, batch, chosen)
	}
	if err != nil || dryRun {
		return batch, err
	}
	batch.each(cancelsAtOnce, func(result *BatchResult) {
		execution, err := e.Cancel(ctx, result.ID)
		if err != nil && execution.Status.Final() {
			result.Skipped = err.Error()
		} else {
			result.Err = err
		}
	})
	return batch, nil
}

// leaveToParents skips the children whose parents the filter chooses too. A parent
// that saw its child cancelled first would go on to deal with that.
func (e *Engine) leaveToParents(ctx context.Context, filter ExecutionFilter, batch Batch, chosen []Listed) error {
	var ids []string
	for i := range chosen {
		if parent := chosen[i].Parent; parent != "" && (filter.IDs == nil || slices.Contains(filter.IDs, parent)) {
			ids = append(ids, parent)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	filter.IDs, filter.After, filter.Limit = ids, Position{}, len(ids)
	parents, err := e.store.Executions(ctx, filter)
	isChosen := map[string]bool{}
	for i := range parents {
		isChosen[parents[i].ID] = true
	}
	for i := range chosen {
		if isChosen[chosen[i].Parent] {
			batch.Results[i].Skipped = "it is cancelled with its parent, " + chosen[i].Parent
		}
	}
	return err
}

// RetryAll retries a page of the executions that a filter chooses: by default
// those that failed or timed out. It skips what would be done twice, which is an
// execution that has been retried, and a child, whose parent's retry runs it again.
func (e *Engine) RetryAll(ctx context.Context, filter ExecutionFilter, request RetryRequest, dryRun bool) (Batch, error) {
	if slices.ContainsFunc(filter.Statuses, func(status jobs.ExecutionStatus) bool { return !status.Final() }) {
		return Batch{}, invalid("status", "only finished executions can be retried")
	}
	batch, chosen, err := e.choose(ctx, &filter, []jobs.ExecutionStatus{jobs.ExecutionFailed, jobs.ExecutionTimedOut})
	if err != nil {
		return Batch{}, err
	}
	ids := make([]string, len(chosen))
	for i := range chosen {
		ids[i] = chosen[i].ID
	}
	retries, err := e.store.Retries(ctx, ids)
	if err != nil {
		return Batch{}, err
	}
	for i := range chosen {
		if retry, retried := retries[chosen[i].ID]; retried {
			batch.Results[i].Skipped = "it has been retried, as " + retry
		} else if parent := chosen[i].Parent; parent != "" && filter.Parent == "" {
			batch.Results[i].Skipped = "it is a child; retry its parent, " + parent
		}
	}
	batch.each(retriesAtOnce, func(result *BatchResult) {
		s, err := e.planRetry(ctx, result.ID, request)
		if err == nil && !dryRun {
			// Not through start, which would wait for a sync workflow to finish.
			reply := e.runners.ask(ctx, s.draft.ID, &event{start: s})
			if err = reply.err; err == nil && reply.queued {
				e.admission.poke(result.Workflow, reply.slot)
			}
		}
		if result.Err = err; err == nil {
			result.Retry = new(s.plan())
		}
	})
	return batch, nil
}

// choose reads one page of a filter, which it gives the usual statuses if it names none.
func (e *Engine) choose(ctx context.Context, filter *ExecutionFilter, usual []jobs.ExecutionStatus) (batch Batch, chosen []Listed, err error) {
	if filter.ChoosesAll() {
		return batch, nil, invalid("", "the filter is empty, and would choose every execution; name a workflow, status, tag, parent or time")
	}
	if len(filter.Statuses) == 0 {
		filter.Statuses = usual
	}
	size := maxBatch
	if filter.Limit > 0 {
		size = min(filter.Limit, size)
	}
	filter.Limit = size + 1
	if chosen, err = e.Executions(ctx, *filter); len(chosen) > size {
		chosen = chosen[:size]
		batch.Next = &Position{CreatedAt: chosen[size-1].CreatedAt, ID: chosen[size-1].ID}
	}
	for i := range chosen {
		batch.Results = append(batch.Results, BatchResult{ID: chosen[i].ID, Workflow: chosen[i].Workflow})
	}
	return batch, chosen, err
}

// each acts on the results that are not skipped.
func (b Batch) each(atOnce int, act func(*BatchResult)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range b.Results {
		if result := &b.Results[i]; result.Skipped == "" {
			group.Go(func() error { act(result); return nil })
		}
	}
	_ = group.Wait() // the errors are in the results
}
