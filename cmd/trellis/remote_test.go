package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestStartListShowAndCancel(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.Options{})
	for _, workflow := range []string{echo, fails, waits} {
		server.Publish(workflow)
	}
	require.Regexp(t, `Status: +completed\n(.*\n)*Output: +\{"n":12345678901234567890\}\n`,
		succeed(t, server.Command("start", "echo", "--id", "a", "--tag", "shop=north, east", "--input", `{"n": 12345678901234567890}`)))
	require.Equal(t, 1, servertest.Run(t, server.Command("start", "fails", "--id", "b")).Status)
	require.Regexp(t, `Waiting for: +callback at answer\nCallback: +http`, succeed(t, server.Command("start", "waits", "--id", "c/1")))
	require.Contains(t, refuse(t, server.Command("start", "echoo")), "echoo")

	listed := func(args ...string) (ids []string, next string) {
		list := decode[client.List[client.Execution]](t, succeed(t, server.Command(append([]string{"executions", "--json"}, args...)...)))
		for _, execution := range list.Items {
			ids = append(ids, execution.ID)
		}
		return ids, string(list.Next)
	}
	_, cursor := listed("--limit=1")
	for filter, want := range map[string][]string{
		"list":                      {"c/1", "b", "a"},
		"--workflow=fails":          {"b"},
		"--status=listening,failed": {"c/1", "b"},
		"--tag=shop=north, east":    {"a"},
		"--since=1h":                {"c/1", "b", "a"},
		"--until=1h":                nil,
		"--limit=2":                 {"c/1", "b"},
		"--cursor=" + cursor:        {"b", "a"},
	} {
		ids, _ := listed(filter)
		require.Equal(t, want, ids, filter)
	}
	require.Regexp(t, `\nb +fails +failed .* stop: out of stock\n`, succeed(t, server.Command("executions")))

	require.Regexp(t, `Status: +cancelled\n`, succeed(t, server.Command("executions", "cancel", "c/1")))
	require.Regexp(t, `\n1 +answer +cancelled `, succeed(t, server.Command("executions", "get", "c/1")))
	require.Equal(t, "stop", decode[history](t, succeed(t, server.Command("executions", "get", "b", "--json"))).Jobs[0].Node)
	require.Contains(t, refuse(t, server.Command("executions", "cancel", "a")), "already finished")
	require.Contains(t, refuse(t, server.Command("executions", "get", "z")), `no execution "z"`)
	require.Contains(t, servertest.Run(t, server.Command("executions", "get", "")).Stderr, "ID is missing")
}

func TestStartWaitsForTheEnd(t *testing.T) {
	t.Parallel()
	service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{})
	server.SetEnv("SERVICE", service.URL)
	server.Publish(calls)
	for reply, want := range map[int]jobs.ExecutionStatus{http.StatusOK: jobs.ExecutionCompleted, http.StatusGone: jobs.ExecutionFailed} {
		start := servertest.Spawn(t, server.Command("start", "calls", "--wait", "--json"))
		service.Next().Reply(reply, `{}`)
		result := start.Wait()
		require.Equal(t, want, decode[client.Execution](t, result.Stdout).Status)
		require.Equal(t, want == jobs.ExecutionCompleted, result.Status == 0)
	}
}

func TestVariablesAndSecrets(t *testing.T) {
	t.Parallel()
	service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{})
	shown := succeed(t, server.Command("env", "set", "SERVICE", service.URL)) +
		succeed(t, server.Command("env", "set", "TEXT", "100")) +
		succeed(t, server.Command("env", "set", "NUMBER", "100", "--parse")) +
		succeed(t, withStdin(server.Command("env", "set", "SECRET", "--secret", "--json"), "correct horse\r\n")) +
		succeed(t, server.Command("env", "list", "--json"))
	require.NotContains(t, shown, "horse")

	server.Publish(`{key: use, nodes: [{key: call, type: request, config: {url: <<env.SERVICE>>, body: [<<env.TEXT>>, <<env.NUMBER>>, <<env.SECRET>>]}}]}`)
	server.Begin("use", nil)
	require.JSONEq(t, `["100", 100, "correct horse"]`, service.Next().Text)

	succeed(t, server.Command("env", "delete", "SERVICE"))
	require.Regexp(t, `^NAME.*\nNUMBER .* 100\nSECRET .* \(secret\)\nTEXT .* "100"\n$`, succeed(t, server.Command("env")))
	require.Contains(t, refuse(t, server.Command("env", "delete", "SERVICE")), "SERVICE")
}

func TestTroubleOnTheWayToAServerIsNamed(t *testing.T) {
	t.Parallel()
	service := enginetest.NewService(t)
	workflows := servertest.Spawn(t, withEnv(servertest.Command(t, "workflows", "--server", service.URL), "TRELLIS_TOKEN=any"))
	service.Next().Reply(http.StatusBadGateway, `not JSON`)
	require.Equal(t, "trellis: the server answered 502 Bad Gateway\n", workflows.Wait().Stderr)

	server := servertest.Start(t, servertest.Options{})
	server.Kill()
	require.Contains(t, refuse(t, server.Command("workflows")), "no answer from the server at "+server.URL)
}
