package accounts

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/store"
)

// The wrong passwords that are borne within a window, across all servers.
const (
	attemptWindow      = 15 * time.Minute
	attemptsPerAccount = 10
	attemptsPerSource  = 100
)

// BlockedError refuses a password unchecked, after too many wrong ones.
type BlockedError struct{ RetryAfter time.Duration }

func (e *BlockedError) Error() string {
	return fmt.Sprintf("too many wrong passwords; try again in %.0f min", math.Ceil(e.RetryAfter.Minutes()))
}

func accountDigest(email string) string {
	return access.DigestOf("account " + access.FoldEmail(email)).String()
}

// ByPassword gives the user who has this email address and password, or
// ErrUnknownCaller. Neither its errors nor its time tell whether there is such a
// user. Attempts are also limited by their source, unless that is empty.
func (g *Gate) ByPassword(ctx context.Context, email, password, source string) (*Caller, error) {
	a, account, origin := g.accounts, accountDigest(email), access.DigestOf("source "+source).String()
	// An attempt is counted before it is made, so that many at once gain nothing.
	if source != "" {
		if err := a.countAttempt(ctx, origin, attemptsPerSource); err != nil {
			return nil, err
		}
	}
	if err := a.countAttempt(ctx, account, attemptsPerAccount); err != nil {
		return nil, err
	}
	var stored string
	caller, err := a.asUser(ctx, email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	} else if err == nil && accountDigest(caller.User.Email) == account { // an id would have a count of its own
		stored = caller.User.PasswordHash
	}
	if matches, err := a.hasher.Matches(ctx, stored, password); err != nil {
		return nil, hashingError(err)
	} else if !matches {
		return nil, ErrUnknownCaller
	}
	return caller, errors.Join(a.store.ForgiveAttempts(ctx, account, math.MaxInt32), a.store.ForgiveAttempts(ctx, origin, 1))
}

func (a *Accounts) countAttempt(ctx context.Context, digest string, limit int) error {
	attempts, until, err := a.store.CountAttempt(ctx, digest, a.now(), attemptWindow)
	if err == nil && attempts > limit {
		return &BlockedError{max(a.clock.Until(until), time.Second)}
	}
	return err
}

func hashingError(err error) error {
	if errors.Is(err, access.ErrBusy) {
		return refusal.ErrOverloaded
	}
	return err
}
