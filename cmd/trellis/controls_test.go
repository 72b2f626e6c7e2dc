package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestControllingExecutions(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	s.Publish(waits)
	s.Publish(`{key: ships, nodes: [{key: sent, type: signal, config: {name: shipped}}, {key: stop, type: end, config: {status: failed}}]}`)
	executions := func(args ...string) string { return succeed(t, s.Command(append([]string{"executions"}, args...)...)) }

	require.Regexp(t, `(?s)Times out:.*signal shipped at sent`, succeed(t, s.Command("start", "ships", "--id", "a", "--timeout", "2h")))
	require.Regexp(t, `Status: +paused`, executions("pause", "a"))
	require.Regexp(t, `Tags: +urgent=yes`, executions("update", "a", "--tag", "urgent=yes"))
	executions("signal", "a", "shipped", "--value", `{"parcel": 1}`)
	require.Regexp(t, `Status: +failed`, executions("continue", "a"))

	require.Regexp(t, `Keeps: +sent\nRuns again: +stop`, executions("retry", "a", "--dry-run"))
	require.Regexp(t, `a +ships +planned +as \S+; again: stop`, executions("retry", "--workflow", "ships", "--dry-run"))
	require.Equal(t, 1, servertest.Run(t, s.Command("executions", "retry", "--workflow", "ships", "--from", "nowhere")).Status)
	s.Publish(`{key: ships, nodes: [{key: sent, type: signal, config: {name: shipped}}]}`)
	retry := decode[client.Execution](t, executions("retry", "a", "--version", "current", "--wait", "--json"))
	require.Regexp(t, `(?s)Origin: +retry of a.*resolved \(kept\).*"parcel":1`, executions("get", retry.ID))

	id := s.Begin("waits", nil)
	require.Contains(t, refuse(t, s.Command("executions", "cancel", id, "--dry-run")), "nothing was cancelled")
	for _, mistake := range [][]string{{}, {id, "--workflow", "waits"}, {"--workflow=", "--since", "1h"}} {
		require.Equal(t, 2, servertest.Run(t, s.Command(append([]string{"executions", "cancel"}, mistake...)...)).Status)
	}
	require.Contains(t, refuse(t, s.Command("executions", "delete", id)), "cancel it first")
	require.Regexp(t, id+` +waits +done`, executions("cancel", "--workflow", "waits"))
	executions("delete", id)
	require.Contains(t, refuse(t, s.Command("executions", "get", id)), "there is no execution")
}
