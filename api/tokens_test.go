package api_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestARevokedTokenIsRefusedByEveryServer(t *testing.T) {
	database := dbtest.Postgres(t)
	here, _ := serveOn(t, database)
	there, clock := serveOn(t, database)
	made := here.makeToken(t, client.CreateTokenRequest{Role: "viewer"})
	credentials := [][]string{bearer(made.Token), there.send(t, "POST", "/auth/token", `{"token": "`+made.Token+`"}`).session(t)}
	for _, credential := range credentials {
		require.True(t, here.admits(t, credential) && there.admits(t, credential))
	}
	require.NoError(t, here.RevokeToken(t.Context(), made.ID))
	clock.Skip(time.Second)
	for _, credential := range credentials {
		assert.False(t, here.admits(t, credential))
		assert.False(t, there.admits(t, credential))
	}
	requireRefused(t, 404, there.RevokeToken(t.Context(), made.ID))
}

func TestATokenHasNoMoreThanItsMakerAndItsTime(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, h := serveOn(t, database)
		brief := bearer(f.makeToken(t, client.CreateTokenRequest{Role: "viewer", ExpiresIn: "1h"}).Token)
		require.True(t, f.admits(t, brief))
		h.Skip(time.Hour)
		assert.False(t, f.admits(t, brief))

		maker := f.addUser(t, "admin")
		_, err := f.CreateUser(t.Context(), client.CreateUserRequest{Email: "other@example.com", Role: "admin"})
		require.NoError(t, err)
		credential := f.signIn(t, maker, password)
		for range 2 { // the second is made by the first
			credential = bearer(f.send(t, "POST", "/v1/tokens", `{"name": "a", "role": "admin"}`, credential...).object(t, 201)["token"].(string))
		}
		assert.NotContains(t, f.asAdmin(t, "GET", "/v1/tokens", "").body, "trls_")
		_, err = f.UpdateUser(t.Context(), maker, client.UpdateUserRequest{Role: new("viewer")})
		require.NoError(t, err)
		assert.Equal(t, "viewer", f.send(t, "GET", "/v1/me", "", credential...).object(t, 200)["role"])
		require.NoError(t, f.DeleteUser(t.Context(), maker))
		assert.False(t, f.admits(t, credential))
	})
}

func TestAScopedTokenKeepsToItsWorkflows(t *testing.T) {
	f := setup(t)
	scoped := bearer(f.makeToken(t, client.CreateTokenRequest{Role: "editor", Workflows: []string{"echo"}}).Token)
	for _, c := range []struct {
		method, path, body string
		want               int
	}{
		{"POST", "/v1/workflows/echo/executions", `{"id": "mine"}`, 201},
		{"GET", "/v1/executions/mine", "", 200},
		{"GET", "/v1/executions?workflow=echo", "", 200},
		{"GET", "/v1/executions", "", 403},
		{"GET", "/v1/executions?workflow=", "", 403},
		{"POST", "/v1/executions/cancel?workflow=ask", "", 403},
		{"POST", "/v1/workflows/echo/duplicate", `{"key": "another"}`, 403},
	} {
		assert.Equal(t, c.want, f.send(t, c.method, c.path, c.body, scoped...).status, c.path)
	}
	for _, request := range []client.CreateTokenRequest{
		{Role: "admin", Workflows: []string{"echo"}},
		{Role: "viewer", Workflows: []string{}},
		{Role: "viewer", Workflows: []string{"echo ask"}},
		{Role: "viewer", Workflows: []string{"echo"}, User: f.addUser(t, "viewer")},
		{Role: "editor", User: "viewer@example.com"},
	} {
		request.Name = "refused"
		_, err := f.CreateToken(t.Context(), request)
		requireRefused(t, 422, err)
	}
}

