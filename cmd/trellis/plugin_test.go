//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// The steps are those of docs/plugins.md, in a folder outside the repository.
func TestANewPluginBuildsRunsAndMayGoMissing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "say-hello")
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	trellis := func(args ...string) servertest.Result { return servertest.Run(t, servertest.Command(t, args...)) }
	require.Contains(t, trellis("plugin", "new", dir, "--trellis", t.TempDir()).Stderr, "is not a checkout of Trellis")
	require.Contains(t, trellis("plugin", "new", "Say Hello", "--trellis", checkout).Stderr, "cannot name a plugin")
	made := trellis("plugin", "new", dir, "--trellis", checkout)
	require.Contains(t, made.Stdout, "node type sayHello", made.Stderr)
	require.Contains(t, trellis("plugin", "new", dir).Stderr, "is not empty")
	for _, args := range [][]string{{"test"}, {"build", "-buildvcs=false", "-o", "plugins/", "."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}

	workflow, folder := filepath.Join(dir, "workflow.yaml"), filepath.Join(dir, "plugins")
	require.Contains(t, trellis("run", workflow, "--plugins", folder).Stdout, "Hello, world!")
	require.Zero(t, trellis("validate", workflow, "--plugins", folder).Status)
	require.NotZero(t, trellis("validate", workflow).Status)

	s := servertest.Start(t, servertest.Options{Env: []string{"TRELLIS_PLUGINS=" + folder}})
	s.PublishFile(workflow)
	require.Regexp(t, `say-hello +running .* 0 +sayHello`, servertest.Run(t, s.Command("plugin", "list")).Stdout)
	require.JSONEq(t, `"Hello, Ada!"`, string(s.Finished(s.Begin("say-hello", map[string]any{"name": "Ada"})).Output))
	plugins, err := s.Client.Plugins(t.Context())
	require.NoError(t, err)

	// Stopped, it cannot notice by itself that the server has gone.
	pid := plugins.Items[0].PID
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	s.Kill()
	require.Eventually(t, func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}, time.Minute, 5*time.Millisecond, "the plugin outlived its server")

	require.NoError(t, os.WriteFile(filepath.Join(folder, "say-hello"), []byte("half a download"), 0o755))
	s.Restart()
	require.Regexp(t, `say-hello +broken .* it cannot start`, servertest.Run(t, s.Command("plugin", "list")).Stdout)
	flagged, err := s.Client.Workflow(t.Context(), "say-hello")
	require.NoError(t, err)
	require.Equal(t, []string{"sayHello"}, flagged.MissingTypes)
	_, err = s.Client.Start(t.Context(), "say-hello", client.StartRequest{}, 0)
	var problem *client.Problem
	require.ErrorAs(t, err, &problem)
	require.Equal(t, http.StatusServiceUnavailable, problem.Status)
	require.ErrorContains(t, err, "sayHello")
}
