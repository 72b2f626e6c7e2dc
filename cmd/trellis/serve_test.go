package main

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestAWrongKeyIsRefused(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		server := servertest.Start(t, servertest.Options{Database: database})
		server.Publish(echo)
		server.Stop()

		message := refuse(t, withEnv(server.ServeCommand(), "TRELLIS_KEY=some other long and random text, by mistake"))
		require.Contains(t, message, "set TRELLIS_KEY to the key that it was first started with")

		server.Restart()
		server.Begin("echo", nil)
	})
}

func TestASecondServerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	first := servertest.Start(t, servertest.Options{})
	require.Contains(t, refuse(t, servertest.New(t, first.Options).ServeCommand()), "another Trellis server is using this SQLite file")
	first.Publish(echo)
}

func TestBadSettingsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	taken := servertest.Start(t, servertest.Options{}).Address
	for flag, cause := range map[string]string{
		"--listen=:0":                     "--url is required",
		"--listen=0.0.0.0:0":              "--url is required",
		"--listen=7420":                   "--listen must be a host and a port",
		"--listen=" + taken:               "choose another address",
		"--url=trellis.example.com":       "--url must be",
		"--url=https://example.com/?a=b":  "--url must be",
		"--db=mysql://127.0.0.1/trellis":  "--db must be a postgres:// URL",
		"--db=postgres://" + taken + "/t": "set TRELLIS_KEY",
		"--allow-hosts=intranet":          "is not an address",
		"--data=":                         "--data is empty",
	} {
		cmd := servertest.Command(t, "serve", "--listen=127.0.0.1:0", flag)
		require.Contains(t, refuse(t, cmd), cause)
		require.NoDirExists(t, filepath.Join(cmd.Dir, "trellis-data"))
	}
}

func TestSettingsComeFromTheEnvironmentUnlessAFlagIsGiven(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.Options{Env: []string{
		"TRELLIS_URL=https://example.com/flows/", "TRELLIS_JSON=true", "TRELLIS_LISTEN=overridden",
	}})
	server.Publish(waits)
	execution, err := server.Client.Start(t.Context(), "waits", client.StartRequest{}, 0)
	require.NoError(t, err)
	require.Regexp(t, `^https://example\.com/flows/callbacks/\w`, execution.WaitingFor[0].CallbackURL)
	require.Equal(t, "listening", decode[map[string]any](t, server.AwaitLog(`.*\n`)[0])["msg"])
}

func TestTheDatabasePasswordIsNeverShown(t *testing.T) {
	t.Parallel()
	database, err := url.Parse(dbtest.Postgres(t))
	require.NoError(t, err)
	query := database.Query()
	query.Set("sslpassword", "hunter2")
	database.RawQuery = query.Encode()
	server := servertest.Start(t, servertest.Options{Database: database.String()})
	server.Stop()
	require.Contains(t, server.Log(), database.Path)

	database.User = url.UserPassword("nobody_at_all", "hunter2")
	server.Options.Database = database.String()
	shown := server.Log() + refuse(t, server.ServeCommand()) +
		succeed(t, withEnv(servertest.Command(t, "serve", "--help"), "TRELLIS_DB="+database.String()))
	require.NotContains(t, shown, "hunter2")
}

func TestWithoutATokenOneIsKeptInTheDataFolder(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		data := filepath.Join(t.TempDir(), "new")
		server := servertest.Start(t, servertest.Options{Database: database, DataDir: data, Env: []string{"TRELLIS_TOKEN="}})
		path := filepath.Join(data, "token")
		token, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, server.Log(), path)
		require.NotContains(t, server.Log(), strings.TrimSpace(string(token)))

		server.Restart()
		succeed(t, withEnv(server.Command("workflows"), "TRELLIS_TOKEN="+string(token)))
		succeed(t, servertest.Command(t, "workflows", "--server", server.URL, "--data", data))
		require.Contains(t, refuse(t, server.Command("workflows", "--data", data)), "does not accept the token in TRELLIS_TOKEN")
	})
}
