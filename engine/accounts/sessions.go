package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// SessionLength is how long a sign-in lasts.
const SessionLength = 7 * 24 * time.Hour

// LinkLife is how long a sign-in link can be used.
const LinkLife = time.Hour

// ByIdentity gives the user whom an identity provider vouches for, or
// ErrUnknownCaller. Someone who is no user becomes one if a role is given.
func (g *Gate) ByIdentity(ctx context.Context, identity access.Identity, role Role) (*Caller, error) {
	fields := UserChange{Email: &identity.Email}
	if fields.check() != nil {
		return nil, ErrUnknownCaller
	}
	if role != "" {
		if fields.Role = &role; refusal.CheckText("", identity.Name, maxNameLength) == nil {
			fields.Name = &identity.Name
		}
		if _, err := g.accounts.CreateUser(ctx, "", fields); err != nil && !errors.Is(err, refusal.ErrConflict) {
			return nil, err
		}
	}
	caller, err := g.accounts.asUser(ctx, identity.Email)
	if errors.Is(err, store.ErrNotFound) {
		err = ErrUnknownCaller
	}
	return caller, err
}

// OpenSession gives the credential of a new session for a user.
func (g *Gate) OpenSession(ctx context.Context, user User) (string, error) {
	session, now := secrets.NewToken(), g.accounts.now()
	err := g.accounts.store.CreateUserSession(ctx, access.DigestOf(session).String(), user, now, now.Add(SessionLength))
	if errors.Is(err, store.ErrNotFound) {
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
	session, now := secrets.NewToken(), g.accounts.now()
	return caller, session, g.accounts.store.CreateTokenSession(ctx, access.DigestOf(session).String(), digest.String(), now, now.Add(SessionLength))
}

// SignInLink gives a URL that signs one browser in as the first admin token, within
// [LinkLife]. Unlike the token, it can be written to a log.
func (g *Gate) SignInLink(ctx context.Context) (string, error) {
	code, now := secrets.NewToken(), g.accounts.now()
	// In the fragment, which no proxy or mail scanner sends on.
	return g.accounts.publicURL + "/#token=" + code, g.accounts.store.CreateTokenSession(ctx, linkDigest(code), g.first.String(), now, now.Add(LinkLife))
}

// linkDigest is the digest of no text, so that no cookie can stand for a link's row.
func linkDigest(code string) string { return "link " + access.DigestOf(code).String() }

func (g *Gate) spendLink(ctx context.Context, code string) error {
	// Looking first keeps strangers from making the server write.
	link, err := g.accounts.store.Session(ctx, linkDigest(code), g.accounts.now())
	spent := false
	if err == nil && link.TokenDigest == g.first.String() {
		spent, err = g.accounts.store.DeleteSession(ctx, linkDigest(code))
	}
	if !spent && (err == nil || errors.Is(err, store.ErrNotFound)) {
		return ErrUnknownCaller
	}
	return err
}

// CloseSession ends a session.
func (g *Gate) CloseSession(ctx context.Context, session string) error {
	defer g.accounts.callers.forget()
	_, err := g.accounts.store.DeleteSession(ctx, access.DigestOf(session).String())
	return err
}
