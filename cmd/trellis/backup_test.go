package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestABackupOfALiveServerCanBeRestored(t *testing.T) {
	t.Parallel()
	keyInFolder := []string{"TRELLIS_KEY="}
	s, service := servertest.Start(t, servertest.Options{Env: keyInFolder}), enginetest.NewService(t)
	s.SetEnv("SERVICE", service.URL)
	succeed(t, withStdin(s.Command("env", "set", "TOKEN", "--secret"), "hunter2hunter2"))
	s.Publish(`
key: holds
nodes:
  - {key: held, type: calculation, config: {expression: env.TOKEN}}
  - {key: wait, type: callback}
  - {key: call, type: request, config: {url: <<env.SERVICE>>, headers: {X-Token: <<jobsMapByNodeKey.held>>}}}`)
	waiting, err := s.Client.Execution(t.Context(), s.Begin("holds", nil), 0)
	require.NoError(t, err)

	data, restored := s.Options.DataDir, t.TempDir()
	oldKey, err := os.ReadFile(filepath.Join(data, engine.KeyFile))
	require.NoError(t, err)
	succeed(t, s.Command("key", "rotate", "--data", data))
	copied, key := filepath.Join(restored, engine.DatabaseFile), filepath.Join(restored, engine.KeyFile)
	withOldKey := withEnv(s.Command("backup", copied, "--data", data), "TRELLIS_KEY="+strings.TrimSpace(string(oldKey)))
	require.Contains(t, refuse(t, withOldKey), "the key is not the one")

	succeed(t, s.Command("backup", copied, "--key-file", key, "--data", data))
	require.Contains(t, refuse(t, s.Command("backup", copied, "--data", data)), "already exists")
	require.Contains(t, refuse(t, s.Command("backup", copied+"2", "--key-file", key, "--data", data)), "already exists")
	require.Contains(t, refuse(t, s.Command("backup", "x")), "no database")
	require.Contains(t, refuse(t, s.Command("backup", "x", "--db", "postgres://localhost/unused")), "pg_dump")
	files, err := os.ReadDir(restored)
	require.NoError(t, err)
	require.Len(t, files, 2)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
	s.Begin("holds", nil) // the server is undisturbed

	s.Options.DataDir = restored
	s.Restart()
	require.Equal(t, 200, servertest.Post(t, waiting.WaitingFor[0].CallbackURL, "{}"))
	call := service.Next()
	require.Equal(t, "hunter2hunter2", call.Header.Get("X-Token"))
	call.Reply(200, "{}")
	require.Equal(t, jobs.ExecutionCompleted, s.Finished(waiting.ID).Status)
}
