package accounts

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// Token is an API token, without its credential.
type Token = access.Token

const maxScope = 1000

// TokenRequest asks for a token.
type TokenRequest struct {
	Name string
	Role Role
	// Workflows, unless it is nil, lists all that the token may touch. They need not exist yet.
	Workflows []string
	// User is the id or email address of a user for it to act for.
	User string
	// ExpiresIn is zero for a token that lasts until it is revoked.
	ExpiresIn time.Duration
}

// CreateToken makes a token on a caller's behalf, and gives its credential, which is not kept.
func (a *Accounts) CreateToken(ctx context.Context, maker *Caller, request TokenRequest) (_ Token, credential string, _ error) {
	if problems := request.check(maker); len(problems) > 0 {
		return Token{}, "", problems
	}
	token := Token{
		ID: uuid.Must(uuid.NewV7()).String(), Name: request.Name, Role: request.Role, Workflows: request.Workflows,
		MadeBy: cmp.Or(maker.Token.MadeBy, maker.UserID()), CreatedAt: a.now(),
	}
	if request.ExpiresIn > 0 {
		token.ExpiresAt = token.CreatedAt.Add(request.ExpiresIn)
	}
	if request.User != "" {
		user, err := a.User(ctx, request.User)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return Token{}, "", refusal.Invalid("user", "%v", err)
		case err != nil:
			return Token{}, "", err
		case !user.Role.Covers(token.Role):
			return Token{}, "", refusal.Invalid("role", "is higher than the user's, which is %s", user.Role)
		}
		token.User = user.ID
	}
	credential = secrets.NewToken()
	return token, credential, a.store.CreateToken(ctx, token, access.DigestOf(credential).String())
}

func (r TokenRequest) check(maker *Caller) nodes.Problems {
	problems := append(refusal.CheckText("name", r.Name, maxNameLength), checkRole(r.Role)...)
	if strings.TrimSpace(r.Name) == "" {
		problems = append(problems, refusal.Invalid("name", "a token needs a name that says what it is for")...)
	}
	switch {
	case r.Role.Valid() && !maker.Role.Covers(r.Role):
		problems = append(problems, refusal.Invalid("role", "is higher than your own")...)
	case r.Workflows == nil:
	case len(r.Workflows) == 0 || len(r.Workflows) > maxScope:
		return append(problems, refusal.Invalid("workflows", "name from 1 to %d workflows, or leave this out for a token that reaches all", maxScope)...)
	case r.Role == access.Admin || r.Role == access.TaskOnly:
		problems = append(problems, refusal.Invalid("role", "a token that is kept to some workflows is an editor, operator or viewer")...)
	case r.User != "":
		problems = append(problems, refusal.Invalid("user", "a user's tasks may be in any workflow, so a token has either user or workflows")...)
	}
	for i, key := range r.Workflows {
		if key == "" || strings.Contains(key, " ") || refusal.CheckText("", key, nodes.MaxKeyLength) != nil {
			return append(problems, refusal.Invalid(nodes.Path("workflows").Index(i), "is not a workflow's key")...)
		}
	}
	return problems
}

// Tokens lists up to limit tokens, the oldest first, after the one with the given id.
func (a *Accounts) Tokens(ctx context.Context, after string, limit int) ([]Token, error) {
	if problems := refusal.CheckText("cursor", after, maxCursorLength); problems != nil {
		return nil, problems
	}
	return a.store.Tokens(ctx, after, limit)
}

// RevokeToken ends a token and its sessions: here at once, and on other servers within a second.
func (a *Accounts) RevokeToken(ctx context.Context, id string) (Token, error) {
	unknown := refusal.NotFound("there is no token with this id")
	if uuid.Validate(id) != nil {
		return Token{}, unknown
	}
	defer a.callers.forget()
	token, err := a.store.DeleteToken(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		err = unknown
	}
	return token, err
}