func TestTheAuditLogSaysWhoDidWhatAndHoldsNoSecret(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, _ := serveOn(t, database)
		email := f.addUser(t, "editor")
		f.send(t, "POST", "/auth/sign-in", credentials("typed-in-the-wrong-field", password)).problem(t, 401)
		f.send(t, "POST", "/auth/sign-in", credentials(email, "a wrong password")).problem(t, 401)
		session := f.signIn(t, email, password)
		f.send(t, "PUT", "/v1/workflows/a", "{key: a, nodes: []}", session...).object(t, 201)
		f.send(t, "GET", "/v1/workflows/a", "", session...).object(t, 200)
		f.send(t, "DELETE", "/v1/workflows/b", "", session...).problem(t, 404)
		_, err := f.SetEnv(t.Context(), "KEY", "hunter2hunter2", true)
		require.NoError(t, err)
		f.makeToken(t, client.CreateTokenRequest{Role: "viewer"})

		list := func(filter client.AuditFilter) [][]string {
			return pages(t, 4, func(page client.Page) (client.List[client.AuditEntry], error) {
				return f.Audit(t.Context(), filter, page)
			},
				func(e client.AuditEntry) string {
					return fmt.Sprint(e.Actor, ": ", e.Operation, " ", e.Target, " ", e.Status)
				})
		}
		assert.Equal(t, [][]string{{
			"first admin token: createToken /v1/tokens 201",
			"first admin token: setEnv /v1/env/KEY 200",
			"editor@example.com: deleteWorkflow /v1/workflows/b 404",
			"editor@example.com: putWorkflow /v1/workflows/a 201",
		}, {
			"editor@example.com: signIn /auth/sign-in 200",
			"editor@example.com: signIn /auth/sign-in 401",
			": signIn /auth/sign-in 401",
			"first admin token: createUser /v1/users 201",
		}}, list(client.AuditFilter{}))
		assert.Len(t, list(client.AuditFilter{Actor: email, Operation: "signIn"})[0], 2)
		assert.NotRegexp(t, "hunter2|trls_|wrong|"+password, f.asAdmin(t, "GET", "/v1/audit", "").body)
	})
}

func BenchmarkIdentifyingACaller(b *testing.B) {
	e := openEngine(b, engine.Config{DataDir: b.TempDir()})
	handler, err := api.New(api.Config{Engine: e, Token: token})
	require.NoError(b, err)
	_, stored, err := e.Accounts().CreateToken(b.Context(), &accounts.Caller{Role: "admin"}, accounts.TokenRequest{Name: "a", Role: "viewer"})
	require.NoError(b, err)
	_, err = e.Accounts().CreateUser(b.Context(), "", accounts.UserChange{Email: new("a@example.com"), Role: new(accounts.Role("viewer")), Password: new(password)})
	require.NoError(b, err)
	for _, c := range [][5]string{
		{"first token", "GET", "/v1/me", token}, {"stored token", "GET", "/v1/me", stored},
		{"password", "POST", "/auth/sign-in", "", credentials("a@example.com", password)},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				request, reply := httptest.NewRequest(c[1], c[2], strings.NewReader(c[4])), httptest.NewRecorder()
				request.Header.Set("Authorization", "Bearer "+c[3])
				handler.ServeHTTP(reply, request)
				require.Equal(b, 200, reply.Code)
			}
		})
	}
}

func TestAScopedTokenFollowsOnlyItsOwnExecutions(t *testing.T) {
	f := setup(t)
	own, other := f.start(t, "echo", client.StartRequest{}), f.start(t, "ask", client.StartRequest{})
	scoped := bearer(f.makeToken(t, client.CreateTokenRequest{Role: "viewer", Workflows: []string{"echo"}}).Token)

	const path = "/v1/updates?workflow=echo&execution="
	require.Equal(t, 200, f.send(t, "HEAD", path+own.ID, "", scoped...).status)
	require.Equal(t, 403, f.send(t, "HEAD", path+other.ID, "", scoped...).status)
}
