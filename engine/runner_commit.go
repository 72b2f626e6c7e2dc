package engine

import (
	"errors"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// commit stores the pass that the runner has made, and sets off what follows from it.
func (r *runner) commit(catalog int64) error {
	e := r.engine
	exit, err := r.process.Exit()
	if errors.Is(err, ErrUnavailable) {
		return err
	} else if err != nil {
		return unstorableError{err}
	}
	pass := store.Pass{Exit: exit, Catalog: catalog, Masker: e.catalog.view().masker, Messages: e.messagesOf(exit)}
	pass.Owner, pass.WakeAt = r.handOver(exit)
	if pass.Children, err = e.childrenOf(exit); err != nil {
		return err
	}
	if pass.Notices, err = e.noticesOf(exit); err != nil {
		return err
	}
	if err := e.storePass(r.record, pass); err != nil {
		return err
	}

	e.timers.expect(pass.WakeAt)
	e.outbox.send(pass.Messages)
	e.announce(&pass)
	e.offers.announce(exit)
	for _, child := range pass.Children {
		e.launch(child)
	}
	if exit.Execution.Status.Final() {
		e.reportEnd(&exit.Execution)
		if r.version.Workflow.Limited() {
			e.admission.poke(exit.Execution.Workflow, r.record.Slot)
		}
	}
	return nil
}

func (e *Engine) storePass(record *store.Record, pass store.Pass) error {
	began := e.clock.Now()
	err := e.store.Commit(record, pass)
	switch {
	case err == nil:
		e.metrics.Committed(e.clock.Since(began))
	case errors.Is(err, store.ErrConflict):
		e.metrics.CommitFailed("conflict")
	case errors.Is(err, ErrUnavailable):
		e.metrics.CommitFailed("unavailable")
	default:
		e.metrics.CommitFailed("refused")
		return unstorableError{err}
	}
	return err
}

// handOver decides who goes on with an execution, and when.
func (r *runner) handOver(exit *processor.Exit) (owner string, wakeAt time.Time) {
	admitted := !r.record.Queued && exit.Execution.Jobs == 0 && exit.Execution.Status == jobs.ExecutionPending
	switch {
	case !exit.Busy && !exit.Unclaimed && !admitted:
		return "", exit.WakeAt
	case !r.mayRun() && r.record.Owner != "":
		return r.record.Owner, exit.WakeAt
	case exit.Busy && r.mayRun():
		if owner = r.engine.id; !exit.Unclaimed {
			return owner, exit.WakeAt
		}
	}
	// There is work to do, and no room for it here and now. The pause grows with
	// the execution's age, so that a long backlog is not read over and over.
	clock := r.engine.clock
	again := clock.Now()
	if !r.engine.runners.draining.Load() {
		again = again.Add(min(max(clock.Since(exit.Execution.CreatedAt)/4, 100*time.Millisecond), 10*time.Second))
	}
	if !exit.WakeAt.IsZero() && exit.WakeAt.Before(again) {
		return owner, exit.WakeAt
	}
	return owner, again
}

// afterCommit acts on a state that is known to be the stored one.
func (r *runner) afterCommit(events []*event, term int64) {
	r.stored = r.stamp()
	for _, ev := range events {
		r.release(ev)
	}
	if execution := r.process.Execution(); execution.Status.Final() {
		r.engine.watchers.finish(r.id, &execution)
	}
	r.syncWork(term)
}
