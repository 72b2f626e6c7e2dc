package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/secrets"
)

// SessionLength is how long a sign-in lasts.
const SessionLength = 7 * 24 * time.Hour

// LinkLife is how long a sign-in link can be used.
const LinkLife = time.Hour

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
	e, account, origin := g.engine, accountDigest(email), access.DigestOf("source "+source).String()
	// An attempt is counted before it is made, so that many at once gain nothing.
	if source != "" {
		if err := e.countAttempt(ctx, origin, attemptsPerSource); err != nil {
			return nil, err
		}
	}
	if err := e.countAttempt(ctx, account, attemptsPerAccount); err != nil {
		return nil, err
	}
	var stored string
	caller, err := e.asUser(ctx, email)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	} else if err == nil && accountDigest(caller.User.Email) == account { // an id would have a count of its own
		stored = caller.User.PasswordHash
	}
	if matches, err := e.hasher.Matches(ctx, stored, password); err != nil {
		return nil, hashingError(err)
	} else if !matches {
		return nil, ErrUnknownCaller
	}
	return caller, errors.Join(e.store.ForgiveAttempts(ctx, account, math.MaxInt32), e.store.ForgiveAttempts(ctx, origin, 1))
}

func (e *Engine) countAttempt(ctx context.Context, digest string, limit int) error {
	attempts, until, err := e.store.CountAttempt(ctx, digest, e.now(), attemptWindow)
	if err == nil && attempts > limit {
		return &BlockedError{max(e.clock.Until(until), time.Second)}
	}
	return err
}

// ByIdentity gives the user whom an identity provider vouches for, or
// ErrUnknownCaller. Someone who is no user becomes one if a role is given.
func (g *Gate) ByIdentity(ctx context.Context, identity access.Identity, role Role) (*Caller, error) {
	fields := UserChange{Email: &identity.Email}
	if fields.check() != nil {
		return nil, ErrUnknownCaller
	}
	if role != "" {
		if fields.Role = &role; checkText("", identity.Name, maxNameLength) == nil {
			fields.Name = &identity.Name
		}
		if _, err := g.engine.CreateUser(ctx, "", fields); err != nil && !errors.Is(err, ErrConflict) {
			return nil, err
		}
	}
	caller, err := g.engine.asUser(ctx, identity.Email)
	if errors.Is(err, ErrNotFound) {
		err = ErrUnknownCaller
	}
	return caller, err
}

// OpenSession gives the credential of a new session for a user.
func (g *Gate) OpenSession(ctx context.Context, user User) (string, error) {
	session, now := secrets.NewToken(), g.engine.now()
	err := g.engine.store.CreateUserSession(ctx, access.DigestOf(session).String(), user, now, now.Add(SessionLength))
	if errors.Is(err, ErrNotFound) {
		err = ErrUnknownCaller
	}
	return session, err
}

// OpenTokenSession gives the credential of a new session that stands for a token,
// for as long as the token is good. It also takes the code of a sign-in link, once.
func (g *Gate) OpenTokenSession(ctx context.Context, token string) (caller *Caller, session string, err error) {
	digest := access.DigestOf(token)
	if caller, err = g.ByToken(ctx, token); errors.Is(err, ErrUnknownCaller) {
		caller, digest, err = g.admin, g.first, g.spendLink(ctx, token)
	}
	if err != nil {
		return nil, "", err
	}
	session, now := secrets.NewToken(), g.engine.now()
	return caller, session, g.engine.store.CreateTokenSession(ctx, access.DigestOf(session).String(), digest.String(), now, now.Add(SessionLength))
}

// SignInLink gives a URL that signs one browser in as the first admin token, within
// [LinkLife]. Unlike the token, it can be written to a log.
func (g *Gate) SignInLink(ctx context.Context) (string, error) {
	code, now := secrets.NewToken(), g.engine.now()
	// In the fragment, which no proxy or mail scanner sends on.
	return g.engine.publicURL + "/#token=" + code, g.engine.store.CreateTokenSession(ctx, linkDigest(code), g.first.String(), now, now.Add(LinkLife))
}

// linkDigest is the digest of no text, so that no cookie can stand for a link's row.
func linkDigest(code string) string { return "link " + access.DigestOf(code).String() }

func (g *Gate) spendLink(ctx context.Context, code string) error {
	// Looking first keeps strangers from making the server write.
	link, err := g.engine.store.Session(ctx, linkDigest(code), g.engine.now())
	spent := false
	if err == nil && link.TokenDigest == g.first.String() {
		spent, err = g.engine.store.DeleteSession(ctx, linkDigest(code))
	}
	if !spent && (err == nil || errors.Is(err, ErrNotFound)) {
		return ErrUnknownCaller
	}
	return err
}

// CloseSession ends a session.
func (g *Gate) CloseSession(ctx context.Context, session string) error {
	defer g.engine.callers.forget()
	_, err := g.engine.store.DeleteSession(ctx, access.DigestOf(session).String())
	return err
}

// PublicURL is where the HTTP API is reached, without a final slash.
func (e *Engine) PublicURL() string { return e.publicURL }
