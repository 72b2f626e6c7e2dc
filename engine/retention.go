package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

const (
	// pruneBatch is how many executions one transaction deletes.
	pruneBatch = 256
	// Sweeps are a tenth of the shortest retention apart, within these bounds.
	minSweepRest = time.Second
	maxSweepRest = time.Minute
	// repeatMargin allows for a server that is slow to make a repeat, or whose clock differs.
	repeatMargin = time.Minute
)

// retention deletes the executions that have been kept long enough. Every server
// does so; the store lets each row go to one of them.
type retention struct {
	engine *Engine
	server nodes.Retention

	// mu is held for a whole sweep.
	mu sync.Mutex
	// read holds the policies of the current versions.
	read map[versionID]policy
}

// policy is what a workflow's current version says about keeping its executions.
type policy struct {
	keep nodes.Retention
	// counted is how long its rate limit counts an execution.
	counted time.Duration
	// unsettled, if set, spares what finished from then on, for a trigger that may repeat it.
	unsettled time.Time
}

// policyOf has the server's retention where the workflow has none.
func (r *retention) policyOf(workflow *nodes.Workflow) (p policy) {
	if workflow.Retention != nil {
		p.keep = *workflow.Retention
	}
	if workflow.RateLimit != nil {
		p.counted = time.Duration(workflow.RateLimit.Per)
	}
	p.keep = p.keep.Or(r.server)
	return p
}

// Prune deletes what has outlived its retention, as the engine also does by
// itself, and counts the executions that it deleted.
func (e *Engine) Prune(ctx context.Context) (int, error) {
	done, err := e.retention.sweep(ctx)
	return done.deleted, err
}

// Delete removes a finished execution and all its history, which frees its id.
func (e *Engine) Delete(ctx context.Context, id string) error {
	execution, err := e.Execution(ctx, id)
	if err != nil {
		return err
	}
	if !execution.Status.Final() {
		return conflict("the execution is %s; cancel it first", execution.Status)
	}
	_, workflow, err := e.Workflow(ctx, execution.Workflow, 0)
	if errors.Is(err, ErrNotFound) {
		workflow = &nodes.Workflow{}
	} else if err != nil {
		return err
	}
	admittedBy := e.now().Add(-e.retention.policyOf(workflow).counted)
	deleted, err := e.store.Delete(ctx, []Position{{CreatedAt: execution.CreatedAt, ID: id}}, admittedBy)
	switch {
	case err != nil:
		return err
	case deleted == 0:
		return conflict("the execution is still needed: by its unfinished parent, by a rate limit that counts it, or for a message that it has yet to deliver")
	}
	e.warn(ctx, "deleting an execution", e.store.Reclaim(ctx), "execution", id)
	return nil
}

func (r *retention) run(ctx context.Context) {
	e := r.engine
	for sleep(ctx, e.clock, minSweepRest) {
		done, err := r.sweep(ctx)
		e.warn(ctx, "deleting expired executions", err)
		if err == nil && done.shortest == 0 {
			// Nothing is to be deleted, and only a change to the catalog can alter that.
			select {
			case <-done.view.replaced:
			case <-ctx.Done():
			}
			continue
		}
		// Old rows that must stay are read again by each sweep, so a costly search is made rarely.
		sleep(ctx, e.clock, max(min(done.shortest/10, maxSweepRest), 5*done.searched)-minSweepRest)
	}
}

// sweep is one round of deleting, under the catalog at one revision.
type sweep struct {
	engine *Engine
	view   *catalogView

	deleted int
	// shortest is the shortest retention that there is, and searched the time spent looking.
	shortest, searched time.Duration
}

