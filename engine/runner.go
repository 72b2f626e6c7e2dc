package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

const (
	// stepsPerPass is how far a long loop runs between two commits.
	stepsPerPass = 20_000
	// maxConflicts bounds the passes made for one caller against other servers' commits.
	maxConflicts = 100
	// outageRest is the pause before a result is offered again to a database that was away.
	outageRest = 500 * time.Millisecond
	// readTimeout keeps a connection that has gone silent from holding a runner.
	readTimeout = 30 * time.Second
)

// runner is the one place on a server where an execution changes. Whoever drives
// it takes the events that have queued up, makes one pass for them all, and
// commits it.
type runner struct {
	engine *Engine
	id     string

	// Guarded by the runners' mutex.
	inbox    []*event
	driven   bool
	seen     int64
	parkedAt time.Time
	// interrupt, if set, ends its wait for a turn among the long runs.
	interrupt context.CancelFunc

	// The rest is the driver's. The first three are nil together, and otherwise
	// stand as last read or committed; the fence tells if that is still so.
	process *processor.Process
	record  *store.Record
	version *version

	working map[processor.WorkID]*work
	// unstored holds the results that a failed commit left over.
	unstored []*event
	room     room
	// lapsed is set if claimed work was not begun because the server had stalled:
	// another may have taken the execution since, so it must be read again.
	lapsed bool
	// foreign is set if the last pass found that another server was the owner.
	foreign bool
	// stored is the stamp of the state that was last known to be the stored one.
	stored stamp
}

// errStale is the error of a pass that must be made again on the stored state.
var errStale = errors.New("the state in memory may be stale")

// turn sees a batch of events through to a commit, and answers each.
func (r *runner) turn(ctx context.Context, events []*event) {
	if len(r.unstored) > 0 && (len(events) == 0 || events[0].start == nil) {
		events, r.unstored = append(r.unstored, events...), nil
	}
	r.lapsed = false
	err := r.passUntilStored(ctx, events)
	for _, ev := range events {
		switch {
		case err == nil:
			ev.reply.execution, ev.reply.sync = r.process.Execution(), r.version.Workflow.Sync
			ev.reply.queued, ev.reply.slot = r.record.Queued, r.record.Slot
			if ev.inDoubt && ev.reply.err != nil {
				// What now stands in its way may be its own effect.
				ev.reply.err = unavailable("the database was away, and it is not known whether this was stored")
			}
			ev.answer(ev.reply)
		case ev.finished != nil && !errors.Is(err, ErrNotFound):
			// Work that was let go while it is still claimed would be begun again.
			if !errors.Is(err, ErrUnavailable) {
				r.engine.warn(ctx, "storing a result", err, "execution", r.id)
			}
			r.unstored = append(r.unstored, ev)
		default:
			r.release(ev)
			ev.answer(reply{err: err})
		}
	}
	if err != nil || r.lapsed {
		r.forget()
	}
	r.room.keep(len(r.working))
}

func (r *runner) passUntilStored(ctx context.Context, events []*event) error {
	var doom error
	retried := false
	for attempt := range maxConflicts {
		if ctx.Err() != nil {
			return ErrClosed
		}
		err := r.pass(ctx, events, attempt, doom)
		_, unstorable := errors.AsType[unstorableError](err)
		switch {
		case errors.Is(err, errStale):
		case errors.Is(err, store.ErrConflict):
			r.knock(ctx, attempt)
		case errors.Is(err, ErrUnavailable) && !retried:
			// The commit may have been made. Reading back tells, and the events are safe to apply twice.
			retried = true
		case unstorable && doom == nil:
			r.engine.warn(ctx, "failing an execution that cannot be stored", err, "execution", r.id)
			doom = err
		default:
			return err
		}
		r.forget()
	}
	return unavailable("execution %s is changing too often to be reached", r.id)
}

// unstorableError is the error of a pass that would fail however often it was made.
type unstorableError struct{ error }

