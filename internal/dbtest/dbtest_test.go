package dbtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestEachTestGetsAnEmptyDatabaseThatIsDroppedAfterwards(t *testing.T) {
	t.Parallel()
	kept := Postgres(t)
	require.NoError(t, execute(t.Context(), kept, "CREATE TABLE mine ()"))

	var name string
	t.Run("other", func(t *testing.T) {
		url := Postgres(t)
		require.Equal(t, "0", query(t, url, "SELECT count(*)::text FROM pg_stat_user_tables"))
		name = query(t, url, "SELECT current_database()")
		_, err := pgx.Connect(t.Context(), url) // Left open: it must not stop the drop.
		require.NoError(t, err)
	})
	require.Equal(t, "0", query(t, kept, "SELECT count(*)::text FROM pg_database WHERE datname = $1", name))
}

func TestEachRunsOnBothDatabases(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, url string) {
		require.Equal(t, strings.HasSuffix(t.Name(), "/sqlite"), url == "")
	})
}

func TestServerKeepsCommitsAcrossACrash(t *testing.T) {
	t.Parallel()
	requirePrograms(t)
	server, err := Start(t.Context(), "cluster_name=it's mine")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	url, err := server.NewDatabase(t.Context())
	require.NoError(t, err)
	require.Equal(t, "on", query(t, url, "SHOW fsync"))
	require.Equal(t, "it's mine", query(t, url, "SHOW cluster_name"))
	require.NoError(t, execute(t.Context(), url, "CREATE TABLE kept AS SELECT 'yes' AS answer"))

	require.NoError(t, server.Crash())
	require.Error(t, execute(t.Context(), url, "SELECT"))
	for range 2 { // From a crash, then while running.
		require.NoError(t, server.Restart(t.Context()))
		require.Equal(t, "yes", query(t, url, "SELECT answer FROM kept"))
	}

	require.NoError(t, server.Close())
	require.Error(t, execute(t.Context(), url, "SELECT"))
	require.NoDirExists(t, server.dir)
}

func TestServerEndsWithAKilledProcess(t *testing.T) {
	t.Parallel()
	if os.Getenv("DBTEST_CHILD") != "" {
		server, err := Start(context.Background(), "fsync=off")
		require.NoError(t, err)
		fmt.Printf("%s %s\n", server.URL(), server.dir)
		_, _ = io.Copy(io.Discard, os.Stdin)
		require.NoError(t, server.Close())
		return
	}
	requirePrograms(t)
	child := rerun(t, t.Name(), "DBTEST_CHILD=1")
	_, err := child.StdinPipe()
	require.NoError(t, err)
	output, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	url, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
	require.NoError(t, execute(t.Context(), url, "SELECT"))

	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	require.Eventually(t, func() bool {
		_, err := os.Stat(dir)
		return errors.Is(err, fs.ErrNotExist)
	}, patience, 10*time.Millisecond)
	require.Error(t, execute(t.Context(), url, "SELECT"))
}

func TestWithoutPostgresTestsSkipUnlessItIsRequired(t *testing.T) {
	t.Parallel()
	const test = "TestEachRunsOnBothDatabases"
	nowhere := []string{"PATH=" + t.TempDir(), "TRELLIS_TEST_DB=", "TRELLIS_TEST_REQUIRE_DB="}

	child := rerun(t, test, nowhere...)
	child.Args = append(child.Args, "-test.v")
	output, err := child.CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(output), "SKIP: "+test+"/postgres")

	output, err = rerun(t, test, append(nowhere, "TRELLIS_TEST_REQUIRE_DB=1")...).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), ErrNotInstalled.Error())

	output, err = rerun(t, test, append(nowhere, "TRELLIS_TEST_REQUIRE_DB=1", "TRELLIS_TEST_DB="+Postgres(t))...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// rerun prepares to run one test of this package in another process.
func rerun(t *testing.T, test string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

func requirePrograms(t *testing.T) {
	if _, err := findPrograms(t.Context()); err != nil && os.Getenv("TRELLIS_TEST_REQUIRE_DB") == "" {
		t.Skip(err)
	}
}

func query(t *testing.T, url, statement string, args ...any) (result string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	require.NoError(t, conn.QueryRow(t.Context(), statement, args...).Scan(&result))
	require.NoError(t, conn.Close(t.Context()))
	return result
}

func BenchmarkPostgres(b *testing.B) {
	Postgres(b)
	b.Run("create and drop", func(b *testing.B) {
		for range b.N {
			Postgres(b)
		}
	})
}
