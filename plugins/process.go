package plugins

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// exitGrace is how long a process has to exit by itself, once asked to or once
// its connection has gone.
const exitGrace = 2 * time.Second

// process is one run of a plugin, and the connection to it.
type process struct {
	*program
	host     *Host
	name     string
	id       uint64
	verified bool
	types    []instructions.Description
	client   *goplugin.Client
	rpc      pluginv1.PluginClient
	idle     chan *stream
	calls    sync.WaitGroup

	// ctx ends when the process is fit for no more calls, and its cause says why.
	ctx  context.Context
	fail context.CancelCauseFunc
}

func startProcess(ctx context.Context, plugin *plugin) (_ *process, err error) {
	h := plugin.host
	path := filepath.Join(h.config.Dir, plugin.name)
	p := &process{host: h, name: plugin.name, id: h.serial.Add(1), idle: make(chan *stream, maxIdleStreams)}
	if p.verified, err = verify(path); err != nil {
		return nil, err
	}
	p.ctx, p.fail = context.WithCancelCause(h.ctx)
	p.program = newProgram(path, newOutput(plugin.logger, h.config.Mask), p.fail)
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  wire.Handshake(),
		Plugins:          goplugin.PluginSet{},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     2 * h.config.Limits.Start, // so that the limit below comes first
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       p.output.writer(),
		SyncStderr:       p.output.writer(),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(wire.MaxMessage), grpc.MaxCallSendMsgSize(wire.MaxMessage)),
			grpc.WithStaticStreamWindowSize(wire.Window), grpc.WithStaticConnWindowSize(wire.Window),
		},
		RunnerFunc: func(_ hclog.Logger, cmd *exec.Cmd, socketDir string) (runner.Runner, error) {
			p.env, p.socketDir = cmd.Env, socketDir
			return p.program, nil
		},
	})

	ctx, cancel := context.WithTimeoutCause(ctx, h.config.Limits.Start, fmt.Errorf("it did not answer within %s", h.config.Limits.Start))
	defer cancel()
	spare := context.AfterFunc(ctx, p.kill)
	err = p.connect(ctx)
	p.removeSocket()
	if !spare() {
		err = context.Cause(ctx)
	}
	if err != nil {
		p.kill()
		p.stop()
		return nil, p.blame(err)
	}
	h.services.Go(p.monitor)
	return p, nil
}

func (p *process) connect(ctx context.Context) error {
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	p.rpc = pluginv1.NewPluginClient(protocol.(*goplugin.GRPCClient).Conn)
	reply, err := p.rpc.Describe(ctx, &pluginv1.DescribeRequest{})
	if err != nil {
		return fmt.Errorf("it did not describe itself: %s", status.Convert(err).Message())
	}
	p.types, err = readDescriptions(reply.GetDescriptions())
	return err
}

// monitor looks for a hang. It goes on while the process is retired, for the
// sake of the calls that are left.
func (p *process) monitor() {
	limit := p.host.config.Limits.Hang
	for p.host.pause(p.alive) {
		ctx, cancel := context.WithTimeout(p.alive, limit)
		health, err := p.rpc.Health(ctx, &pluginv1.HealthRequest{})
		cancel()
		switch code := status.Code(err); {
		case code == codes.DeadlineExceeded:
			p.abort(fmt.Errorf("it hung: it did not answer for %s, and was killed", limit))
		case code == codes.Unavailable:
			p.disconnected()
		case health.GetOverdue().AsDuration() >= limit:
			p.fail(fmt.Errorf("it hung: a call was still running %s after it was cancelled", limit))
		}
	}
}

// disconnected makes sure that a process which cannot be reached is gone.
func (p *process) disconnected() {
	select {
	case <-p.alive.Done():
	case <-time.After(exitGrace):
		p.abort(errors.New("it dropped its connection, and was killed"))
	}
}

func (p *process) abort(cause error) {
	p.fail(cause)
	p.kill()
}

// explain rewords the error of a call.
func (p *process) explain(err error) error {
	switch status.Code(err) {
	case codes.ResourceExhausted:
		return fmt.Errorf("a message to or from plugin %s is over the limit of %d MiB", p.name, wire.MaxMessage>>20)
	case codes.Unavailable, codes.Canceled:
		p.disconnected()
		return fmt.Errorf("plugin %s stopped during the call: %w", p.name, context.Cause(p.ctx))
	}
	return fmt.Errorf("plugin %s did not finish the call: %s", p.name, status.Convert(err).Message())
}

// retire stops the process once its calls have finished, or the host is closed.
func (p *process) retire() {
	spare := context.AfterFunc(p.host.ctx, p.stop)
	p.calls.Wait()
	spare()
	p.stop()
}

func (p *process) stop() {
	p.fail(errors.New("it was stopped"))
	// go-plugin asks the process to exit, and would wait for ever for a hung one to agree.
	defer time.AfterFunc(exitGrace, p.kill).Stop()
	p.client.Kill()
}
