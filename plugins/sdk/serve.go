package sdk

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// Serve offers node types to the Trellis that started this program, until that
// stops it or is gone. Nothing may be written to standard output before it is
// called; what is written later goes to the server's log.
func Serve(types ...Instruction) {
	service, err := newService(types)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	handshake := wire.Handshake()
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This is a Trellis plugin, with the node types %v.\nPut it in a folder, and name that with trellis serve --plugins or trellis run --plugins.\n",
			service.registry.Types())
		os.Exit(1)
	}
	go exitWithHost()
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go service.exitAfterSteps(terminated)
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         goplugin.PluginSet{"instructions": registrar{service: service}},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(wire.MaxMessage),
				grpc.StaticStreamWindowSize(wire.Window), grpc.StaticConnWindowSize(wire.Window))...)
		},
	})
}

// exitWithHost waits on standard input, which the host holds open for as long as it lives.
func exitWithHost() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// exitAfterSteps lets the steps under way finish, because a service manager sends
// SIGTERM to the plugins at the same moment as to the server, which waits for them.
func (s *service) exitAfterSteps(terminated <-chan os.Signal) {
	<-terminated
	s.stepping.Lock()
	time.Sleep(100 * time.Millisecond) // gRPC has no way to flush the last reply
	os.Exit(0)
}

// registrar is the form in which go-plugin takes a gRPC service.
type registrar struct {
	goplugin.NetRPCUnsupportedPlugin
	service *service
}

func (r registrar) GRPCServer(_ *goplugin.GRPCBroker, server *grpc.Server) error {
	pluginv1.RegisterPluginServer(server, r.service)
	return nil
}

func (registrar) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pluginv1.NewPluginClient(conn), nil
}
