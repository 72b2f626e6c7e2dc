package dbtest

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // for sql.Open
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // for sql.Open
)

// SourceKinds lists the kinds of database that a data source can be.
var SourceKinds = []string{"postgres", "mysql", "sqlite"}

// Source is a database of a user's own, and their own program's connection to it.
type Source struct {
	*sql.DB
	Kind, URL string

	tb testing.TB
}

// NewSource makes an empty database of one of the SourceKinds.
func NewSource(tb testing.TB, kind string) *Source {
	tb.Helper()
	s := &Source{Kind: kind, tb: tb}
	var err error
	switch kind {
	case "postgres":
		s.URL = Postgres(tb)
		s.DB, err = sql.Open("pgx", s.URL)
	case "mysql":
		s.URL = MariaDB(tb)
		address, _ := url.Parse(s.URL) // it was just made
		s.DB, err = sql.Open("mysql", address.User.String()+"@tcp("+address.Host+")"+address.Path)
	default:
		path := filepath.Join(tb.TempDir(), "source.db")
		s.URL = "sqlite://" + path
		s.DB, err = sql.Open("sqlite", "file:"+path+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_txlock=immediate")
	}
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}

// EachSource runs test as a parallel subtest for each of the SourceKinds.
func EachSource(t *testing.T, test func(t *testing.T, source *Source)) {
	t.Helper()
	for _, kind := range SourceKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, NewSource(t, kind))
		})
	}
}

// Pick gives the one of three texts that is for the source's kind.
func (s *Source) Pick(postgres, mysql, sqlite string) string {
	return map[string]string{"postgres": postgres, "mysql": mysql, "sqlite": sqlite}[s.Kind]
}

// Do runs statements, in which {id} is a primary key that counts by itself, {instant} a
// time with a zone, {datetime} one without, and {bytes} a type for bytes.
func (s *Source) Do(statements ...string) {
	s.tb.Helper()
	types := strings.NewReplacer(
		"{id}", s.Pick("BIGSERIAL PRIMARY KEY", "BIGINT AUTO_INCREMENT PRIMARY KEY", "INTEGER PRIMARY KEY"),
		"{instant}", s.Pick("TIMESTAMPTZ", "TIMESTAMP(6) NULL", "TIMESTAMP"),
		"{datetime}", s.Pick("TIMESTAMP", "DATETIME(6)", "DATETIME"),
		"{bytes}", s.Pick("BYTEA", "LONGBLOB", "BLOB"),
	)
	for _, statement := range statements {
		_, err := s.ExecContext(s.tb.Context(), types.Replace(statement))
		require.NoError(s.tb, err, statement)
	}
}

// Texts gives the one column of a query's rows, joined by spaces.
func (s *Source) Texts(query string) string {
	s.tb.Helper()
	rows, err := s.QueryContext(s.tb.Context(), query)
	require.NoError(s.tb, err)
	defer rows.Close()
	var texts []string
	for rows.Next() {
		var text sql.NullString
		require.NoError(s.tb, rows.Scan(&text))
		texts = append(texts, text.String)
	}
	require.NoError(s.tb, rows.Err())
	return strings.Join(texts, " ")
}

// Series is a subquery whose column n counts from 1 to count.
func Series(count int) string {
	const digits = "(SELECT 0 AS d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	sum, from := "1", []string{}
	for scale := 1; scale < count || scale == 1; scale *= 10 {
		sum += fmt.Sprintf(" + %d * t%[1]d.d", scale)
		from = append(from, fmt.Sprintf("%s t%d", digits, scale))
	}
	return fmt.Sprintf("(SELECT %s AS n FROM %s WHERE %[1]s <= %[3]d) series", sum, strings.Join(from, ", "), count)
}

// Samples gives the columns of a table, and a row for it in JSON, whose values are easily spoilt.
func (s *Source) Samples() (definition, row string) {
	// SQLite keeps no more digits than a float has.
	exact := s.Pick("12345678901234567890.0123456789", "12345678901234567890.0123456789", "1234567.89")
	definition = "(id {id}, big BIGINT, exact DECIMAL(30, 10), rough DOUBLE PRECISION, flag BOOLEAN, day DATE, wall {datetime}, moment {instant}, doc JSON, raw {bytes}, note TEXT, nothing_yet TEXT" +
		s.Pick(", list INT[])", ")", ")")
	return definition, `{"id": 1, "big": 9007199254740993, "exact": ` + exact + `, "rough": 0.30000000000000004, "flag": true, "day": "2025-01-31",
		"wall": "2025-01-31T09:30:00.123456` + s.Pick("", "", "Z") + `", "moment": "2025-07-31T09:30:00.5Z",
		"doc": {"n": 123456789012345678901234567890, "list": [null, "é"]}, "raw": "AP8Q", "note": "{\"a\": 1} '\\ 🙂\n", "nothing_yet": null` +
		s.Pick(`, "list": [[1, null], [3, 4]]}`, "}", "}")
}
