package table

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

// startsAtOnce is enough for many starts to share each commit.
const startsAtOnce = 500

// drain starts a watch's changes until none is left.
func (t *trigger) drain(ctx context.Context, host triggers.Host, name, id string) {
	set := host.Subscriptions()
	for backlog := sources.More; backlog == sources.More; {
		w, began := find(set, name, id), host.Clock().Now()
		if w == nil {
			return
		}
		err := t.pool.Use(ctx, name, func(source *sources.Source) (err error) {
			backlog, err = source.Drain(ctx, w.Watch, func(changes []sources.Change) (_ []sources.Change, err error) {
				// They may be for a version that another server has only just saved.
				if set, err = host.Refresh(ctx); err != nil {
					return nil, err
				}
				current := find(set, name, id)
				if current == nil {
					return nil, triggers.ErrStale
				}
				return current.startAll(ctx, host, set, changes)
			})
			return err
		})
		switch {
		case errors.Is(err, triggers.ErrStale) || ctx.Err() != nil:
			return
		case err != nil:
			w.report(ctx, host, err)
			set.Pause(ctx, host.Clock(), rest)
			return
		case backlog == sources.Taken:
			set.Pause(ctx, host.Clock(), longestPoll)
		case backlog == sources.Empty:
			t.emptied.note(name, began, id)
		}
	}
}

func find(set triggers.Set, source, id string) *watch {
	watches := watchesOf(set)[source]
	if i := slices.IndexFunc(watches, func(w *watch) bool { return w.ID() == id }); i >= 0 {
		return watches[i]
	}
	return nil
}

// startAll starts the changes to one row in order, and those to different rows at
// once. It gives the ones that have been dealt with.
func (w *watch) startAll(ctx context.Context, host triggers.Host, set triggers.Set, changes []sources.Change) (done []sources.Change, _ error) {
	for _, wave := range waves(changes) {
		var starts errgroup.Group
		starts.SetLimit(startsAtOnce)
		for i := range wave {
			starts.Go(func() error { return w.start(ctx, host, set, &wave[i]) })
		}
		if err := starts.Wait(); err != nil {
			return done, err
		}
		done = append(done, wave...)
	}
	return done, nil
}

// waves puts each change in the first wave that follows the earlier changes to its row.
func waves(changes []sources.Change) (list [][]sources.Change) {
	type place struct {
		wave          int
		before, after string
	}
	latest := make(map[string]place, len(changes))
	for _, change := range changes {
		own := place{0, change.Before, change.After}
		for _, row := range []string{own.before, own.after} {
			switch earlier, seen := latest[row]; {
			case !seen || row == "":
			case earlier.before == own.before && earlier.after == own.after && own.before != own.after:
				// One row cannot make the same move twice running, so this is its like in a table with no key.
				own.wave = max(own.wave, earlier.wave)
			default:
				own.wave = max(own.wave, earlier.wave+1)
			}
		}
		latest[own.before], latest[own.after] = own, own
		if own.wave == len(list) {
			list = append(list, nil)
		}
		list[own.wave] = append(list[own.wave], change)
	}
	return list
}

// start starts the workflow once, if any of its triggers wants the change.
func (w *watch) start(ctx context.Context, host triggers.Host, set triggers.Set, change *sources.Change) error {
	chosen := w.subscriptions[0]
	firing := triggers.Firing{ID: chosen.ID(change.Token), Chain: change.Chain, Context: chosen.Config.(*Config).contextOf(change)}
	if change.Row != nil {
		firing.Input = change.Row
	}
	for _, subscription := range w.subscriptions {
		wanted, err := subscription.Config.(*Config).wants(change, firing, set.Env)
		if wanted {
			firing.Failure = nil
			return triggers.StartOrRecord(ctx, host, subscription, firing)
		}
		if err != nil {
			chosen, firing.Failure = subscription, err
		}
	}
	if firing.Failure == nil {
		return nil
	}
	return triggers.StartOrRecord(ctx, host, chosen, firing)
}
