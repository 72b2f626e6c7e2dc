package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestFromTheFirstLinkToAUserAndAToken(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Env: []string{"TRELLIS_TOKEN="}})
	code := s.AwaitLog(`link="?` + s.URL + `/#token=(\w+)`)[1]
	require.Equal(t, http.StatusOK, servertest.Post(t, s.URL+"/auth/token", `{"token": "`+code+`"}`))

	s.Token = "" // so that commands read the token file
	run := func(args ...string) string {
		return succeed(t, s.Command(append(args, "--data", s.Options.DataDir)...))
	}
	signIn := func() int {
		return servertest.Post(t, s.URL+"/auth/sign-in", `{"email": "ada@example.com", "password": "correct horse"}`)
	}
	succeed(t, withStdin(s.Command("users", "add", "ada@example.com", "--role", "viewer", "--password", "--data", s.Options.DataDir), "correct horse\n"))
	run("users", "set", "ada@example.com", "--role", "editor", "--groups", "a,b")
	require.Equal(t, http.StatusOK, signIn())
	run("users", "set", "ada@example.com", "--disabled")
	require.Equal(t, http.StatusUnauthorized, signIn())
	require.Regexp(t, `ada@example.com +editor +disabled +a,b`, run("users"))

	token := "TRELLIS_TOKEN=" + strings.TrimSpace(run("tokens", "create", "shop", "--role", "viewer", "--expires-in", "1d"))
	succeed(t, withEnv(s.Command("workflows"), token))
	require.Contains(t, refuse(t, withEnv(s.Command("users"), token)), "this is for admins")
	run("tokens", "revoke", strings.Fields(strings.Split(run("tokens"), "\n")[1])[0])
	require.Contains(t, refuse(t, withEnv(s.Command("workflows"), token)), "does not accept the token")

	s.Restart()
	require.NotContains(t, s.Log(), "#token=")
	run("users", "delete", "ada@example.com")
	require.NotContains(t, run("users", "list"), "ada")
}

func TestOIDCFlagsReachTheServer(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, servertest.Options{Args: []string{"--oidc-issuer", "https://id.example"}, Env: []string{"TRELLIS_OIDC_CLIENT_ID=trellis", "TRELLIS_OIDC_DEFAULT_ROLE=boss"}})
	require.Contains(t, refuse(t, s.ServeCommand()), "the OIDC default role must be")
}

func TestDeletingAWorkflow(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	s.Publish("{key: ask, nodes: [{key: a, type: callback}]}")
	id := s.Begin("ask", nil)
	require.Contains(t, refuse(t, s.Command("workflows", "delete", "ask")), "unfinished executions")
	succeed(t, s.Command("executions", "cancel", id))
	require.Equal(t, "deleted ask\n", succeed(t, s.Command("workflows", "delete", "ask")))
	require.NotContains(t, succeed(t, s.Command("workflows")), "ask")
}
