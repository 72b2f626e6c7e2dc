// Package accounts keeps who may use a server, and what they did: users, API
// tokens, sessions and the audit log. An engine's Accounts method gives its own.
package accounts

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/store"
)

// Limits on text, in bytes.
const (
	maxNameLength   = 200
	maxEmailLength  = 254
	maxCursorLength = 200
)

// Config is what accounts need of the engine.
type Config struct {
	Store *store.Store
	Clock clockwork.Clock
	// PublicURL is where sign-in links lead, without a final slash.
	PublicURL string
	// Mask hides the secrets in a text.
	Mask func(string) string
	// Warn logs an error, if there is one, that no caller is told of.
	Warn func(ctx context.Context, message string, err error, attrs ...any)
}

// Accounts are those of one database. They are safe for concurrent use.
type Accounts struct {
	store     *store.Store
	clock     clockwork.Clock
	publicURL string
	mask      func(string) string
	warn      func(ctx context.Context, message string, err error, attrs ...any)
	hasher    *access.Hasher
	callers   callers
}

// New gives the accounts in the config's store.
func New(config Config) *Accounts {
	a := &Accounts{
		store: config.Store, clock: config.Clock, publicURL: config.PublicURL, mask: config.Mask, warn: config.Warn,
		hasher: access.NewHasher(),
	}
	a.callers.forget()
	return a
}

func (a *Accounts) now() time.Time { return store.Time(a.clock.Now()) }
