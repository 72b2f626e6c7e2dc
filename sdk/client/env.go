package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Variable is a stored value that workflows read as env.<name>.
type Variable struct {
	Name      string         `json:"name"`
	Value     jsontext.Value `json:"value,omitzero" doc:"Left out for a secret."`
	Secret    bool           `json:"secret"`
	UpdatedAt time.Time      `json:"updatedAt"`
}

// SetEnvRequest is the body that stores a variable.
type SetEnvRequest struct {
	Value  any  `json:"value"`
	Secret bool `json:"secret,omitzero" doc:"A secret is text that is encrypted, never given back, and masked wherever it turns up."`
}

// SetEnv stores a variable: any Go value that JSON can hold, or text for a secret.
func (c *Client) SetEnv(ctx context.Context, name string, value any, secret bool) (Variable, error) {
	return call[Variable](ctx, c, http.MethodPut, envPath(name), nil, &SetEnvRequest{value, secret})
}

// Env lists all variables by name, on one page.
func (c *Client) Env(ctx context.Context) (List[Variable], error) {
	return call[List[Variable]](ctx, c, http.MethodGet, "/v1/env", nil, nil)
}

// DeleteEnv removes a variable.
func (c *Client) DeleteEnv(ctx context.Context, name string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, envPath(name), nil, nil)
	return err
}

func envPath(name string) string { return "/v1/env/" + url.PathEscape(name) }
