package table

import (
	"context"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

const (
	// An outbox is looked at soon after it had changes, and then ever less often.
	shortestPoll = 4 * time.Millisecond
	longestPoll  = 250 * time.Millisecond
	// settleEvery is how soon the triggers follow a change to their table.
	settleEvery = 5 * time.Second
	// rest is the pause after a failure.
	rest = time.Second
)

// Watch implements triggers.Watcher. It follows each source that has, or had, watches.
func (t *trigger) Watch(ctx context.Context, host triggers.Host) {
	var feeds triggers.Tasks
	defer feeds.Wait()
	for ctx.Err() == nil {
		set := host.Subscriptions()
		names, err := host.Cursors(ctx)
		if err != nil {
			host.Report(ctx, nil, err)
			return
		}
		for name := range watchesOf(set) {
			names[name] = triggers.Cursor{}
		}
		for name := range names {
			feeds.Go(name, func() { t.follow(ctx, host, name) })
		}
		select {
		case <-set.Changed:
		case <-ctx.Done():
		}
	}
}

// follow polls a source's outbox, until it has no watches and its triggers are gone.
func (t *trigger) follow(ctx context.Context, host triggers.Host, name string) {
	defer t.emptied.forget(name)
	var drains triggers.Tasks
	defer drains.Wait()
	clock, poll := host.Clock(), shortestPoll
	var revision int64
	var ids []string
	var settleAt time.Time
	for sound := false; ctx.Err() == nil; {
		set := host.Subscriptions()
		if began := clock.Now(); set.Revision != revision || !began.Before(settleAt) {
			revision, ids = set.Revision, nil
			for _, w := range watchesOf(set)[name] {
				ids = append(ids, w.ID())
			}
			if sound = t.settle(ctx, host, name); sound && ids == nil {
				return
			}
			// Waiting for a table's lock holds up its other users, so that is not done often.
			if settleAt = clock.Now().Add(5*clock.Since(began) + rest); sound {
				settleAt = settleAt.Add(settleEvery - rest)
			}
		}
		var pending []string
		asked := clock.Now()
		err := t.pool.Use(ctx, name, func(source *sources.Source) (err error) {
			pending, err = source.Pending(ctx, ids)
			return err
		})
		poll = min(2*poll, longestPoll)
		for _, id := range pending {
			if drains.GoIfIdle(id, func() { t.drain(ctx, host, name, id) }) {
				poll = shortestPoll
			}
		}
		if err == nil {
			t.emptied.note(name, asked, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(pending, id) })...)
		} else if poll = rest; sound {
			settleAt = time.Time{} // to find the cause, and mend or report it
		}
		set.Pause(ctx, clock, poll)
	}
}