// pass applies the events and commits the outcome. If doom is set it fails the
// execution instead.
func (r *runner) pass(ctx context.Context, events []*event, attempt int, doom error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.engine.logger.ErrorContext(ctx, "a pass panicked", "execution", r.id, "stack", string(debug.Stack()))
			err = unstorableError{fmt.Errorf("internal error: %v", cause)}
		}
	}()
	view, term := r.engine.catalog.view(), r.engine.lease.term.Load()
	wake := false
	for _, ev := range events {
		ev.reply, wake = reply{}, wake || ev.wake
		if ev.revision > r.revision() {
			r.forget()
		}
	}
	if r.process != nil && r.version.types != r.engine.catalog.types.Load() {
		r.forget()
	}
	fresh := r.process == nil
	if fresh {
		if view, err = r.obtain(ctx, events, attempt); err != nil {
			return err
		}
		if r.giveWay(ctx) {
			return errStale
		}
	}
	r.foreign = r.record.Owner != "" && r.record.Owner != r.engine.id
	if doom != nil {
		r.process.Abandon(fmt.Errorf("the execution's state cannot be stored: %w", doom))
	}
	if err := r.advance(ctx, events); err != nil {
		return err
	}

	// Work that is under way here, in an execution that was taken for an orphan, need not be lost.
	wake = wake || r.record.Owner == "" && len(r.working) > 0
	switch {
	case r.process.Changed() || wake && r.mayRun() && !r.process.Execution().Status.Final():
		if err = r.commit(view.revision); errors.Is(err, ErrUnavailable) {
			for _, ev := range events {
				ev.inDoubt = ev.inDoubt || ev.reply.err == nil
			}
		}
	case !fresh:
		// Only a commit proves that the state was current, and there is none to make.
		err = errStale
	}
	if err == nil {
		r.afterCommit(events, term)
	}
	return err
}

// obtain makes the process for a start, or reads it. A start does not look
// first: the commit finds out if the id is taken or the catalog has moved on.
func (r *runner) obtain(ctx context.Context, events []*event, attempt int) (view *catalogView, err error) {
	e := r.engine
	starting := len(events) > 0 && events[0].start != nil
	if !starting || attempt > 0 {
		if err := r.load(ctx); !starting || !errors.Is(err, store.ErrNotFound) {
			return e.catalog.view(), err
		}
		if err := e.catalog.refresh(ctx); err != nil {
			return nil, err
		}
	}
	view = e.catalog.view()
	born, err := e.conceive(ctx, view, events[0].start)
	switch {
	case err != nil && attempt == 0:
		return nil, errStale
	case err != nil:
		return nil, err
	}
	r.process, r.record, r.version, events[0].reply.created = born.process, born.record, born.version, true
	return view, nil
}

func (r *runner) load(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	loaded, err := r.engine.store.Load(ctx, r.id)
	if err != nil {
		return err
	}
	version, err := r.engine.catalog.version(ctx, versionID{loaded.Execution.Workflow, loaded.Execution.Version})
	if err != nil {
		return err
	}
	process, err := processor.Restore(version.Program, loaded.Execution, loaded.Snapshot, host{r.engine})
	if err != nil {
		return fmt.Errorf("restoring execution %s: %w", r.id, err)
	}
	r.process, r.record, r.version = process, loaded.Record, version
	return nil
}

// advance hands the events over and runs what follows. A server that is not the
// owner only records them; the owner sees the new revision and goes on.
func (r *runner) advance(ctx context.Context, events []*event) error {
	p, mayRun := r.process, r.mayRun()
	if mayRun && r.record.Owner == "" && r.record.Revision > 0 {
		p.Recover(r.begun)
	}
	for _, ev := range events {
		if ev.apply == nil {
			continue
		}
		if mayRun {
			p.RunUntil(ctx, ev.at, stepsPerPass/len(events)+1)
		}
		ev.reply.err = ev.apply(ctx, r)
	}
	if !mayRun {
		return nil
	}
	if !r.record.Queued {
		p.Begin()
	}
	p.Run(ctx, stepsPerPass)
	if ctx.Err() != nil {
		return ErrClosed // what the pass's nodes made of that is not their result
	}
	if r.engine.runners.draining.Load() || p.Execution().Status.Final() {
		return nil
	}
	if err := r.engine.lease.ensure(ctx); err != nil {
		return err
	}
	r.claim(events)
	return nil
}

func (r *runner) mayRun() bool {
	return (r.record.Owner == "" || r.record.Owner == r.engine.id) && len(r.version.problems) == 0
}

func (r *runner) forget() { r.process, r.record, r.version = nil, nil, nil }

func (r *runner) revision() int64 {
	if r.record == nil {
		return 0
	}
	return r.record.Revision
}

// unfinishedPass reports whether the runner has more to do without a new event.
func (r *runner) unfinishedPass() bool {
	return len(r.unstored) > 0 || !r.engine.runners.draining.Load() &&
		(r.lapsed || r.process != nil && r.process.Runnable() && r.record.Owner == r.engine.id && r.mayRun())
}
