// Package dbtest gives tests and benchmarks real PostgreSQL and MariaDB databases.
//
// Tests use the server that TRELLIS_TEST_DB names, whose user must be allowed to
// create databases. Without it, each test process starts a throwaway server from
// the programs in `pg_config --bindir`. With neither, the tests that need
// PostgreSQL are skipped, or fail if TRELLIS_TEST_REQUIRE_DB is set. MariaDB is
// always a throwaway server, and is skipped or required in the same way.
package dbtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"
)

// patience bounds one step, such as starting a server, on a busy machine.
const patience = 2 * time.Minute

// shared is the test process's throwaway server, started when first needed.
var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Main runs the tests and then stops the servers that they started, if any:
//
//	func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }
func Main(m *testing.M) int {
	code := m.Run()
	var err error
	if shared.server != nil {
		err = shared.server.Close()
	}
	if mariaDB.close != nil {
		err = errors.Join(err, mariaDB.close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dbtest:", err)
		return max(code, 1)
	}
	return code
}

// Postgres gives the URL of an empty database that is the test's own, and drops
// the database when the test ends.
func Postgres(tb testing.TB) string {
	tb.Helper()
	admin, err := serverURL()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("TRELLIS_TEST_REQUIRE_DB") == "" {
		tb.Skipf("%v; install it or set TRELLIS_TEST_DB", err)
	}
	if err != nil {
		tb.Fatalf("dbtest: %v", err)
	}
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	name, url, err := createDatabase(ctx, admin)
	if err != nil {
		tb.Fatalf("dbtest: %v", err)
	}
	tb.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if err := dropDatabase(ctx, admin, name); err != nil {
			tb.Errorf("dbtest: %v", err)
		}
	})
	return url
}

// Each runs test as two parallel subtests: "sqlite", with an empty URL, and
// "postgres", with one from [Postgres].
func Each(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, "")
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}

func serverURL() (string, error) {
	if url := os.Getenv("TRELLIS_TEST_DB"); url != "" {
		return url, nil
	}
	shared.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		shared.server, shared.err = Start(ctx, "fsync=off", "full_page_writes=off", "max_connections=400")
	})
	if shared.err != nil {
		return "", shared.err
	}
	return shared.server.URL(), nil
}
