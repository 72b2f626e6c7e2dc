package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const (
	echo  = `{key: echo, nodes: [{key: out, type: output, config: {value: <<input>>}}]}`
	fails = `{key: fails, nodes: [{key: stop, type: end, config: {status: failed, message: out of stock}}]}`
	waits = `{key: waits, nodes: [{key: answer, type: callback}, {key: out, type: output, config: {value: <<jobsMapByNodeKey.answer>>}}]}`
	calls = `{key: calls, nodes: [{key: call, type: request, config: {method: POST, url: <<env.SERVICE>>}}]}`
)

// write makes a file, and gives its path.
func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// succeed runs a command that must succeed with nothing to complain of, and gives its output.
func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := servertest.Run(t, cmd)
	require.Zero(t, result.Status)
	require.Empty(t, result.Stderr)
	return result.Stdout
}

// refuse runs a command that must fail with one line, and gives that line.
func refuse(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := servertest.Run(t, cmd)
	require.Equal(t, 1, result.Status)
	require.Empty(t, result.Stdout)
	require.Regexp(t, `^trellis: .*\n$`, result.Stderr)
	return result.Stderr
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func withStdin(cmd *exec.Cmd, text string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(text)
	return cmd
}

func withEnv(cmd *exec.Cmd, env ...string) *exec.Cmd {
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for queue := []*cobra.Command{rootCommand()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		require.Contains(t, queue[0].Example, "trellis ", queue[0].CommandPath())
	}
}

func TestUsageMistakesShowTheUsage(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		"runn":                             "Did you mean this? run",
		"run":                              "FILE is missing",
		"run a b":                          "too many arguments",
		"run a --frob":                     "unknown flag: --frob",
		"run a --env A":                    "NAME=VALUE",
		"start a --tag a=1 --tag a=2":      "a is given twice",
		"start a --id=":                    "it is empty",
		"executions gett":                  `unknown command "gett"`,
		"executions --since yesterday":     "how long ago",
		"env set A":                        "VALUE is missing",
		"env set A hunter2hunter --secret": "standard input",
	} {
		result := servertest.Run(t, servertest.Command(t, strings.Fields(line)...))
		require.Equal(t, 2, result.Status, line)
		require.Empty(t, result.Stdout, line)
		require.Contains(t, result.Stderr, cause)
		require.Contains(t, result.Stderr, "\nUsage: trellis ")
		require.NotContains(t, result.Stderr, "hunter2")
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	require.Regexp(t, `^trellis \S+ \(go`, succeed(t, servertest.Command(t, "version")))
	require.NotEmpty(t, decode[map[string]string](t, succeed(t, servertest.Command(t, "version", "--json")))["version"])
}
