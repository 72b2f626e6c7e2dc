//go:build unix

package plugins_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/plugins"
)

// TestMain makes the test program a plugin when a host starts it.
func TestMain(m *testing.M) {
	if os.Getenv("TRELLIS_PLUGIN") != "" {
		servePlugin(os.Args[1], os.Args[2:])
		return
	}
	goleak.VerifyTestMain(m)
}

// folder is a plugins folder, and the host that runs it.
type folder struct {
	*plugins.Host
	t   testing.TB
	dir string

	mu    sync.Mutex
	types []instructions.Instruction
	log   strings.Builder
}

func newFolder(t testing.TB) *folder { return &folder{t: t, dir: t.TempDir()} }

// install adds or replaces a plugin that is this program, with arguments for servePlugin.
func (f *folder) install(name, arguments string) *folder {
	self, err := os.Executable()
	require.NoError(f.t, err)
	return f.write(name, fmt.Sprintf("#!/bin/sh\nGORACE=atexit_sleep_ms=0 exec '%s' %s\n", self, arguments), 0o755)
}

func (f *folder) write(name, content string, mode os.FileMode) *folder {
	// A process forked meanwhile would hold the file open, and so keep it from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	draft := filepath.Join(f.dir, ".draft")
	require.NoError(f.t, os.WriteFile(draft, []byte(content), mode))
	require.NoError(f.t, os.Rename(draft, filepath.Join(f.dir, name)))
	return f
}

func (f *folder) remove(name string) { require.NoError(f.t, os.Remove(filepath.Join(f.dir, name))) }

func (f *folder) open(limits plugins.Limits) *folder {
	limits.Poll = 10 * time.Millisecond
	if limits.Open == 0 {
		limits.Open = enginetest.Patience
	}
	f.Host = plugins.Open(f.t.Context(), plugins.Config{
		Dir: f.dir, Reserved: []string{"output"}, Limits: limits, Logger: slog.New(slog.NewTextHandler(f, nil)),
		Mask: strings.NewReplacer("hunter2", "***").Replace,
		OnChange: func(types []instructions.Instruction) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.types = types
		},
	})
	f.t.Cleanup(func() {
		if f.Close(); f.t.Failed() {
			f.t.Log(f.logged())
		}
	})
	return f
}

func (f *folder) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *folder) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

func (f *folder) offered() []instructions.Instruction {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.types
}

// engine gives an engine with the types that are offered now.
func (f *folder) engine() *enginetest.Harness { return enginetest.New(f.t, f.offered()...) }

// health gives the zero Health for a plugin that is not there.
func (f *folder) health(name string) plugins.Health {
	all := f.Health()
	if i := slices.IndexFunc(all, func(h plugins.Health) bool { return h.Name == name }); i >= 0 {
		return all[i]
	}
	return plugins.Health{}
}

func (f *folder) until(name string, wanted func(plugins.Health) bool) (health plugins.Health) {
	f.t.Helper()
	eventually(f.t, func() bool { health = f.health(name); return wanted(health) })
	return health
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, enginetest.Patience, 2*time.Millisecond)
}

func gone(pid int) func() bool {
	return func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}
}

// single is a workflow of one node, whose result is the output.
func single(node string) string {
	return "nodes: [{key: a, " + node + "}, {key: done, type: output, config: {value: <<jobsMapByNodeKey.a>>}}]"
}

func requireFailure(t *testing.T, execution jobs.Execution, status jobs.Status, message string) {
	t.Helper()
	require.NotNil(t, execution.Error, "the execution is %s", execution.Status)
	require.Contains(t, execution.Error.Message, message)
	require.Equal(t, status, execution.Error.Status)
}
