package engine

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// work is outside work that this server has begun, and whose result is not stored yet.
type work struct {
	id     processor.WorkID
	cancel context.CancelFunc
}

func (r *runner) begun(id processor.WorkID) bool { return r.working[id] != nil }

// syncWork begins the work that the stored state has claimed for this server,
// and cuts off what it no longer awaits. The term is the lease's from before that
// state was read or committed.
func (r *runner) syncWork(term int64) {
	var awaited []processor.WorkID
	var unbegun []*processor.Work
	if r.record.Owner == r.engine.id && r.mayRun() {
		awaited, unbegun = r.process.Running(r.begun)
	}
	if len(r.working) > len(awaited)-len(unbegun) {
		for id, w := range r.working {
			if !slices.Contains(awaited, id) {
				w.cancel()
				delete(r.working, id)
			}
		}
	}
	if r.lapsed = len(unbegun) > 0 && !r.engine.lease.heldThrough(term); r.lapsed {
		return
	}
	for _, next := range unbegun {
		r.begin(next)
	}
}

func (r *runner) begin(next *processor.Work) {
	e := r.engine
	ctx, cancel := context.WithCancel(e.runners.ctx)
	ctx, endSpan := e.tracer.Work(ctx, new(r.process.Execution()), next.Node())
	w := &work{next.ID, cancel}
	if r.working == nil {
		r.working = map[processor.WorkID]*work{}
	}
	r.working[w.id] = w
	// Not waited for at Close: a node that ignores its context must not hold the engine.
	go func() {
		began := e.clock.Now()
		result := next.Do(ctx)
		if ctx.Err() != nil {
			endSpan(jobs.Cancelled)
			return // cut off, so the result says nothing of the work
		}
		endSpan(result.Status())
		e.metrics.Worked(next.Node().Type, result.Status(), e.clock.Since(began))
		e.runners.post(r.id, &event{finished: w, apply: func(_ context.Context, r *runner) error {
			r.process.Finish(result)
			return nil
		}})
	}()
}

// claim takes on the work that is ready, as far as there is room. The work whose
// results the events bring has made room.
func (r *runner) claim(events []*event) {
	used := len(r.working)
	for _, ev := range events {
		if w := ev.finished; w != nil && r.working[w.id] == w {
			used--
		}
	}
	r.room.keep(used)
	r.process.Claim(func() bool { return r.room.take(r.engine.capacity, r.version.Workflow.Key) })
}

// release forgets the work whose result an event brought.
func (r *runner) release(ev *event) {
	if w := ev.finished; w != nil {
		w.cancel()
		if r.working[w.id] == w {
			delete(r.working, w.id)
		}
	}
}
