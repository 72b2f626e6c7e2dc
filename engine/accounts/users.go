package accounts

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// User is a person who can sign in and be given tasks.
type User = access.User

// Role is admin, editor, operator, viewer or task-only.
type Role = access.Role

const maxGroups = 100

var (
	userID    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	groupName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)
)

// UserChange is a change to a user. Its nil fields change nothing.
type UserChange struct {
	Name, Email *string
	Role        *Role
	Groups      *[]string
	Disabled    *bool
	// Password signs the user out everywhere. An empty one removes the password.
	Password *string
}

// CreateUser adds a user, who needs an email address and a role. An empty id is made up.
func (a *Accounts) CreateUser(ctx context.Context, id string, fields UserChange) (User, error) {
	fields.Email, fields.Role = cmp.Or(fields.Email, new("")), cmp.Or(fields.Role, new(Role))
	problems := fields.check()
	if id != "" && !userID.MatchString(id) {
		problems = append(problems, refusal.Invalid("id", "an id is up to 64 letters, digits, dashes and underscores")...)
	}
	if len(problems) > 0 {
		return User{}, problems
	}
	apply, err := a.prepareChange(ctx, fields)
	if err != nil {
		return User{}, err
	}
	user := User{ID: cmp.Or(id, uuid.NewString()), CreatedAt: a.now()}
	apply(&user)
	return user, userError(user.Email, a.store.CreateUser(ctx, user))
}

// UpdateUser changes the user with an id or email address. The last admin stays one.
func (a *Accounts) UpdateUser(ctx context.Context, name string, change UserChange) (User, error) {
	if err := cmp.Or(checkUserName(name), change.check().Err()); err != nil {
		return User{}, err
	}
	apply, err := a.prepareChange(ctx, change)
	if err != nil {
		return User{}, err
	}
	defer a.callers.forget()
	user, err := a.store.UpdateUser(ctx, name, apply)
	if err == nil && change.Password != nil {
		a.warn(ctx, "unblocking a user", a.store.ForgiveAttempts(ctx, accountDigest(user.Email), math.MaxInt32))
	}
	return user, userError(name, err)
}

// DeleteUser removes the user with an id or email address, unless that is the last admin.
func (a *Accounts) DeleteUser(ctx context.Context, name string) error {
	if err := checkUserName(name); err != nil {
		return err
	}
	defer a.callers.forget()
	return userError(name, a.store.DeleteUser(ctx, name))
}

// User reads the user with an id or email address.
func (a *Accounts) User(ctx context.Context, name string) (User, error) {
	if err := checkUserName(name); err != nil {
		return User{}, err
	}
	user, err := a.store.User(ctx, name)
	return user, userError(name, err)
}

// Users lists up to limit users by email address, after the given one.
func (a *Accounts) Users(ctx context.Context, after string, limit int) ([]User, error) {
	if problems := refusal.CheckText("cursor", after, maxEmailLength); problems != nil {
		return nil, problems
	}
	return a.store.Users(ctx, after, limit)
}

func checkUserName(name string) error {
	if refusal.CheckText("", name, maxEmailLength) != nil {
		return userError(name, store.ErrNotFound)
	}
	return nil
}

func userError(name string, err error) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return refusal.NotFound("there is no user %.200q", name)
	case errors.Is(err, store.ErrUserExists), errors.Is(err, store.ErrLastAdmin):
		return refusal.Conflict("%v", err)
	}
	return err
}

func (c UserChange) check() (problems nodes.Problems) {
	if c.Name != nil {
		problems = refusal.CheckText("name", *c.Name, maxNameLength)
	}
	if c.Email != nil {
		email := access.FoldEmail(*c.Email)
		if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || refusal.CheckText("", email, maxEmailLength) != nil {
			problems = append(problems, refusal.Invalid("email", "must be an email address and nothing else, such as name@example.com")...)
		}
	}
	if c.Role != nil {
		problems = append(problems, checkRole(*c.Role)...)
	}
	if c.Groups != nil && (len(*c.Groups) > maxGroups || slices.ContainsFunc(*c.Groups, func(g string) bool { return !groupName.MatchString(g) })) {
		problems = append(problems, refusal.Invalid("groups", "a user has up to %d groups, each named with up to 64 small letters, digits and dashes", maxGroups)...)
	}
	if c.Password != nil && *c.Password != "" {
		if err := access.CheckPassword(*c.Password); err != nil {
			problems = append(problems, refusal.Invalid("password", "%v", err)...)
		}
	}
	return problems
}

func checkRole(role Role) nodes.Problems {
	if role.Valid() {
		return nil
	}
	return refusal.Invalid("role", "must be %s", access.RoleNames)
}

// prepareChange hashes the password, which is too slow to do inside a transaction.
func (a *Accounts) prepareChange(ctx context.Context, c UserChange) (apply func(*User), err error) {
	var hash string
	if c.Password != nil && *c.Password != "" {
		if hash, err = a.hasher.Hash(ctx, *c.Password); err != nil {
			return nil, hashingError(err)
		}
	}
	return func(user *User) {
		user.Email = access.FoldEmail(*cmp.Or(c.Email, &user.Email))
		user.Name = cmp.Or(strings.TrimSpace(*cmp.Or(c.Name, &user.Name)), user.Email)
		user.Role, user.Disabled = *cmp.Or(c.Role, &user.Role), *cmp.Or(c.Disabled, &user.Disabled)
		user.Groups = slices.Compact(slices.Sorted(slices.Values(*cmp.Or(c.Groups, &user.Groups))))
		if c.Password != nil {
			user.PasswordHash = hash
		}
	}, nil
}
