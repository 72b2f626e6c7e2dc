package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

// watcherRest is the pause before a trigger that has stopped is started again.
const watcherRest = time.Second

// triggerHost is the engine as one type of trigger sees it.
type triggerHost struct {
	engine  *Engine
	trigger string
}

// watch keeps a background trigger running until ctx is done.
func (h triggerHost) watch(ctx context.Context, watcher triggers.Watcher) {
	for again := true; again; again = sleep(ctx, h.engine.clock, watcherRest) {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					h.engine.logger.ErrorContext(ctx, "a trigger panicked", "trigger", h.trigger, "stack", string(debug.Stack()))
				}
			}()
			watcher.Watch(ctx, h)
		}()
	}
}

func (h triggerHost) Clock() clockwork.Clock { return h.engine.clock }

func (h triggerHost) Subscriptions() triggers.Set {
	view := h.engine.catalog.view()
	return triggers.Set{Subscriptions: view.subscriptions.byType()[h.trigger], Env: view.env, Revision: view.revision, Changed: view.replaced}
}

func (h triggerHost) Refresh(ctx context.Context) (triggers.Set, error) {
	err := h.engine.catalog.refresh(ctx)
	return h.Subscriptions(), err
}

func (h triggerHost) Start(ctx context.Context, subscription *triggers.Subscription, firing triggers.Firing) error {
	_, err := h.engine.fire(ctx, subscription, firing, &start{detached: true, failure: firing.Failure})
	if errors.Is(err, ErrConflict) {
		return invalid("id", "%v", err)
	}
	return err
}

// fire starts a subscription's workflow, unless the subscription has ended. The
// store takes the start only from a current catalog, so no server is late to that.
func (e *Engine) fire(ctx context.Context, subscription *triggers.Subscription, firing triggers.Firing, s *start) (Started, error) {
	if s.allowed == nil {
		s.allowed = func(view *catalogView) bool { return view.subscriptions.stillHas(subscription) }
	}
	return e.startAs(ctx, s, StartRequest{
		Workflow: subscription.Workflow, Trigger: subscription.Type,
		ID: firing.ID, Input: firing.Input, Context: firing.Context, Chain: firing.Chain,
	})
}

func (h triggerHost) Cursors(ctx context.Context, keys ...string) (map[string]triggers.Cursor, error) {
	stored, err := h.engine.store.Cursors(ctx, h.trigger, keys...)
	cursors := make(map[string]triggers.Cursor, max(len(stored), len(keys)))
	for _, key := range keys {
		cursors[key] = triggers.Cursor{Key: key}
	}
	for _, cursor := range stored {
		cursors[cursor.Key] = triggers.Cursor(cursor)
	}
	return cursors, err
}

func (h triggerHost) SaveCursors(ctx context.Context, set triggers.Set, cursors ...*triggers.Cursor) error {
	if len(cursors) == 0 {
		return nil
	}
	stored := make([]store.Cursor, len(cursors))
	for i, cursor := range cursors {
		stored[i] = store.Cursor(*cursor)
	}
	switch err := h.engine.store.SaveCursors(ctx, h.trigger, set.Revision, stored); {
	case errors.Is(err, store.ErrConflict):
		return cmp.Or(h.engine.catalog.refresh(ctx), triggers.ErrStale)
	case err != nil:
		return err
	}
	for _, cursor := range cursors {
		if cursor.Revision++; len(cursor.Value) == 0 {
			cursor.Revision = 0
		}
	}
	return nil
}

func (h triggerHost) Report(ctx context.Context, subscription *triggers.Subscription, trouble error) {
	e := h.engine
	switch {
	case errors.Is(trouble, ErrClosed):
	case subscription == nil:
		e.warn(ctx, "a trigger is in trouble", trouble, "trigger", h.trigger)
	case trouble == nil:
		e.troubles.Delete(subscription.Key)
	default:
		if earlier, _ := e.troubles.Swap(subscription.Key, trouble.Error()); earlier != trouble.Error() {
			e.warn(ctx, "a trigger cannot fire", trouble, "trigger", h.trigger, "workflow", subscription.Workflow)
		}
	}
}
