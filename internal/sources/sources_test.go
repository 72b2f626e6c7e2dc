package sources

import (
	"context"
	"os"
	"strconv"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/secrets"
)

// What workflows see of this package is tested in instructions/data and triggers.
func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func visit(t *testing.T, db *dbtest.Source, use func(*Source)) {
	key, err := secrets.NewKey()
	require.NoError(t, err)
	pool := NewPool(Host{
		URL:   func(context.Context, string) (string, error) { return db.URL, nil },
		Key:   func() *secrets.Key { return key },
		Clock: clockwork.NewRealClock(),
		Warn:  func(context.Context, string, error, ...any) {},
	})
	defer pool.Close()
	require.NoError(t, pool.Use(t.Context(), "shop", func(source *Source) error { use(source); return nil }))
}

func TestAddressesInCommonFormsAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"postgresql+psycopg://a:b@host/db?sslmode=require": "postgres://a:b@host/db?sslmode=require",
		"jdbc:mariadb://host:3307/db":                      "mysql://host:3307/db",
		"mysql://a:b@tcp(host:3306)/db":                    "mysql://a:b@host:3306/db",
		"sqlite:/data/my%20shop.db?mode=ro":                "file:///data/my%20shop.db?mode=ro",
	} {
		address, err := ParseAddress(text)
		require.NoError(t, err)
		require.Equal(t, want, address.URL())
	}
	for _, text := range []string{"postgres://a:hunter2#@host/db", "postgres://a:hunter2/x@host/db", "mysql://a:hunter2@host", "sqlite:/a.db?_pragma=hunter2", "hunter2"} {
		_, err := ParseAddress(text)
		require.Error(t, err, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestParametersAreFoundOnlyOutsideQuotesAndComments(t *testing.T) {
	for _, test := range []struct {
		kind       Kind
		text, want string
	}{
		{Postgres, `SELECT :a::text, $q$ :b; $q$, E'\':b', list[1:n] /* /* :b */ :b */`, `SELECT $1::text, $q$ :b; $q$, E'\':b', list[1:n] /* /* :b */ :b */`},
		{MySQL, "SELECT '\\':b', `:b`, 1--:a # :b", "SELECT '\\':b', `:b`, 1--? # :b"},
		{SQLite, `SELECT '\', [:b], :a`, `SELECT '\', [:b], ?1`},
	} {
		params := map[string]any{"a": "text"}
		statements, err := readScript(test.kind, test.text, params)
		require.NoError(t, err)
		require.Len(t, statements, 1)
		text, err := statements[0].render(&builder{dialect: map[Kind]dialect{Postgres: postgres{}, MySQL: mysql{}, SQLite: sqlite{}}[test.kind]}, params)
		require.NoError(t, err)
		require.Equal(t, test.want, text)
	}
}

func TestARowIsReadBackWhereAnInsertCannotGiveIt(t *testing.T) {
	db := dbtest.NewSource(t, "mysql")
	db.Do("CREATE TABLE orders (id {id}, status VARCHAR(10) DEFAULT 'new')", "CREATE TABLE old (id INT) ENGINE=MyISAM")
	visit(t, db, func(source *Source) {
		source.returning = false // as on MySQL itself
		insert := func(key, table string, values map[string]any) (any, error) {
			return source.Once(t.Context(), Write{Key: key}, func(s *Session) (any, error) { return s.Insert(t.Context(), table, values) })
		}
		for _, id := range []int{1, 7} {
			values := map[string]any{}
			if id > 1 {
				values["id"] = id
			}
			row, err := insert(strconv.Itoa(id), "orders", values)
			require.NoError(t, err)
			require.Equal(t, map[string]any{"id": id, "status": "new"}, row)
		}
		_, err := insert("other", "old", nil)
		require.ErrorContains(t, err, "has no transactions")
	})
}

func TestASelectThatWritesThroughAFunctionHappensOnce(t *testing.T) {
	db := dbtest.NewSource(t, "postgres")
	db.Do("CREATE TABLE seats (id INT)", `CREATE FUNCTION book() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN
		IF EXISTS (SELECT FROM seats) THEN RETURN false; END IF; INSERT INTO seats VALUES (1); RETURN true; END $$`)
	script, err := ParseScript("SELECT book()", nil)
	require.NoError(t, err)
	visit(t, db, func(source *Source) {
		for _, key := range []string{"first", "first", "second"} {
			result, err := source.Run(t.Context(), Write{Key: key}, script, nil)
			require.NoError(t, err)
			require.Equal(t, map[string]any{"rows": []any{map[string]any{"book": key == "first"}}, "count": 1}, result)
		}
	})
}
