package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Token is an API token.
type Token struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Role      string     `json:"role" enum:"admin,editor,operator,viewer,task-only"`
	Workflows []string   `json:"workflows,omitzero" doc:"The only workflows that it may touch."`
	User      string     `json:"user,omitzero" doc:"The id of the user whose tasks it may see and decide."`
	MadeBy    string     `json:"madeBy,omitzero" doc:"The id of the user who made it. It never has a higher role than they have."`
	CreatedAt time.Time  `json:"createdAt"`
	ExpiresAt *time.Time `json:"expiresAt"`
	Token     string     `json:"token,omitzero" doc:"The credential, given once, when it is made."`
}

// CreateTokenRequest is the body that makes a token.
type CreateTokenRequest struct {
	Name      string   `json:"name"`
	Role      string   `json:"role" enum:"admin,editor,operator,viewer,task-only"`
	Workflows []string `json:"workflows,omitzero" doc:"Keeps it to these workflows and their executions."`
	User      string   `json:"user,omitzero" doc:"The id or email address of a user for it to act for."`
	ExpiresIn string   `json:"expiresIn,omitzero" doc:"Such as 90d. Without it the token lasts until it is revoked."`
}

// CreateToken makes a token. Only this reply holds the credential.
func (c *Client) CreateToken(ctx context.Context, request CreateTokenRequest) (Token, error) {
	return call[Token](ctx, c, http.MethodPost, "/v1/tokens", nil, &request)
}

// Tokens lists tokens, the oldest first.
func (c *Client) Tokens(ctx context.Context, page Page) (List[Token], error) {
	return call[List[Token]](ctx, c, http.MethodGet, "/v1/tokens", page.query(), nil)
}

// RevokeToken ends a token, and the sessions that were opened with it.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/tokens/"+url.PathEscape(id), nil, nil)
	return err
}
