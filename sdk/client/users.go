package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// User is a person who can sign in and be given tasks.
type User struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Email       string    `json:"email"`
	Role        string    `json:"role" enum:"admin,editor,operator,viewer,task-only"`
	Groups      []string  `json:"groups" doc:"A node that names group:NAME gives a task to each member."`
	Disabled    bool      `json:"disabled"`
	HasPassword bool      `json:"hasPassword"`
	CreatedAt   time.Time `json:"createdAt"`
}

// Person is as much of a user as other users are shown.
type Person struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
}

// CreateUserRequest is the body that adds a user.
type CreateUserRequest struct {
	ID       string   `json:"id,omitzero" doc:"Made up by the server if it is left out."`
	Name     string   `json:"name,omitzero" doc:"The email address by default."`
	Email    string   `json:"email"`
	Role     string   `json:"role" enum:"admin,editor,operator,viewer,task-only"`
	Groups   []string `json:"groups,omitzero"`
	Password string   `json:"password,omitzero" doc:"Without one the user signs in by OIDC, or acts through task links."`
}

// UpdateUserRequest is the body that changes a user. What it leaves out stays as it is.
type UpdateUserRequest struct {
	Name     *string   `json:"name,omitzero"`
	Email    *string   `json:"email,omitzero"`
	Role     *string   `json:"role,omitzero" enum:"admin,editor,operator,viewer,task-only"`
	Groups   *[]string `json:"groups,omitzero"`
	Disabled *bool     `json:"disabled,omitzero"`
	Password *string   `json:"password,omitzero" doc:"Signs the user out everywhere. An empty one removes the password."`
}

// Me is who a server takes the caller for.
type Me struct {
	Name      string   `json:"name" doc:"The user's name, or the token's."`
	Role      string   `json:"role" enum:"admin,editor,operator,viewer,task-only"`
	User      *User    `json:"user" doc:"Null for a token that acts for no user, and so has no tasks."`
	Workflows []string `json:"workflows,omitzero" doc:"The only workflows that the token may touch."`
}

// SignInRequest is the body that opens a session with a password.
type SignInRequest struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

// TokenSignInRequest is the body that opens a session with a token.
type TokenSignInRequest struct {
	Token string `json:"token"`
}

// ChangePasswordRequest is the body with which users change their own password.
type ChangePasswordRequest struct {
	Current  string `json:"current"`
	Password string `json:"password"`
}

// SignInMethods says how a server lets people sign in, besides by password and token.
type SignInMethods struct {
	OIDC bool `json:"oidc" doc:"Whether sending the browser to /auth/oidc signs it in."`
}

// Me tells who the client's token stands for.
func (c *Client) Me(ctx context.Context) (Me, error) {
	return call[Me](ctx, c, http.MethodGet, "/v1/me", nil, nil)
}

// CreateUser adds a user.
func (c *Client) CreateUser(ctx context.Context, request CreateUserRequest) (User, error) {
	return call[User](ctx, c, http.MethodPost, "/v1/users", nil, &request)
}

// Users lists users by email address.
func (c *Client) Users(ctx context.Context, page Page) (List[User], error) {
	return call[List[User]](ctx, c, http.MethodGet, "/v1/users", page.query(), nil)
}

// User reads a user, named by id or email address.
func (c *Client) User(ctx context.Context, user string) (User, error) {
	return call[User](ctx, c, http.MethodGet, userPath(user), nil, nil)
}

// UpdateUser changes a user, named by id or email address.
func (c *Client) UpdateUser(ctx context.Context, user string, request UpdateUserRequest) (User, error) {
	return call[User](ctx, c, http.MethodPatch, userPath(user), nil, &request)
}

// DeleteUser removes a user, named by id or email address, with their sessions and tokens.
func (c *Client) DeleteUser(ctx context.Context, user string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, userPath(user), nil, nil)
	return err
}

func userPath(user string) string { return "/v1/users/" + url.PathEscape(user) }
