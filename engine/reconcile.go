package engine

import (
	"context"
	"errors"
	"time"
)

// How often a server looks for what others have committed.
const (
	reconcileAlone  = time.Second
	reconcileShared = 50 * time.Millisecond
)

// reconcile keeps what the server holds in memory in step with the database. It
// polls, so there is no notification whose loss could strand an execution.
func (e *Engine) reconcile(ctx context.Context) {
	var lastFull time.Time
	for {
		interval := reconcileAlone
		if e.lease.shared() {
			interval = reconcileShared
		}
		if !sleep(ctx, e.clock, interval) {
			return
		}
		bounded, cancel := context.WithTimeout(ctx, leaseLength)
		err := errors.Join(e.followOthers(bounded), e.listeners.follow(bounded, e.store))
		if e.clock.Since(lastFull) >= reconcileAlone {
			lastFull = e.clock.Now()
			e.runners.evict()
			e.warn(ctx, "following the database", errors.Join(err, e.catalog.refresh(bounded), e.adoptStrays(bounded)))
		}
		cancel()
	}
}

// followOthers tells runners of commits that were not theirs, such as a callback
// or a cancel that came through another server, and watchers of executions that
// finished elsewhere.
func (e *Engine) followOthers(ctx context.Context) error {
	seen := e.runners.revisions()
	ids := e.watchers.ids()
	for id, revision := range seen {
		if revision >= 0 {
			ids = append(ids, id)
		}
	}
	progress, err := e.store.Progress(ctx, ids)
	for _, stored := range progress {
		if stored.Status.Final() {
			e.watchers.finish(stored.ID, nil)
		}
		if revision, active := seen[stored.ID]; active && revision >= 0 && revision < stored.Revision {
			e.services.Go(func() { e.runners.post(stored.ID, &event{revision: stored.Revision}) })
		}
	}
	return err
}

// adoptStrays takes up the executions that are recorded as this server's and
// have no runner, as after a commit that was made although it seemed to fail.
func (e *Engine) adoptStrays(ctx context.Context) error {
	owned, err := e.store.Owned(ctx, e.id)
	active := e.runners.revisions()
	for _, id := range owned {
		if _, running := active[id]; !running && !e.runners.draining.Load() {
			e.services.Go(func() { e.runners.post(id, &event{}) })
		}
	}
	return err
}
