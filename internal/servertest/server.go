package servertest

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Key is every server's TRELLIS_KEY, so that several can share a database.
const Key = "a key that protects nothing but test data"

// Options set a server up. The zero Options give one on SQLite in a new folder.
type Options struct {
	// Database is a postgres:// URL, or empty for SQLite.
	Database string
	DataDir  string
	// Args and Env come last, so they override the rest. Env holds NAME=VALUE.
	Args, Env []string
}

// Server is a run of trellis serve on a loopback port, and its restarts.
type Server struct {
	// Process is the latest run.
	*Process
	// Options may be changed before a restart.
	Options Options
	// Address is the host and port, and URL the same for HTTP.
	Address, URL string
	Token        string
	Client       *client.Client

	t testing.TB
}

// New prepares a server, and does not start it.
func New(t testing.TB, options Options) *Server {
	options.DataDir = cmp.Or(options.DataDir, t.TempDir())
	return &Server{Options: options, Address: "127.0.0.1:0", Token: secrets.NewToken(), t: t}
}

// Start starts a server, and returns once it answers.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := New(t, options)
	s.Restart()
	return s
}

// ServeCommand prepares the command that runs the server, for a start that is meant to fail.
func (s *Server) ServeCommand() *exec.Cmd {
	s.t.Helper()
	args := []string{"serve", "--listen", s.Address, "--data", s.Options.DataDir, "--db", s.Options.Database}
	cmd := Command(s.t, append(args, s.Options.Args...)...)
	cmd.Env = slices.Concat(cmd.Env, []string{"TRELLIS_TOKEN=" + s.Token, "TRELLIS_KEY=" + Key}, s.Options.Env)
	return cmd
}

// Restart runs the server again on the same address and data, and returns once
// it answers. A run that is still going is killed first.
func (s *Server) Restart() {
	s.t.Helper()
	if s.Process != nil {
		s.Kill()
	}
	s.Process = Spawn(s.t, s.ServeCommand())
	s.Address = s.AwaitLog(`listening\W+address\W+(127\.0\.0\.1:\d+)\D`)[1]
	s.URL = "http://" + s.Address
	s.Client = client.New(s.URL, s.Token)
}

// Stop ends the server with SIGTERM, and requires that it exits with status 0.
func (s *Server) Stop() {
	s.t.Helper()
	s.Signal(syscall.SIGTERM)
	require.Zero(s.t, s.Wait().Status)
}

// Command prepares a run of the program that talks to this server.
func (s *Server) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := Command(s.t, args...)
	cmd.Env = append(cmd.Env, "TRELLIS_SERVER="+s.URL, "TRELLIS_TOKEN="+s.Token)
	return cmd
}

// Publish saves a workflow, given as the text of its file.
func (s *Server) Publish(text string) {
	s.t.Helper()
	file, problems := nodes.Parse([]byte(text))
	require.Empty(s.t, problems)
	_, err := s.Client.PutWorkflow(s.t.Context(), file.Workflow.Key, []byte(text))
	require.NoError(s.t, err)
}

// PublishFile saves the workflow in a file.
func (s *Server) PublishFile(path string) {
	s.t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(s.t, err)
	s.Publish(string(text))
}

// SetEnv stores a variable that is not a secret.
func (s *Server) SetEnv(name string, value any) {
	s.t.Helper()
	_, err := s.Client.SetEnv(s.t.Context(), name, value, false)
	require.NoError(s.t, err)
}

// Begin starts a workflow, and gives the execution's id.
func (s *Server) Begin(key string, input any) string {
	s.t.Helper()
	execution, err := s.Client.Start(s.t.Context(), key, client.StartRequest{Input: input}, 0)
	require.NoError(s.t, err)
	return execution.ID
}

// Finished waits for an execution to finish.
func (s *Server) Finished(id string) client.Execution {
	s.t.Helper()
	execution, err := s.Client.Execution(s.t.Context(), id, patience)
	require.NoError(s.t, err)
	require.True(s.t, execution.Status.Final(), "the execution is still %s", execution.Status)
	return execution
}
