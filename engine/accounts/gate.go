package accounts

import (
	"context"
	"crypto/subtle"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// Caller is who a credential stands for.
type Caller = access.Caller

// ErrUnknownCaller means that a credential is wrong, has run out or was revoked,
// or that its user is disabled. It does not say which.
var ErrUnknownCaller = errors.New("the credential is not one that this server knows")

const (
	// callerTrust is how long a credential is believed without asking the database,
	// and so how long another server's revocation can go unnoticed.
	callerTrust = time.Second
	maxTrusted  = 4096
	// readTimeout bounds a read that several callers share, and none can cancel.
	readTimeout = 30 * time.Second
)

// callers remembers who credentials stood for a moment ago.
type callers struct{ current atomic.Pointer[trusted] }

// trusted is replaced whole, so that a read begun before a change cannot land after it.
type trusted struct {
	known   *lru.Cache[credentialKey, sighting]
	reading singleflight.Group
}

type credentialKey struct {
	digest  access.Digest
	session bool
}

type sighting struct {
	caller *Caller
	at     time.Time
}

func (c *callers) forget() {
	known, _ := lru.New[credentialKey, sighting](maxTrusted) // fails only for a size below 1
	c.current.Store(&trusted{known: known})
}

// Gate tells who holds a credential.
type Gate struct {
	accounts *Accounts
	// first is the digest of the first admin token, which the database does not hold.
	first access.Digest
	admin *Caller
}

// Gate gives a gate that knows the stored tokens and sessions, and the given admin token.
func (a *Accounts) Gate(adminToken string) *Gate {
	return &Gate{a, access.DigestOf(adminToken), &Caller{Role: access.Admin, Token: Token{Name: "first admin token", Role: access.Admin}}}
}

// ByToken gives the caller that an API token stands for, or ErrUnknownCaller.
func (g *Gate) ByToken(ctx context.Context, token string) (*Caller, error) {
	// Comparing digests tells nothing of the real token, not even its length.
	digest := access.DigestOf(token)
	switch {
	case subtle.ConstantTimeCompare(digest[:], g.first[:]) == 1:
		return g.admin, nil
	case !strings.HasPrefix(token, secrets.TokenPrefix):
		return nil, ErrUnknownCaller
	}
	return g.recall(ctx, credentialKey{digest, false}, g.readToken)
}

// BySession gives the caller that a session stands for, or ErrUnknownCaller.
func (g *Gate) BySession(ctx context.Context, session string) (*Caller, error) {
	return g.recall(ctx, credentialKey{access.DigestOf(session), true}, g.readSession)
}

func (g *Gate) recall(ctx context.Context, key credentialKey, read func(context.Context, string) (*Caller, error)) (*Caller, error) {
	clock, cache := g.accounts.clock, g.accounts.callers.current.Load()
	if seen, ok := cache.known.Get(key); ok && clock.Since(seen.at) < callerTrust {
		return seen.caller, nil
	}
	flight := key.digest.String()
	if key.session {
		flight += " session"
	}
	caller, err, _ := cache.reading.Do(flight, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		at := clock.Now()
		caller, err := read(ctx, key.digest.String())
		if errors.Is(err, store.ErrNotFound) {
			err = ErrUnknownCaller
		} else if err == nil {
			cache.known.Add(key, sighting{caller, at})
		}
		return caller, err
	})
	return caller.(*Caller), err
}

func (g *Gate) readSession(ctx context.Context, digest string) (*Caller, error) {
	session, err := g.accounts.store.Session(ctx, digest, g.accounts.now())
	switch {
	case err != nil:
		return nil, err
	case session.TokenDigest == g.first.String():
		return g.admin, nil
	case session.TokenDigest != "":
		return g.readToken(ctx, session.TokenDigest)
	}
	return g.accounts.asUser(ctx, session.UserID)
}

func (g *Gate) readToken(ctx context.Context, digest string) (*Caller, error) {
	token, err := g.accounts.store.Token(ctx, digest)
	if err != nil {
		return nil, err
	}
	if !token.ExpiresAt.IsZero() && !g.accounts.now().Before(token.ExpiresAt) {
		return nil, ErrUnknownCaller
	}
	caller := &Caller{Role: token.Role, Token: token}
	for _, id := range []string{token.MadeBy, token.User} {
		if id == "" {
			continue
		}
		behind, err := g.accounts.asUser(ctx, id)
		if err != nil {
			return nil, err
		}
		if caller.Role = caller.Role.AtMost(behind.Role); id == token.User {
			caller.User = behind.User
		}
	}
	return caller, nil
}

// asUser gives the caller that a user is, or store.ErrNotFound if they are gone or disabled.
func (a *Accounts) asUser(ctx context.Context, name string) (*Caller, error) {
	user, err := a.User(ctx, name)
	if err != nil {
		return nil, err
	}
	if user.Disabled {
		return nil, refusal.NotFound("user %.200q is disabled", name)
	}
	return &Caller{Role: user.Role, User: &user}, nil
}
