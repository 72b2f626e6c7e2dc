package engine

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	heartbeatEvery = time.Second
	// leaseLength is how long a server may be silent before its executions are taken from it.
	leaseLength = 5 * time.Second
	// leaseMargin is the end of a lease in which its holder begins no outside work.
	leaseMargin = time.Second
	// After an outage every server looks dead. One that has come back gives the
	// others this many heartbeats to do so too.
	beatsBeforeReaping = 4
)

// lease is a server's standing among those that share its database. While it is
// renewed the server keeps its executions, however long their steps take. On
// SQLite the lock on the file is the lease, and none of this is needed.
type lease struct {
	engine    *Engine
	renewing  singleflight.Group
	renewedAt atomic.Pointer[time.Time]
	servers   atomic.Int64
	// term counts the times that the lease has been renewed after a lapse.
	term atomic.Int64
}

func (l *lease) join(ctx context.Context) error {
	e := l.engine
	if e.store.Exclusive() {
		_, err := e.store.Reap(ctx, 0, e.clock.Now())
		return err
	}
	return l.renew(ctx)
}

func (l *lease) leave(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaseLength)
	defer cancel()
	return l.engine.store.Leave(ctx, l.engine.id, l.engine.clock.Now())
}

// held reports whether no other server can have taken this one's executions.
func (l *lease) held() bool {
	return l.engine.store.Exclusive() || l.engine.clock.Since(*l.renewedAt.Load()) < leaseLength-leaseMargin
}

// heldThrough reports whether the lease has been held without a break since its
// term was read. A renewal does not bring back what was taken before it.
func (l *lease) heldThrough(term int64) bool { return l.held() && l.term.Load() == term }

func (l *lease) ensure(ctx context.Context) error {
	if l.held() {
		return nil
	}
	return l.renew(ctx)
}

// shared reports whether other servers were there at the last heartbeat.
func (l *lease) shared() bool { return l.servers.Load() > 1 }

func (l *lease) renew(ctx context.Context) error {
	_, err, _ := l.renewing.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(ctx, 2*heartbeatEvery)
		defer cancel()
		sent := l.engine.clock.Now()
		servers, err := l.engine.store.Heartbeat(ctx, l.engine.id)
		if err == nil {
			if l.renewedAt.Load() != nil && !l.held() {
				l.term.Add(1)
			}
			l.renewedAt.Store(&sent)
			l.servers.Store(int64(servers))
		}
		return nil, err
	})
	return err
}

func (l *lease) run(ctx context.Context) {
	e := l.engine
	for beats, term := 0, l.term.Load(); !e.store.Exclusive() && sleep(ctx, e.clock, heartbeatEvery); {
		err := l.renew(ctx)
		if err != nil || !l.heldThrough(term) {
			beats, term = 0, l.term.Load()
		}
		if err == nil {
			beats++
		}
		if beats >= beatsBeforeReaping {
			err = l.reap(ctx)
		}
		e.warn(ctx, "keeping the server's lease", err)
	}
}

func (l *lease) reap(ctx context.Context) error {
	e := l.engine
	ctx, cancel := context.WithTimeout(ctx, 2*heartbeatEvery)
	defer cancel()
	now := e.clock.Now()
	released, err := e.store.Reap(ctx, leaseLength, now)
	if released > 0 {
		e.logger.InfoContext(ctx, "taking over from a server that is gone", "executions", released)
		e.timers.expect(now)
	}
	return err
}
