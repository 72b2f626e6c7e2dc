package api

import (
	"net/http"
	"strings"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) tokenRoutes() []route {
	return []route{{
		id: "listTokens", summary: "List API tokens, the oldest first, without their credentials",
		method: http.MethodGet, path: "/v1/tokens", handle: s.listTokens,
		query: paged(), replies: ok(client.List[client.Token]{}),
	}, {
		id: "createToken", summary: "Make an API token",
		method: http.MethodPost, path: "/v1/tokens", handle: s.createToken,
		body:    &payload{like: client.CreateTokenRequest{}, required: true},
		replies: []reply{{http.StatusCreated, "The token, with its credential, which is never given again.", client.Token{}}},
	}, {
		id: "revokeToken", summary: "Revoke an API token; every server refuses it within a second",
		method: http.MethodDelete, path: "/v1/tokens/{id}", handle: s.revokeToken,
		replies: []reply{{http.StatusNoContent, "It is revoked.", nil}},
	}}
}

func (s *server) listTokens(c *call) error {
	return sendStored(c, s.accounts.Tokens, func(t accounts.Token) string { return t.ID }, tokenOf)
}

func (s *server) createToken(c *call) error {
	body, err := c.readFields("the fields are name, role, workflows, user and expiresIn", "name", "role", "workflows", "user", "expiresIn")
	if err != nil {
		return err
	}
	request := accounts.TokenRequest{
		Name: body.required("name"), Role: accounts.Role(body.required("role")),
		Workflows: body.textList("workflows"), User: field[string](&body, "user", "text"),
	}
	if text := given[string](&body, "expiresIn", "text"); text != nil {
		if request.ExpiresIn, err = nodes.ParseDuration(*text); err != nil || request.ExpiresIn <= 0 {
			body.fail("expiresIn", "is not a duration", "write one with its unit, such as 12h or 90d")
		}
	}
	if err := body.err(); err != nil {
		return err
	}
	token, credential, err := s.accounts.CreateToken(c.r.Context(), c.caller, request)
	if err != nil {
		return err
	}
	c.noteToken(token)
	shown := tokenOf(token)
	shown.Token = credential
	return c.sendJSON(http.StatusCreated, &shown)
}

func (s *server) revokeToken(c *call) error {
	token, err := s.accounts.RevokeToken(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	c.noteToken(token)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c *call) noteToken(token accounts.Token) {
	c.note("id", token.ID)
	c.note("name", token.Name)
	c.note("role", string(token.Role))
	c.note("workflows", strings.Join(token.Workflows, " "))
	c.note("user", token.User)
}

func tokenOf(t accounts.Token) client.Token {
	return client.Token{
		ID: t.ID, Name: t.Name, Role: string(t.Role), Workflows: t.Workflows, User: t.User, MadeBy: t.MadeBy,
		CreatedAt: t.CreatedAt, ExpiresAt: timeOf(t.ExpiresAt),
	}
}
