package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"

	"github.com/trellis-workflow/trellis/jobs"
)

const (
	// maxCallers bounds the calls that are waiting for a commit.
	maxCallers = 10_000
	// A runner whose execution waits is kept for a while, which spares the next
	// event a read. Those that hold much data are kept apart, few and briefly.
	maxParked      = 1024
	maxParkedLarge = 8
	parkedLargeFor = 10 * time.Second
)

// event is something that has happened to an execution.
type event struct {
	at time.Time
	// start, if set, makes the execution unless it is stored already.
	start *start
	// apply, if set, hands the event to the process. It runs again, on the state
	// as reloaded, each time the pass fails to commit.
	apply func(context.Context, *runner) error
	// revision, if set, is one that the execution is known to have reached.
	revision int64
	// wake asks for a commit even if nothing changes, to set the next timer.
	wake bool
	// finished marks the result of outside work. Nobody would bring it again, so
	// it is kept until it is stored.
	finished *work
	// inDoubt is set once it has taken effect in a pass whose commit may have been made.
	inDoubt bool

	reply   reply
	replied func()
}

type reply struct {
	execution             jobs.Execution
	created, sync, queued bool
	slot                  string
	err                   error
}

// runners routes events to the one runner that an execution has on this server.
type runners struct {
	engine *Engine
	// ctx ends passes and outside work when the engine closes.
	ctx      context.Context
	cancel   context.CancelFunc
	draining atomic.Bool
	callers  atomic.Int64
	busy     sync.WaitGroup
	// longRuns bounds the passes that go on with a long loop, which would otherwise
	// take the processors from everything else, the heartbeat included.
	longRuns *semaphore.Weighted

	mu                  sync.Mutex
	active              map[string]*runner
	parked, parkedLarge *simplelru.LRU[string, *runner]
	idle                chan struct{} // closed once nothing is active, while draining
	closed              bool
}

func newRunners(e *Engine) *runners {
	rs := &runners{engine: e, active: map[string]*runner{}, longRuns: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))}
	rs.ctx, rs.cancel = context.WithCancel(context.Background())
	// These fail only for a size below 1.
	rs.parked, _ = simplelru.NewLRU[string, *runner](maxParked, nil)
	rs.parkedLarge, _ = simplelru.NewLRU[string, *runner](maxParkedLarge, nil)
	return rs
}

// ask posts an event and waits until it is stored or has failed.
func (rs *runners) ask(ctx context.Context, id string, ev *event) reply {
	defer rs.callers.Add(-1)
	if rs.callers.Add(1) > maxCallers {
		return reply{err: ErrOverloaded}
	}
	done := make(chan struct{})
	ev.replied = func() { close(done) }
	rs.post(id, ev)
	select {
	case <-done:
		return ev.reply
	default:
	}
	select {
	case <-done:
		return ev.reply
	case <-ctx.Done():
		return reply{err: ctx.Err()}
	}
}

// post gives an event to its execution's runner. If that is not being driven the
// caller makes the pass itself, which spares a change of goroutine.
func (rs *runners) post(id string, ev *event) {
	ev.at = rs.engine.clock.Now()
	r, drive := rs.enqueue(id, ev)
	if r == nil {
		ev.answer(reply{err: ErrClosed})
	}
	if !drive {
		return
	}
	defer rs.busy.Done()
	if r.turn(rs.ctx, rs.take(r)); rs.keepDriving(r) {
		rs.busy.Go(func() {
			for again := true; again; again = rs.keepDriving(r) {
				rs.goOn(r)
			}
		})
	}
}

// goOn makes a runner's next pass: after a pause if the last found the database
// away, at once if there is an event, and otherwise when its turn comes.
func (rs *runners) goOn(r *runner) {
	if len(r.unstored) > 0 {
		sleep(rs.ctx, rs.engine.clock, outageRest)
	} else if rs.awaitTurn(r) {
		defer rs.longRuns.Release(1)
	}
	r.turn(rs.ctx, rs.take(r))
}

