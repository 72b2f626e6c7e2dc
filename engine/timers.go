package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// timerPoll bounds how late a timer is that another server set and then left.
	timerPoll = 500 * time.Millisecond
	// timerLease is how long a due execution is kept from other servers, and so
	// how soon it comes back if its pass is not committed.
	timerLease = 5 * time.Second
	timerBatch = 256
	// maxWakes bounds the executions that are being woken ahead of their timers.
	maxWakes = 10_000
)

// timers wakes the executions whose time has come. The timers themselves are
// rows; all that is held here is when to look next.
type timers struct {
	engine *Engine
	sooner chan struct{}
	wakes  *semaphore.Weighted
	// fromLatest is the loop's own. In a backlog every other batch is of the timers
	// that came due last, so that one workflow's flood does not hold up the rest.
	fromLatest bool

	mu sync.Mutex
	// next is the earliest timer known of since the loop last began to look.
	next time.Time
}

func newTimers(e *Engine) *timers {
	return &timers{engine: e, sooner: make(chan struct{}, 1), wakes: semaphore.NewWeighted(maxWakes)}
}

// expect tells the loop of a timer that has been stored.
func (t *timers) expect(at time.Time) {
	if at.IsZero() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if at.Before(t.next) {
		t.next = at
		nudge(t.sooner)
	}
}

func (t *timers) run(ctx context.Context) {
	e := t.engine
	var passes sync.WaitGroup
	defer passes.Wait()
	room := semaphore.NewWeighted(2 * timerBatch)
	for ctx.Err() == nil && !e.runners.draining.Load() {
		t.mu.Lock()
		t.next = e.clock.Now().Add(timerPoll)
		t.mu.Unlock()
		next, err := e.store.NextDue(ctx, e.id)
		if now := e.clock.Now(); !next.IsZero() && !next.After(now) {
			e.metrics.TimersTaken(now.Sub(next))
			var taken int
			if taken, err = t.fire(ctx, room, &passes); taken > 0 {
				continue
			}
			next = now.Add(10 * time.Millisecond) // another server is taking them
		}
		if e.warn(ctx, "looking for timers", err); err == nil {
			t.expect(next)
		}
		for t.sleep(ctx) {
		}
	}
}

func (t *timers) fire(ctx context.Context, room *semaphore.Weighted, passes *sync.WaitGroup) (int, error) {
	e := t.engine
	if err := room.Acquire(ctx, timerBatch); err != nil {
		return 0, err
	}
	now, due := e.clock.Now(), e.store.Due
	if t.fromLatest {
		due = e.store.LatestDue
	}
	ids, err := due(ctx, e.id, now, now.Add(timerLease), timerBatch)
	t.fromLatest = !t.fromLatest && len(ids) == timerBatch
	room.Release(int64(timerBatch - len(ids)))
	for _, id := range ids {
		ev := &event{wake: true}
		ev.replied = func() {
			room.Release(1)
			if !errors.Is(ev.reply.err, ErrUnavailable) {
				e.warn(ctx, "waking an execution", ev.reply.err, "execution", id)
			}
		}
		passes.Go(func() { e.runners.post(id, ev) })
	}
	return len(ids), err
}

// sleep waits for the earliest timer known of, and reports whether it was
// interrupted by an earlier one.
func (t *timers) sleep(ctx context.Context) bool {
	t.mu.Lock()
	next := t.next
	t.mu.Unlock()
	return sleepUnless(ctx, t.engine.clock, t.engine.clock.Until(next), t.sooner)
}

// wake makes a pass over an execution that is about to be due anyway, if there is room.
func (t *timers) wake(id string) {
	if runners := t.engine.runners; t.wakes.TryAcquire(1) {
		runners.spawn(func(context.Context) { runners.post(id, &event{replied: func() { t.wakes.Release(1) }}) })
	}
}
