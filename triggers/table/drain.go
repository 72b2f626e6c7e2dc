package table

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

const (
	batchSize = 2000
	// startsAtOnce is enough for many starts to share each commit.
	startsAtOnce = 500
)

// drain starts a watch's changes until none is left.
func (t *trigger) drain(ctx context.Context, host triggers.Host, name, id string) {
	set := host.Subscriptions()
	for more := true; more; {
		w := find(set, name, id)
		if w == nil {
			return
		}
		err := t.pool.Use(ctx, name, func(source *sources.Source) error {
			changes, err := source.Changes(ctx, w.Watch, batchSize)
			if more = len(changes) == batchSize; err != nil || len(changes) == 0 {
				return err
			}
			// They may be for a version that another server has only just saved.
			if set, err = host.Refresh(ctx); err != nil {
				return err
			}
			current := find(set, name, id)
			if current == nil {
				return triggers.ErrStale
			}
			done, err := current.startAll(ctx, host, set, changes)
			return errors.Join(err, source.Acknowledge(ctx, done))
		})
		if err != nil {
			if !errors.Is(err, triggers.ErrStale) && ctx.Err() == nil {
				w.report(ctx, host, err)
				set.Pause(ctx, host.Clock(), rest)
			}
			return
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
	var rows [][]int
	byKey := make(map[string]int, len(changes))
	for i, change := range changes {
		if row, seen := byKey[change.Key]; seen && change.Key != "" {
			rows[row] = append(rows[row], i)
		} else {
			byKey[change.Key], rows = len(rows), append(rows, []int{i})
		}
	}
	var starts errgroup.Group
	starts.SetLimit(startsAtOnce)
	started := make([]bool, len(changes))
	for _, row := range rows {
		starts.Go(func() error {
			for _, i := range row {
				if err := w.start(ctx, host, set, &changes[i]); err != nil {
					return err
				}
				started[i] = true
			}
			return nil
		})
	}
	err := starts.Wait()
	for i, change := range changes {
		if started[i] {
			done = append(done, change)
		}
	}
	return done, err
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
