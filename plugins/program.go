package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// program is a plugin's file as the operating system runs it. It takes the place
// of go-plugin's own runner, whose process outlives a server that is killed,
// shares its standard input, and is not seen to exit while a child holds its pipes.
type program struct {
	path      string
	env       []string
	socketDir string
	output    *output
	onExit    func(cause error)

	pid    int
	stdout *os.File
	// Calling kill ends the process, even one that has yet to start.
	doomed context.Context
	kill   context.CancelFunc
	// alive ends once the process has exited. If it did so unasked, exit says how.
	alive  context.Context
	exited context.CancelFunc
	exit   error
}

func newProgram(path string, output *output, onExit func(error)) *program {
	p := &program{path: path, output: output, onExit: onExit}
	p.doomed, p.kill = context.WithCancel(context.Background())
	p.alive, p.exited = context.WithCancel(context.Background())
	return p
}

// Start implements runner.Runner, as do the other exported methods.
func (p *program) Start(context.Context) error {
	cmd := exec.CommandContext(p.doomed, p.path)
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = p.env, filepath.Dir(p.path), p.output.writer(), 200*time.Millisecond
	confine(cmd)
	// Never written to: it closes when this process ends, however that happens.
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdoutEnd.Close()
	p.stdout, cmd.Stdout = stdout, stdoutEnd

	started := make(chan error)
	go p.run(cmd, started)
	if err = <-started; errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; make it executable with chmod +x", err)
	}
	return err
}

func (p *program) run(cmd *exec.Cmd, started chan<- error) {
	// Linux sends the parent's death signal when the thread that started the process ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer p.exited()
	defer p.stdout.Close()
	if err := cmd.Start(); err != nil {
		started <- err
		return
	}
	p.pid = cmd.Process.Pid
	close(started)

	_ = cmd.Wait() // ProcessState says how it ended
	killChildren(p.pid)
	cause := fmt.Errorf("it exited (%s)%s", cmd.ProcessState, p.output.lastWords())
	if cmd.ProcessState.Exited() || p.doomed.Err() == nil {
		p.exit = cause
	}
	p.onExit(cause)
}

// blame gives the best account of a start that failed, once the process is gone.
func (p *program) blame(err error) error {
	if p.exit != nil {
		return p.exit
	}
	// go-plugin has no error types, and its first line says it all.
	first, _, _ := strings.Cut(err.Error(), "\n")
	if strings.HasPrefix(first, "incompatible") {
		return fmt.Errorf("it speaks another protocol version; rebuild it for this Trellis (%s)", first)
	}
	if strings.HasPrefix(first, "Unrecognized") {
		return fmt.Errorf("it is not a plugin, or it wrote to standard output before serving (%.200s)", first)
	}
	return err
}

// removeSocket, once the host is connected, leaves nothing for others to
// connect to and nothing behind after a kill.
func (p *program) removeSocket() { _ = os.RemoveAll(p.socketDir) }

func (p *program) Wait(context.Context) error {
	<-p.alive.Done()
	return nil
}

func (p *program) Kill(context.Context) error {
	p.kill()
	return nil
}

func (p *program) ID() string                      { return strconv.Itoa(p.pid) }
func (p *program) Name() string                    { return p.path }
func (p *program) Stdout() io.ReadCloser           { return p.stdout }
func (p *program) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *program) Diagnose(context.Context) string { return "" }

func (p *program) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (p *program) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
