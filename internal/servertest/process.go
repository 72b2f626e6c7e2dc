package servertest

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a command that has been started.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Spawn starts a command. When the test ends the process is killed, and its log
// is shown if the test failed.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	require.NoError(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Wait gives the exit status
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Logf("trellis %q wrote:\n%s", cmd.Args[1:], p.Log())
		}
	})
	return p
}

// Log gives what the process has written to standard error so far.
func (p *Process) Log() string { return p.stderr.String() }

// AwaitLog waits until the log matches a regular expression, and gives the match
// and its groups.
func (p *Process) AwaitLog(pattern string) []string {
	p.t.Helper()
	wanted, timeout := regexp.MustCompile(pattern), time.After(patience)
	for exited := false; ; {
		log, grown := p.stderr.read()
		if match := wanted.FindStringSubmatch(log); match != nil {
			return match
		}
		require.False(p.t, exited, "the process exited without logging %s", pattern)
		select {
		case <-grown:
		case <-p.exited:
			exited = true
		case <-timeout:
			require.FailNow(p.t, "the process did not log "+pattern)
		}
	}
}

// Signal sends a signal, and does not wait for its effect.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// Kill ends the process with SIGKILL, if it is running, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

// Wait waits for the process to exit.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		require.FailNow(p.t, "the process did not exit")
	}
	return Result{Stdout: p.stdout.String(), Stderr: p.Log(), Status: p.cmd.ProcessState.ExitCode()}
}
