package engine

import (
	"context"
	"time"
)

// An owner that commits without pause, as in a long loop, would fence off every
// other server's commit, a cancel's too. So one that keeps losing knocks, and
// the owner gives way.
const (
	knockEvery  = 3 // conflicts
	giveWayFor  = 2 * time.Second
	giveWayPoll = 20 * time.Millisecond
)

// stamp tells a knock from a commit: only a commit changes both.
type stamp struct{ revision, updatedAt int64 }

func (r *runner) stamp() stamp {
	return stamp{r.record.Revision, r.process.Execution().UpdatedAt.UnixMicro()}
}

func (r *runner) knock(ctx context.Context, attempt int) {
	if r.foreign && attempt%knockEvery == knockEvery-1 {
		r.engine.warn(ctx, "interrupting another server", r.engine.store.Knock(ctx, r.id), "execution", r.id)
	}
}

// giveWay reports whether the state just read shows a knock, and if so waits
// for the commit that is to follow.
func (r *runner) giveWay(ctx context.Context) bool {
	e, now := r.engine, r.stamp()
	if r.record.Owner != e.id || now.revision <= r.stored.revision || now.updatedAt != r.stored.updatedAt {
		return false
	}
	r.stored = now
	for began := e.clock.Now(); e.clock.Since(began) < giveWayFor && sleep(ctx, e.clock, giveWayPoll); {
		if progress, _ := e.store.Progress(ctx, []string{r.id}); len(progress) == 0 || progress[0].Revision > now.revision {
			break
		}
	}
	return true
}
