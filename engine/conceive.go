package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

// newborn is an execution that is not stored yet.
type newborn struct {
	process *processor.Process
	record  *store.Record
	version *version
}

// conceive makes the pending execution of a start, whose draft names the workflow
// and may name a version. It fails if the execution may not start.
func (e *Engine) conceive(ctx context.Context, view *catalogView, s *start) (newborn, error) {
	if s.allowed != nil && !s.allowed(view) {
		return newborn{}, triggers.ErrStale
	}
	draft := s.draft
	id, err := view.currentVersion(draft.Workflow)
	if err != nil {
		return newborn{}, err
	}
	current, err := e.catalog.version(ctx, id)
	version := current
	if err == nil && draft.Version != 0 {
		id.number = draft.Version
		version, err = e.catalog.version(ctx, id)
	}
	if err == nil {
		err = version.runnable()
	}
	if err != nil {
		return newborn{}, err
	}
	draft.Version, draft.Status, draft.CreatedAt = id.number, jobs.ExecutionPending, e.now()
	draft.Tags = view.masker.Tags(draft.Tags) // they are stored as they are, to be searched
	if s.failure != nil {
		// It only records the failure, so no check or limit may keep it out.
		process := processor.New(version.Program, draft, host{e})
		process.Abandon(s.failure)
		return newborn{process, &store.Record{}, version}, nil
	}

	if err := cmp.Or(checkChain(draft), version.CheckInput(draft.Input).Err()); err != nil {
		return newborn{}, err
	}
	draft.TimeoutAt = deadlineOf(&draft, version.Workflow)
	// Limits are the workflow's, not a version's.
	record := &store.Record{Queued: current.Workflow.Limited()}
	if record.Slot, err = e.slotOf(current, draft); err != nil {
		return newborn{}, err
	}
	process := processor.New(version.Program, draft, host{e})
	if s.rerun != nil {
		process.Inherit(s.rerun)
	}
	return newborn{process, record, version}, nil
}

// deadlineOf gives the deadline that a start asked for, or else its workflow's, or zero.
func deadlineOf(draft *jobs.Execution, workflow *nodes.Workflow) time.Time {
	deadline, timeout := draft.TimeoutAt, time.Duration(workflow.Timeout)
	if workflow.Sync {
		timeout = cmp.Or(timeout, DefaultSyncTimeout)
	}
	if timeout > 0 && deadline.IsZero() {
		deadline = draft.CreatedAt.Add(timeout)
	}
	return deadline.Truncate(time.Microsecond)
}

func checkChain(draft jobs.Execution) error {
	if len(draft.Chain) < MaxDepth {
		return nil
	}
	return invalid("", "workflows have started each other more than %d deep: %s > %s", MaxDepth, strings.Join(draft.Chain, " > "), draft.Workflow)
}