func (r *retention) sweep(ctx context.Context) (*sweep, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.engine
	err := e.catalog.refresh(ctx)
	s := &sweep{engine: e, view: e.catalog.view()}
	if err != nil {
		return s, err
	}
	usual := r.policyOf(&nodes.Workflow{})
	own, err := r.policiesUnlike(ctx, usual, s.view)
	if err == nil {
		err = r.spareUnsettled(ctx, usual, own)
	}
	if err != nil {
		return s, err
	}
	// Each is tried, so that trouble with one does not fill the disk with the others.
	err = s.apply(ctx, usual, store.Expiry{Except: slices.Collect(maps.Keys(own))})
	for key, p := range own {
		if failed := s.apply(ctx, p, store.Expiry{Workflow: key}); failed != nil {
			err = failed
		}
	}
	if err != nil || s.shortest == 0 {
		return s, err
	}
	return s, e.store.Reclaim(ctx)
}

// policiesUnlike gives the workflows whose policy is not the usual one.
func (r *retention) policiesUnlike(ctx context.Context, usual policy, view *catalogView) (map[string]policy, error) {
	read, own := make(map[versionID]policy, len(view.versions)), map[string]policy{}
	// The executions of a deleted workflow are kept for as long as its last version said.
	versions := maps.Clone(view.retired)
	maps.Copy(versions, view.versions)
	for key, number := range versions {
		id := versionID{key, number}
		p, known := r.read[id]
		if !known {
			workflow, err := r.engine.store.Definition(ctx, key, number)
			if err != nil {
				return nil, err
			}
			p = r.policyOf(workflow)
		}
		if read[id] = p; p != usual {
			own[key] = p
		}
	}
	r.read = read
	return own, nil
}

// spareUnsettled gives a policy of its own to each workflow whose retention would
// delete an execution that still has to stop a trigger's repeat.
func (r *retention) spareUnsettled(ctx context.Context, usual policy, own map[string]policy) error {
	e := r.engine
	unsettled, err := e.unsettled(ctx)
	for key, since := range unsettled {
		p, ok := own[key]
		if !ok {
			p = usual
		}
		p.unsettled = since.Add(-repeatMargin)
		age := nodes.Duration(e.now().Sub(p.unsettled))
		keeps := []nodes.Duration{p.keep.Completed, p.keep.Failed, p.keep.Cancelled, p.keep.TimedOut}
		if slices.ContainsFunc(keeps, func(keep nodes.Duration) bool { return keep > 0 && keep < age }) {
			own[key] = p
		}
	}
	return err
}

func (s *sweep) apply(ctx context.Context, p policy, expiry store.Expiry) error {
	now := s.engine.now()
	for status, keep := range map[jobs.ExecutionStatus]nodes.Duration{
		jobs.ExecutionCompleted: p.keep.Completed, jobs.ExecutionFailed: p.keep.Failed,
		jobs.ExecutionCancelled: p.keep.Cancelled, jobs.ExecutionTimedOut: p.keep.TimedOut,
	} {
		if keep <= 0 {
			continue
		}
		if s.shortest == 0 || time.Duration(keep) < s.shortest {
			s.shortest = time.Duration(keep)
		}
		expiry.Status, expiry.FinishedBefore, expiry.AdmittedBy = status, now.Add(-time.Duration(keep)), now.Add(-p.counted)
		if !p.unsettled.IsZero() && p.unsettled.Before(expiry.FinishedBefore) {
			expiry.FinishedBefore = p.unsettled
		}
		if err := s.expire(ctx, expiry); err != nil {
			return err
		}
	}
	return nil
}

// expire deletes in batches. It gives up once a workflow has been published,
// whose new version may ask for its executions to be kept.
func (s *sweep) expire(ctx context.Context, expiry store.Expiry) error {
	e := s.engine
	for after := (Position{}); ; {
		began := e.clock.Now()
		batch, err := e.store.Expired(ctx, expiry, after, pruneBatch)
		s.searched += e.clock.Since(began)
		if view := e.catalog.view(); err != nil || len(batch) == 0 || view != s.view && !maps.Equal(view.versions, s.view.versions) {
			return err
		}
		deleted, err := e.store.Delete(ctx, batch, expiry.AdmittedBy)
		if s.deleted += deleted; err != nil || len(batch) < pruneBatch {
			return err
		}
		after = batch[len(batch)-1]
	}
}
