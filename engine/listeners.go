package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/store"
)

// listeners wakes those who wait for notices when their lane may have moved on.
type listeners struct {
	mu    sync.Mutex
	lanes map[store.Lane]*audience
}

type audience struct {
	members map[chan struct{}]struct{}
	// tick is the lane's when the database was last asked.
	tick int64
}

func (l *listeners) join(lane store.Lane) (woken <-chan struct{}, leave func()) {
	member := make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lanes == nil {
		l.lanes = map[store.Lane]*audience{}
	}
	if l.lanes[lane] == nil {
		l.lanes[lane] = &audience{members: map[chan struct{}]struct{}{}}
	}
	members := l.lanes[lane].members
	members[member] = struct{}{}
	return member, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if delete(members, member); len(members) == 0 {
			delete(l.lanes, lane)
		}
	}
}

func (l *listeners) wake(lane store.Lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.lanes[lane]; a != nil {
		a.wake()
	}
}

func (l *listeners) wakeAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, a := range l.lanes {
		a.wake()
	}
}

func (a *audience) wake() {
	for member := range a.members {
		nudge(member)
	}
}

// follow finds other servers' notices, with one query however many are waiting.
func (l *listeners) follow(ctx context.Context, s *store.Store) error {
	l.mu.Lock()
	lanes := slices.Collect(maps.Keys(l.lanes))
	l.mu.Unlock()
	ticks, err := s.Ticks(ctx, lanes)
	l.mu.Lock()
	defer l.mu.Unlock()
	for lane, tick := range ticks {
		if a := l.lanes[lane]; a != nil && a.tick != tick {
			a.tick = tick
			a.wake()
		}
	}
	return err
}
