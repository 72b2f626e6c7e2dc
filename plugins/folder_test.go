//go:build unix

package plugins_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/plugins"
)

func is(status plugins.Status) func(plugins.Health) bool {
	return func(h plugins.Health) bool { return h.Status == status }
}

func TestEachBrokenPluginSaysWhyAndTheRestRun(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("good", "faulty faulty fine").
		install("future", "future").install("schemaless", "schemaless").install("inline", "inline").install("spaced", "faulty 'a b'").
		write("quitter", "#!/bin/sh\necho no licence >&2; exit 3\n", 0o755).
		write("chatty", "#!/bin/sh\necho hello; exec /bin/sleep 60\n", 0o755).
		write("garbage", "\x00\x01", 0o755).
		write("unmarked", "#!/bin/sh\n", 0o644).
		write("README.md", "not a plugin", 0o644).write(".hidden", "#!/bin/sh\n", 0o755).
		open(plugins.Limits{})
	reasons := map[string]string{
		"future": "another protocol version", "schemaless": "the config schema of raw is not valid", "inline": "inline branch",
		"spaced": `"a b" cannot name a type`, "quitter": `it exited (exit status 3), having written "no licence"`,
		"chatty": "wrote to standard output", "garbage": "exec format error", "unmarked": "chmod +x",
	}
	for name, reason := range reasons {
		require.Equal(t, plugins.Broken, f.health(name).Status, name)
		require.Contains(t, f.health(name).Error, reason)
	}
	require.Len(t, f.Health(), len(reasons)+1)
	h := f.engine()
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
}

func TestAPluginThatNeverAnswersDoesNotHoldTheStart(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("mute", "mute").write("silent", "#!/bin/sh\nexec /bin/sleep 60\n", 0o755).
		open(plugins.Limits{Open: time.Millisecond, Start: time.Second})
	require.Equal(t, plugins.Starting, f.health("mute").Status)
	for _, name := range []string{"mute", "silent"} {
		require.Equal(t, "it cannot start: it did not answer within 1s", f.until(name, is(plugins.Broken)).Error)
	}
}

func TestAFolderMayComeLater(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.dir = filepath.Join(f.dir, "later")
	require.Contains(t, f.open(plugins.Limits{}).logged(), "cannot read the plugins folder")
	require.NoError(t, os.Mkdir(f.dir, 0o755))
	f.install("faulty", "faulty faulty").until("faulty", is(plugins.Running))
	require.Len(t, f.offered(), 1)
}

func TestAChecksumIsChecked(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("faulty", "faulty faulty").write("faulty.sha256", "0123  faulty\n", 0o644).open(plugins.Limits{})
	require.Contains(t, f.health("faulty").Error, "is not what faulty.sha256 begins with")
	require.Empty(t, f.offered())

	program, err := os.ReadFile(filepath.Join(f.dir, "faulty"))
	require.NoError(t, err)
	f.write("faulty.sha256", fmt.Sprintf("\uFEFF%X *faulty\r\n", sha256.Sum256(program)), 0o644)
	health := f.until("faulty", is(plugins.Running))
	require.True(t, health.Verified)

	require.NoError(t, syscall.Kill(health.PID, syscall.SIGKILL))
	require.True(t, f.until("faulty", func(h plugins.Health) bool { return h.Status == plugins.Running && h.Crashes == 1 }).Verified)
}

func TestAReplacedPluginFinishesItsCalls(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	service, old := enginetest.NewService(t), f.health("faulty").PID
	key := h.Apply(single(calling("faulty", service)))
	before := h.Begin(key, "")
	held := service.Next()

	f.install("faulty", "faulty faulty newer").until("faulty", func(h plugins.Health) bool { return h.PID != old })
	after := h.Begin(key, "")
	service.Next().Reply(http.StatusOK, "")
	h.RequireOutput(h.Finish(after.ID), `"newer"`)
	held.Reply(http.StatusOK, "")
	h.RequireOutput(h.Finish(before.ID), `"fine"`)
	eventually(t, gone(old))
	require.Zero(t, f.health("faulty").Crashes)
}

func TestABrokenReplacementLeavesTheEarlierRunning(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	health := f.install("faulty", "future").until("faulty", func(h plugins.Health) bool { return h.Error != "" })
	require.Contains(t, health.Error, "the earlier file is still running")
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)

	require.NoError(t, syscall.Kill(health.PID, syscall.SIGKILL))
	require.Empty(t, f.until("faulty", is(plugins.Broken)).Types)
	require.Len(t, f.offered(), 1)
	requireFailure(t, h.Run(do("nothing"), ""), jobs.Error, "broken or has been removed")
}

func TestATypeHasOneOwner(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("b", "faulty faulty b").install("c", "faulty faulty c").install("d", "faulty output").open(plugins.Limits{})
	require.Equal(t, plugins.Conflict, f.health("c").Status)
	require.Equal(t, "plugins b and c both claim the type faulty, and b serves it; remove one of them", f.health("c").Error)
	require.Contains(t, f.health("d").Error, "output, which is built in")
	require.Contains(t, f.logged(), "both claim")

	h := f.engine()
	f.install("a", "faulty faulty a").until("a", is(plugins.Conflict))
	h.RequireOutput(h.Run(do("nothing"), ""), `"b"`)
	pid := f.health("b").PID
	f.remove("b")
	f.until("a", is(plugins.Running))
	h.RequireOutput(h.Run(do("nothing"), ""), `"a"`)
	eventually(t, gone(pid))
}
