package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestTasksAreDecidedFromTheCommandLineAndSurviveAKill(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.Options{})
	tokens := map[string]string{}
	for _, id := range []string{"lead", "finance", "deputy"} {
		_, err := server.Client.CreateUser(t.Context(), client.CreateUserRequest{ID: id, Email: id + "@example.com", Role: "task-only"})
		require.NoError(t, err)
		made, err := server.Client.CreateToken(t.Context(), client.CreateTokenRequest{Name: id, Role: "task-only", User: id})
		require.NoError(t, err)
		tokens[id] = made.Token
	}
	tasks := func(user string, args ...string) *exec.Cmd {
		return withEnv(server.Command(append([]string{"tasks"}, args...)...), "TRELLIS_TOKEN="+tokens[user])
	}
	latest := func(user string) string {
		return decode[client.List[client.Task]](t, succeed(t, tasks(user, "list", "--status", "open", "--json"))).Items[0].ID
	}
	server.Publish(`{key: buy, nodes: [
  {key: gate, type: approval, config: {assignees: [lead, finance], title: A laptop, delegable: true, schema: {type: object}}},
  {key: out, type: output, config: {value: <<jobsMapByNodeKey.gate.values>>}}]}`)
	id := server.Begin("buy", nil)

	require.Equal(t, "1 open, 1 unread\n", succeed(t, tasks("lead", "counts")))
	task := latest("lead")
	require.Regexp(t, `Actions +approve, reject`, succeed(t, tasks("lead", "read", task)))
	require.Contains(t, refuse(t, tasks("finance", "show", task)), "there is no task")
	require.Contains(t, succeed(t, tasks("lead", "decide", task, "approve", "--comment", "needed")), "needed")
	succeed(t, tasks("finance", "delegate", latest("finance"), "deputy"))

	server.Kill()
	server.Restart()
	require.Contains(t, refuse(t, tasks("lead", "decide", task, "reject")), "already answered")
	succeed(t, tasks("deputy", "decide", latest("deputy"), "approve", "--values", `{"order": 9007199254740993}`))
	require.Equal(t, `{"order":9007199254740993}`, string(server.Finished(id).Output))
	require.Regexp(t, `(?s)decided: approve +deputy@.*delegated to deputy@example.com +finance@.*decided: approve +lead@`,
		succeed(t, server.Command("tasks", "--execution", id)))
}
