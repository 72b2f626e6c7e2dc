package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// buildTrellis builds the server in its own module, so that the peers' dependencies cannot change it.
func buildTrellis(ctx context.Context, dir string) (binary string, err error) {
	ctx, cancel := context.WithTimeout(ctx, buildLimit)
	defer cancel()
	binary = filepath.Join(dir, "trellis")
	build := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", binary, "./cmd/trellis")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build ../cmd/trellis: %w\n%s", err, output)
	}
	return binary, nil
}

// trellisServer is a running `trellis serve` with default settings.
type trellisServer struct {
	serverSetup
	client  *trellisClient
	pid     int
	logPath string
	stop    context.CancelFunc
	exited  chan struct{}
	crash   error // why it exited unasked; read only after exited is closed
}

// serverSetup is what stays the same when a server is started again, or joined by another.
type serverSetup struct{ binary, dir, databaseURL, plugins, token, key string }

func (setup serverSetup) start(ctx context.Context) (*trellisServer, error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(setup.dir, "log-")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	ctx, stop := context.WithCancel(ctx)
	serve := exec.CommandContext(ctx, setup.binary, "serve", "--data", setup.dataDir(), "--listen", address, "--plugins", setup.plugins, "--db", setup.databaseURL)
	// The caller's own settings would change what is measured, or lead to a database in real use.
	serve.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TRELLIS_") })
	serve.Env = append(serve.Env, "TRELLIS_TOKEN="+setup.token, "TRELLIS_KEY="+setup.key)
	serve.Stdout, serve.Stderr = log, log
	serve.Cancel = func() error { return serve.Process.Signal(os.Interrupt) }
	serve.WaitDelay = stopLimit
	if err := serve.Start(); err != nil {
		stop()
		return nil, err
	}

	s := &trellisServer{serverSetup: setup, client: newTrellisClient(address, setup.token), pid: serve.Process.Pid, logPath: log.Name(), stop: stop, exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		if err := serve.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			s.crash = fmt.Errorf("trellis serve: %w", err)
		}
	}()
	if err := s.awaitReady(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (setup serverSetup) dataDir() string { return filepath.Join(setup.dir, "data") }

func freeAddress(ctx context.Context) (string, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().String(), listener.Close()
}

func (s *trellisServer) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	for {
		err := s.client.call(http.MethodGet, "/readyz", nil, nil)
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("the server exited before it was ready")
		case <-ctx.Done():
			return s.withLog(fmt.Errorf("the server is not ready: %w", err))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// withLog adds the end of the server's log to an error, if there is one.
func (s *trellisServer) withLog(err error) error {
	if err == nil {
		return nil
	}
	const shownBytes = 4 << 10
	log, readErr := os.ReadFile(s.logPath)
	return errors.Join(fmt.Errorf("%w\nthe server's log ends:\n%s", err, log[max(0, len(log)-shownBytes):]), readErr)
}

// Close stops the server, and reports it if the server did not end well.
func (s *trellisServer) Close() error {
	s.client.http.CloseIdleConnections()
	s.stop()
	<-s.exited
	return s.withLog(s.crash)
}
