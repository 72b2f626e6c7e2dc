package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) envRoutes() []route {
	return []route{{
		id: "listEnv", summary: "List variables by name; secrets come without their values",
		method: http.MethodGet, path: "/v1/env", handle: s.listEnv,
		query: paged(), replies: ok(client.List[client.Variable]{}),
	}, {
		id: "setEnv", summary: "Store a variable or a secret",
		method: http.MethodPut, path: "/v1/env/{name}", handle: s.setEnv,
		body: &payload{like: client.SetEnvRequest{}, required: true}, replies: ok(client.Variable{}),
	}, {
		id: "deleteEnv", summary: "Remove a variable",
		method: http.MethodDelete, path: "/v1/env/{name}", handle: s.deleteEnv,
		replies: []reply{{http.StatusNoContent, "It is removed.", nil}},
	}}
}

func (s *server) listEnv(c *call) error {
	rows, err := s.engine.Env(c.r.Context())
	if err != nil {
		return err
	}
	return sendByName(c, rows, func(v engine.Variable) string { return v.Name }, variableOf)
}

func (s *server) setEnv(c *call) error {
	const mend = `send {"value": ..., "secret": true or false}`
	body, err := c.readFields(mend, "value", "secret")
	if err != nil {
		return err
	}
	value, given := body.values["value"]
	if !given {
		body.fail("value", "is required", mend)
	}
	secret := field[bool](&body, "secret", "true or false")
	if err := body.err(); err != nil {
		return err
	}
	variable, err := s.engine.SetEnv(c.r.Context(), c.param("name"), value, secret)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, variableOf(variable))
}

func (s *server) deleteEnv(c *call) error {
	return c.sendNothing(s.engine.DeleteEnv(c.r.Context(), c.param("name")))
}

func variableOf(v engine.Variable) client.Variable {
	shown := client.Variable{Name: v.Name, Secret: v.Secret, UpdatedAt: v.UpdatedAt}
	if !v.Secret {
		shown.Value = jsonOf(v.Value)
	}
	return shown
}
