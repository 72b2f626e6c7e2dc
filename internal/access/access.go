// Package access says who someone is and what they may do: roles, users, tokens,
// passwords and sign-in by OIDC. It stores nothing.
package access

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

// Role says what its holder may do. Each role may do all that those below it may.
type Role string

// The roles, the highest first.
const (
	Admin    Role = "admin"     // manages users, tokens, variables, sources and plugins
	Editor   Role = "editor"    // changes workflows
	Operator Role = "operator"  // starts, controls and answers executions
	Viewer   Role = "viewer"    // reads workflows and executions
	TaskOnly Role = "task-only" // sees and decides their own tasks
)

var ascending = []Role{TaskOnly, Viewer, Operator, Editor, Admin}

// RoleNames lists the roles for a message.
const RoleNames = "admin, editor, operator, viewer or task-only"

// Valid reports whether r is one of the roles.
func (r Role) Valid() bool { return slices.Contains(ascending, r) }

// Covers reports whether r may do what needs the other role. What names no
// role needs Admin.
func (r Role) Covers(needed Role) bool {
	return r == Admin || needed.Valid() && slices.Index(ascending, r) >= slices.Index(ascending, needed)
}

// AtMost gives the lower of two roles.
func (r Role) AtMost(limit Role) Role {
	if limit.Covers(r) {
		return r
	}
	return limit
}

// User is a person who can sign in and be given tasks.
type User struct {
	ID, Name string
	// Email is in the form that FoldEmail gives.
	Email    string
	Role     Role
	Groups   []string
	Disabled bool
	// PasswordHash is empty for a user without a password.
	PasswordHash string
	CreatedAt    time.Time
}

// FoldEmail gives the form in which addresses are compared. It folds ASCII alone:
// Unicode's rules would make the Kelvin sign a k, and so one address another.
func FoldEmail(email string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSpace(email))
}

// Token is an API token, without its credential.
type Token struct {
	ID, Name string
	Role     Role
	// Workflows, unless it is empty, lists all that the token may touch.
	Workflows []string
	// User is the id of the user it acts for, and MadeBy of the one who made it.
	// Either may be empty. It never has a higher role than they have.
	User, MadeBy string
	CreatedAt    time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time
}

// Caller is who a credential stands for. It never changes once made.
type Caller struct {
	Role Role
	// User is nil for a token that acts for nobody.
	User *User
	// Token is the zero Token for a user who signed in.
	Token Token
}

// Name names the caller in the audit log.
func (c *Caller) Name() string {
	if c.User != nil {
		return c.User.Email
	}
	return c.Token.Name
}

// UserID is empty for a caller who is no user.
func (c *Caller) UserID() string {
	if c.User == nil {
		return ""
	}
	return c.User.ID
}

// Scoped reports whether the caller is kept to some workflows.
func (c *Caller) Scoped() bool { return len(c.Token.Workflows) > 0 }

// Reaches reports whether a workflow is within the caller's scope.
func (c *Caller) Reaches(workflow string) bool {
	return !c.Scoped() || slices.Contains(c.Token.Workflows, workflow)
}

// Digest is the stored form of a credential. Credentials are random, so a quick hash will do.
type Digest [sha256.Size]byte

// DigestOf hashes a credential.
func DigestOf(credential string) Digest { return sha256.Sum256([]byte(credential)) }

func (d Digest) String() string { return hex.EncodeToString(d[:]) }
