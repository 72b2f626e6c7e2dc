package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/processor"
)

// The most outside work that a server has under way. What has no room waits in
// the database, and one workflow cannot take all of it.
const (
	MaxWork            = 4096
	MaxWorkPerWorkflow = 1024
)

// work is outside work that this server has begun, and whose result is not stored yet.
type work struct {
	id     processor.WorkID
	cancel context.CancelFunc
}

func (r *runner) begun(id processor.WorkID) bool { return r.working[id] != nil }

// syncWork begins the work that the stored state has claimed for this server,
// and cuts off what it no longer awaits.
func (r *runner) syncWork() error {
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
	if len(unbegun) > 0 && !r.engine.lease.held() {
		// The server stalled, and another may have taken the execution since.
		return errStale
	}
	for _, next := range unbegun {
		r.begin(next)
	}
	return nil
}

func (r *runner) begin(next *processor.Work) {
	runners := r.engine.runners
	ctx, cancel := context.WithCancel(runners.ctx)
	w := &work{next.ID, cancel}
	if r.working == nil {
		r.working = map[processor.WorkID]*work{}
	}
	r.working[w.id] = w
	// Not waited for at Close: a node that ignores its context must not hold the engine.
	go func() {
		result := next.Do(ctx)
		if ctx.Err() != nil {
			return // cut off, so the result says nothing of the work
		}
		runners.post(r.id, &event{finished: w, apply: func(_ context.Context, r *runner) error {
			r.process.Finish(result)
			return nil
		}})
	}()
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

// capacity counts a server's outside work.
type capacity struct {
	mu         sync.Mutex
	total      int
	byWorkflow map[string]int
}

func newCapacity() *capacity { return &capacity{byWorkflow: map[string]int{}} }

// room is one runner's share of the capacity.
type room struct {
	capacity *capacity
	workflow string
	held     int
}

func (r *room) take(c *capacity, workflow string) bool {
	r.capacity, r.workflow = c, workflow
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.total >= MaxWork || c.byWorkflow[workflow] >= MaxWorkPerWorkflow {
		return false
	}
	r.add(1)
	return true
}

// keep gives back all but what the runner is using.
func (r *room) keep(used int) {
	if r.held > used {
		r.capacity.mu.Lock()
		defer r.capacity.mu.Unlock()
		r.add(used - r.held)
	}
}

func (r *room) add(count int) {
	c := r.capacity
	r.held += count
	c.total += count
	if c.byWorkflow[r.workflow] += count; c.byWorkflow[r.workflow] == 0 {
		delete(c.byWorkflow, r.workflow)
	}
}
