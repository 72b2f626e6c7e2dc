package dbtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// ErrNotInstalled means that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("the PostgreSQL server is not installed")

// Server is a throwaway PostgreSQL on loopback. It is stopped and its files are
// removed when it is closed, or when this process ends in any way.
type Server struct {
	bin, dir string
	owner    *syscall.SysProcAttr // how its programs are run
	password string
	port     int
	close    func() error
}

// Start makes and starts a server with PostgreSQL's defaults, fsync included,
// changed by settings of the form name=value. The context bounds only the start.
func Start(ctx context.Context, settings ...string) (*Server, error) {
	bin, err := findPrograms(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "trellis-postgres-")
	if err != nil {
		return nil, fmt.Errorf("make PostgreSQL's folder: %w", err)
	}
	s := &Server{bin: bin, dir: dir, password: rand.Text()}
	if err := s.watch(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := s.create(ctx, settings); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	// Another process may take a free port before the server does.
	for range 3 {
		if s.port, err = freePort(); err == nil {
			err = s.control(ctx, "start")
		}
		if err == nil {
			return s, nil
		}
	}
	return nil, errors.Join(err, s.Close())
}

// URL is the superuser's address for the database "postgres".
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", s.password, s.port)
}

// NewDatabase makes an empty database, which lasts as long as the server.
func (s *Server) NewDatabase(ctx context.Context) (url string, err error) {
	_, url, err = createDatabase(ctx, s.URL())
	return url, err
}

// Crash stops the server at once, with no checkpoint, so that the next start has
// to recover from the write-ahead log.
func (s *Server) Crash() error {
	return s.run(context.Background(), "pg_ctl", "stop", "--mode=immediate")
}

// Restart starts the server again at the same address, after a clean stop if it
// is running. It returns when the server takes connections.
func (s *Server) Restart(ctx context.Context) error {
	return s.control(ctx, "restart")
}

// Close stops the server and removes its files. It may be called again.
func (s *Server) Close() error {
	return s.close()
}

func findPrograms(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	bin := strings.TrimSpace(string(out))
	if err == nil { // pg_config also comes with the client alone.
		_, err = exec.LookPath(filepath.Join(bin, "initdb"))
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrNotInstalled, err)
	}
	return bin, nil
}

// watch starts a process that cleans up once its standard input closes, which
// happens even when this process is killed.
func (s *Server) watch() (err error) {
	if s.owner, err = takeOwnership(s.dir); err != nil {
		return err
	}
	watcher := s.command(context.Background(), watcherCommand[0], watcherCommand[1:]...)
	watcher.Env = append(watcher.Env, "PG_CTL="+filepath.Join(s.bin, "pg_ctl"), "SERVER_DIR="+s.dir)
	lifeline, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return fmt.Errorf("start PostgreSQL's watcher: %w", err)
	}
	s.close = sync.OnceValue(func() error {
		if err := errors.Join(lifeline.Close(), watcher.Wait()); err != nil {
			return fmt.Errorf("remove the PostgreSQL in %s: %w", s.dir, err)
		}
		return nil
	})
	return nil
}

func (s *Server) create(ctx context.Context, settings []string) error {
	conf := []byte("listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return fmt.Errorf("setting %q is not of the form name=value", setting)
		}
		conf = fmt.Appendf(conf, "%s = '%s'\n", name, strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(value))
	}
	// A password keeps the machine's other users out. The folder hides its file.
	passwordFile := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(s.password), 0o600), os.Chmod(passwordFile, 0o644)); err != nil {
		return fmt.Errorf("write PostgreSQL's password: %w", err)
	}
	err := s.run(ctx, "initdb", "--username=postgres", "--auth=password", "--pwfile="+passwordFile,
		"--encoding=UTF8", "--locale=C", "--no-sync")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.dir, "data", "postgresql.auto.conf"), conf, 0o600); err != nil {
		return fmt.Errorf("write PostgreSQL's settings: %w", err)
	}
	return nil
}

// control starts or restarts the server, and adds its log to a failure.
func (s *Server) control(ctx context.Context, action string) error {
	logFile := filepath.Join(s.dir, "log")
	err := s.run(ctx, "pg_ctl", action, "--wait", "--log="+logFile, fmt.Sprintf("--options=-p %d", s.port))
	if err != nil {
		log, _ := os.ReadFile(logFile) // There may be none yet.
		return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-2000):])
	}
	return nil
}

func (s *Server) run(ctx context.Context, program string, args ...string) error {
	cmd := s.command(ctx, filepath.Join(s.bin, program), args...)
	cmd.WaitDelay = time.Second // On Windows the server inherits pg_ctl's output and keeps it open.
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("run %s: %w\n%s", program, err, out)
	}
	return nil
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = filepath.Dir(s.dir) // The owner may have no right to ours.
	cmd.Env = append(os.Environ(), "PGDATA="+filepath.Join(s.dir, "data"), "LC_ALL=C")
	cmd.SysProcAttr = s.owner
	return cmd
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
