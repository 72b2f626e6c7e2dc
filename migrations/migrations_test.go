package migrations

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"github.com/uptrace/bun/schema"
	_ "modernc.org/sqlite"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func TestAMigrationCommitsWithItsVersionOrNotAtAll(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, url string) {
		driver, dialect := "pgx", schema.Dialect(pgdialect.New())
		if url == "" {
			driver, dialect, url = "sqlite", sqlitedialect.New(), filepath.Join(t.TempDir(), "db")
		}
		conn, err := sql.Open(driver, url)
		require.NoError(t, err)
		defer conn.Close()
		db := bun.NewDB(conn, dialect)

		first := &fstest.MapFile{Data: []byte("CREATE TABLE a (x {name})")}
		broken := &fstest.MapFile{Data: []byte("CREATE TABLE b (x {bytes}); nonsense")}
		mended := &fstest.MapFile{Data: []byte("CREATE TABLE b (x {bytes})")}
		require.NoError(t, apply(t.Context(), db, fstest.MapFS{"1/a.sql": first}))
		require.ErrorContains(t, apply(t.Context(), db, fstest.MapFS{"1/a.sql": first, "2/b.sql": broken}), "2/b.sql")
		for range 2 {
			require.NoError(t, apply(t.Context(), db, fstest.MapFS{"1/a.sql": first, "2/b.sql": mended}))
		}
		_, err = conn.ExecContext(t.Context(), "SELECT x FROM b")
		require.NoError(t, err)
		require.ErrorIs(t, apply(t.Context(), db, fstest.MapFS{"1/a.sql": first}), ErrNewer)
	})
}
