// Package servertest runs the trellis program for tests, as real processes.
package servertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const program = "github.com/trellis-workflow/trellis/cmd/trellis"

// patience bounds every wait, so that a hang fails its test and shows the log.
const patience = time.Minute

// build links the program beside the test's own executable, in a folder that go
// test removes even after a panic.
var build = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(filepath.Dir(self), "trellis-for-"+filepath.Base(self))
	output, err := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", binary, program).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building trellis: %w\n%s", err, output)
	}
	return binary, openSources()
})

// openSources opens the program's folders, so that go test does not reuse a
// cached result once a file in them has changed.
func openSources() error {
	folders, err := exec.CommandContext(context.Background(), "go", "list", "-buildvcs=false", "-deps", "-f",
		"{{if and .Module .Module.Main}}{{.Dir}}{{end}}", program).Output()
	for folder := range strings.Lines(string(folders)) {
		_, readErr := os.ReadDir(strings.TrimSpace(folder))
		err = errors.Join(err, readErr)
	}
	return err
}

// Command prepares a run of the program, which is built on first use. It has an
// empty working folder and none of the caller's TRELLIS_ settings, and does not
// outlive the test.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := build()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TRELLIS_") })
	dieWithParent(cmd)
	return cmd
}

// Result is how a run of the program ended.
type Result struct {
	Stdout, Stderr string
	// Status is the exit status, or -1 if a signal ended the process.
	Status int
}

// Run runs a command to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	return Spawn(t, cmd).Wait()
}

// output collects what a process writes, for readers who wait for some of it.
type output struct {
	mu    sync.Mutex
	text  bytes.Buffer
	grown chan struct{}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.grown != nil {
		close(o.grown)
		o.grown = nil
	}
	return o.text.Write(p)
}

// read gives the text so far, and a channel that is closed when there is more.
func (o *output) read() (string, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.grown == nil {
		o.grown = make(chan struct{})
	}
	return o.text.String(), o.grown
}

func (o *output) String() string {
	text, _ := o.read()
	return text
}