// awaitTurn reports whether a runner got a place among the long runs before an event came.
func (rs *runners) awaitTurn(r *runner) bool {
	rs.mu.Lock()
	if len(r.inbox) > 0 {
		rs.mu.Unlock()
		return false
	}
	ctx, interrupt := context.WithCancel(rs.ctx)
	defer interrupt()
	r.interrupt = interrupt
	rs.mu.Unlock()
	return rs.longRuns.Acquire(ctx, 1) == nil
}

// spawn runs a function that Close is to wait for, and reports false if it is too late.
func (rs *runners) spawn(run func(context.Context)) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if !rs.closed {
		rs.busy.Go(func() { run(rs.ctx) })
	}
	return !rs.closed
}

func (ev *event) answer(with reply) {
	if ev.reply = with; ev.replied != nil {
		ev.replied()
	}
}

func (rs *runners) enqueue(id string, ev *event) (r *runner, drive bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.closed {
		return nil, false
	}
	if r = rs.active[id]; r == nil {
		r = rs.unpark(id)
		rs.active[id] = r
	}
	r.inbox = append(r.inbox, ev)
	if r.interrupt != nil {
		r.interrupt()
	}
	if drive = !r.driven; drive {
		r.driven = true
		rs.busy.Add(1)
	}
	return r, drive
}

func (rs *runners) unpark(id string) *runner {
	for _, parked := range [...]*simplelru.LRU[string, *runner]{rs.parked, rs.parkedLarge} {
		if r, ok := parked.Peek(id); ok {
			parked.Remove(id)
			return r
		}
	}
	return &runner{engine: rs.engine, id: id}
}

// take gives the events for the next pass. A start has a pass to itself, so
// that its refusal is no one else's.
func (rs *runners) take(r *runner) []*event {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	count := min(len(r.inbox), 1)
	for count < len(r.inbox) && r.inbox[0].start == nil && r.inbox[count].start == nil {
		count++
	}
	events := r.inbox[:count:count]
	if r.inbox = r.inbox[count:]; len(r.inbox) == 0 {
		r.inbox = nil
	}
	return events
}

// keepDriving reports whether a runner needs another pass, and else lets it go.
func (rs *runners) keepDriving(r *runner) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r.seen = r.revision()
	if len(r.inbox) > 0 || !rs.closed && r.unfinishedPass() {
		return true
	}
	r.driven = false
	if len(r.working) > 0 {
		return false
	}
	delete(rs.active, r.id)
	if r.process != nil && !r.process.Execution().Status.Final() {
		if r.parkedAt = rs.engine.clock.Now(); r.record.Large() {
			rs.parkedLarge.Add(r.id, r)
		} else {
			rs.parked.Add(r.id, r)
		}
	}
	if rs.idle != nil && len(rs.active) == 0 {
		close(rs.idle)
		rs.idle = nil
	}
	return false
}

// revisions gives the revision that each active runner last saw. One that is
// being driven has -1, since it will find out for itself.
func (rs *runners) revisions() map[string]int64 {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	seen := make(map[string]int64, len(rs.active))
	for id, r := range rs.active {
		if seen[id] = r.seen; r.driven {
			seen[id] = -1
		}
	}
	return seen
}

// evict drops the large runners that have been parked too long.
func (rs *runners) evict() {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for {
		_, oldest, ok := rs.parkedLarge.GetOldest()
		if !ok || rs.engine.clock.Since(oldest.parkedAt) < parkedLargeFor {
			return
		}
		rs.parkedLarge.RemoveOldest()
	}
}

// drain stops new outside work, and waits for what is under way to be stored.
func (rs *runners) drain(ctx context.Context) {
	rs.draining.Store(true)
	idle := make(chan struct{})
	rs.mu.Lock()
	if len(rs.active) == 0 {
		close(idle)
	} else {
		rs.idle = idle
	}
	rs.mu.Unlock()
	select {
	case <-idle:
	case <-ctx.Done():
	}
}

// close cuts off outside work, and waits for the passes under way.
func (rs *runners) close() {
	rs.mu.Lock()
	rs.closed = true
	rs.mu.Unlock()
	rs.cancel()
	rs.busy.Wait()
}
