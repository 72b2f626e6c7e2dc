package engine

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"
)

// sleep waits for a duration, and reports whether ctx outlasted it.
func sleep(ctx context.Context, clock clockwork.Clock, duration time.Duration) bool {
	sleepUnless(ctx, clock, duration, nil)
	return ctx.Err() == nil
}

// sleepUnless waits for a duration, and reports whether it was nudged first.
func sleepUnless(ctx context.Context, clock clockwork.Clock, duration time.Duration, nudged <-chan struct{}) bool {
	timer := clock.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-nudged:
		return true
	case <-timer.Chan():
	case <-ctx.Done():
	}
	return false
}

// nudge wakes whoever sleeps on a channel with room for one, now or next.
func nudge(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}
