package triggers

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
)

// ErrStale means that nothing was done, because the workflows or a cursor have
// changed since they were read. Read them again.
var ErrStale = errors.New("the trigger has changed since it was read")

// Host is the engine as one type of trigger sees it. It is safe for concurrent use.
type Host interface {
	Clock() clockwork.Clock
	// Subscriptions gives the set as this server knows it, at no cost. It may be a
	// second behind the other servers; Start and SaveCursors notice that.
	Subscriptions() Set
	// Refresh gives the set as it is stored. Use it before undoing anything outside
	// Trellis for a workflow that seems to be gone.
	Refresh(ctx context.Context) (Set, error)
	// Start stores an execution of the subscription's workflow and does not wait for
	// it. It gives ErrStale if the subscription has ended or is disabled, and a
	// nodes.Problems if this firing can never start; anything else is worth another try.
	Start(ctx context.Context, subscription *Subscription, firing Firing) error
	// Cursors reads the cursors with the given keys, or with none all that the type
	// has. A key that is not stored gives a cursor with no value.
	Cursors(ctx context.Context, keys ...string) (map[string]Cursor, error)
	// SaveCursors stores all of the cursors or none, and moves their revisions on.
	// One with no value is removed. It gives ErrStale unless the set and each
	// cursor are still as they were read.
	SaveCursors(ctx context.Context, set Set, cursors ...*Cursor) error
	// Report logs what keeps a subscription from firing, and shows it with the workflow
	// on this server until nil is reported. With a nil subscription it only logs.
	Report(ctx context.Context, subscription *Subscription, trouble error)
}

// Set is every use of one type of trigger, at one moment. It must not be changed.
type Set struct {
	// Subscriptions is sorted by workflow, and includes those that are not active.
	Subscriptions []*Subscription
	// Env holds the stored variables, for the config's templates and expressions.
	Env map[string]any
	// Revision is that of the catalog, which any change to a workflow or to env moves on.
	Revision int64
	// Changed is closed once there is a newer set.
	Changed <-chan struct{}
}

// Pause waits for a time, or until there is a newer set or ctx is done.
func (s Set) Pause(ctx context.Context, clock clockwork.Clock, length time.Duration) {
	timer := clock.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.Chan():
	case <-s.Changed:
	case <-ctx.Done():
	}
}

// Subscription is one trigger in the current version of one workflow.
type Subscription struct {
	// Key names it for as long as the workflow has a trigger of this type and config.
	Key      string
	Type     string
	Workflow string
	Sync     bool
	Enabled  bool
	// Since is when it was added, or its workflow last enabled. Saving the workflow
	// again with the same trigger leaves it as it is.
	Since time.Time
	// Config is what the trigger's Prepare gave, or nil if that now fails with Err.
	Config any
	Err    error
}

// Active reports whether the subscription is to fire.
func (s *Subscription) Active() bool { return s.Enabled && s.Err == nil }

// Cursor is a little that a trigger keeps between restarts and shares between
// servers. It is stored as it is, so it must hold no secret.
type Cursor struct {
	// Key is the trigger's to choose; a Subscription's will do.
	Key   string
	Value []byte
	// Revision is 0 for a cursor that is not stored.
	Revision int64
}
