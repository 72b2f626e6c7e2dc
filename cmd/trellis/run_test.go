package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

type history struct {
	client.Execution
	Jobs []client.Job `json:"jobs"`
}

func TestRunTakesItsInputInEveryForm(t *testing.T) {
	t.Parallel()
	const input = `{"id": 12345678901234567890.5, "name": "Zoë"}`
	folder := t.TempDir()
	workflow := write(t, folder, "my workflow.yml", echo)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(input + "\r\n")
	require.NoError(t, err)
	for _, source := range []string{input, "-", "@" + write(t, folder, "bom.json", "\uFEFF"+input), "@" + write(t, folder, "16.json", utf16)} {
		cmd := withStdin(servertest.Command(t, "run", workflow, "--input", source), input)
		output := decode[client.Execution](t, succeed(t, cmd)).Output
		require.NoError(t, output.Compact())
		require.Equal(t, strings.ReplaceAll(input, " ", ""), string(output), source) // JSONEq would round the number
		written, err := os.ReadDir(cmd.Dir)
		require.NoError(t, err)
		require.Empty(t, written)
	}
}

func TestRunRefusesBadInput(t *testing.T) {
	t.Parallel()
	workflow := write(t, t.TempDir(), "w.yaml", "{input: {required: [price, qty]}, "+echo[1:])
	for input, cause := range map[string]string{
		`{price: 1}`:   "--input: invalid JSON",
		``:             "it is empty",
		`@absent.json`: "absent.json",
		workflow:       "write --input @" + workflow,
		`{}`:           "input.price: is required; input.qty: is required",
	} {
		require.Contains(t, refuse(t, servertest.Command(t, "run", workflow, "--input", input)), cause)
	}
}

func TestRunPrintsAFailedExecutionAndFails(t *testing.T) {
	t.Parallel()
	result := servertest.Run(t, servertest.Command(t, "run", write(t, t.TempDir(), "w.yaml", fails)))
	require.Equal(t, 1, result.Status)
	require.Equal(t, jobs.ExecutionFailed, decode[client.Execution](t, result.Stdout).Status)
	require.Equal(t, "trellis: the execution failed: stop: out of stock\n", result.Stderr)
}

func TestRunPrintsEveryJob(t *testing.T) {
	t.Parallel()
	workflow := write(t, t.TempDir(), "w.yaml", `{key: long, nodes: [{key: each, type: loop, config: {target: 2500},
  branches: [{name: body, nodes: [{key: n, type: calculation, config: {expression: scopes.each.sequence}}]}]}]}`)
	printed := decode[history](t, succeed(t, servertest.Command(t, "run", workflow, "--jobs")))
	require.Len(t, printed.Jobs, 2501)
	require.JSONEq(t, "2500", string(printed.Jobs[2500].Result))
}

func TestRunServesCallbacksAndNothingElse(t *testing.T) {
	t.Parallel()
	run := servertest.Spawn(t, servertest.Command(t, "run", write(t, t.TempDir(), "w.yaml", waits)))
	announced := run.AwaitLog(`answer is waiting for a POST to ((http://127\.0\.0\.1:\d+)\S+)\n`)
	require.Equal(t, http.StatusNotFound, servertest.Post(t, announced[2]+"/v1/workflows/waits/executions", `{}`))
	require.Equal(t, http.StatusOK, servertest.Post(t, announced[1], `{"paid": true}`))

	result := run.Wait()
	require.Zero(t, result.Status)
	require.Equal(t, announced[0], result.Stderr)
	require.JSONEq(t, `{"paid": true}`, string(decode[client.Execution](t, result.Stdout).Output))
}

func TestRunAnnouncesMoreCallbacksThanAnExecutionLists(t *testing.T) {
	t.Parallel()
	const count = jobs.MaxWaitsListed + 5
	run := servertest.Spawn(t, servertest.Command(t, "run", write(t, t.TempDir(), "w.yaml", fmt.Sprintf(`{key: many, nodes: [
  {key: each, type: loop, config: {target: %d, concurrency: 100}, branches: [{name: body, nodes: [{key: answer, type: callback}]}]}]}`, count))))
	for line := range strings.Lines(run.AwaitLog(fmt.Sprintf(`(.*\n){%d}`, count))[0]) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), "POST to ")
		require.Equal(t, http.StatusOK, servertest.Post(t, url, `{}`))
	}
	require.Zero(t, run.Wait().Status)
}

func TestRunReachesAPrivateHostFromDataOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	service := enginetest.NewService(t)
	args := []string{"run", write(t, t.TempDir(), "w.yaml", strings.Replace(calls, "env.SERVICE", "input", 1)), "--input", `"` + service.URL + `"`}
	require.Equal(t, 1, servertest.Run(t, servertest.Command(t, args...)).Status)
	require.Zero(t, service.Unseen())

	run := servertest.Spawn(t, servertest.Command(t, append(args, "--allow-hosts", "127.0.0.1")...))
	service.Next().Reply(http.StatusOK, `{}`)
	require.Zero(t, run.Wait().Status)
}

func TestRunCallsTheWorkflowsThatItIsGiven(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	parent := write(t, folder, "parent.yaml", `{key: parent, nodes: [
  {key: call, type: subflow, config: {workflow: echo, input: {n: 7}}},
  {key: out, type: output, config: {value: <<jobsMapByNodeKey.call.n>>}}]}`)
	write(t, folder, "echo.yaml", echo)
	require.JSONEq(t, "7", string(decode[client.Execution](t, succeed(t, servertest.Command(t, "run", parent, "--with", folder))).Output))

	write(t, folder, "other.yaml", "{title: Other, "+echo[1:])
	require.Contains(t, refuse(t, servertest.Command(t, "run", parent, "--with", folder)), "both have the key echo")
}

func TestAScriptsDatesIgnoreTheMachinesZone(t *testing.T) {
	t.Parallel()
	cmd := servertest.Command(t, "run", write(t, t.TempDir(), "w.yaml", `
key: dates
nodes:
  - key: dates
    type: script
    config:
      code: |
        const late = new Date(Date.UTC(2025, 0, 31, 23, 30));
        return [late.getDate(), String(late), late.toLocaleString(), new Date(2025, 0, 31, 23, 30),
          new Date("2025-01-31T23:30"), new Date("Jan 31, 2025 23:30"), new Date("Feb 1, 2025 01:30 GMT+0200")];
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.dates>>}}`))
	cmd.Env = append(cmd.Env, "TZ=Asia/Tokyo")
	want := `[31, "Fri Jan 31 2025 23:30:00 GMT+0000", "01/31/2025, 11:30:00 PM"` + strings.Repeat(`, "2025-01-31T23:30:00.000Z"`, 4) + "]"
	require.JSONEq(t, want, string(decode[client.Execution](t, succeed(t, cmd)).Output))
}
