// Package sources reads and writes users' own databases: PostgreSQL, MySQL or
// MariaDB, and SQLite. Each operation is written once, and what differs between
// them is behind the dialect interface.
//
// It uses database/sql rather than bun, which writes values into the text of a
// query. Here every value is bound, and every name comes from the database's own
// catalog. Values are JSON values, as package variables defines them.
package sources

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// Limits on what one statement gives back.
const (
	maxRows       = 10_000
	maxResultSize = 16 << 20
)

const (
	connections    = 16
	connectTimeout = 5 * time.Second
	idleConnection = time.Minute
	// stalledAfter is how long a database lets a silent server hold its locks.
	stalledAfter = 2 * time.Minute
)

// The tables that Trellis keeps in a source.
const (
	receiptsTable = "trellis_receipts"
	outboxPrefix  = "trellis_changes_"
)

func isOwnTable(name string) bool {
	name = strings.ToLower(name[strings.LastIndex(name, ".")+1:])
	return name == receiptsTable || strings.HasPrefix(name, outboxPrefix)
}

var errEngineDatabase = errors.New("this database holds a Trellis server's own tables; keep your data in another one")

// dialect is all that differs between the databases, but for the triggers in [capturer].
type dialect interface {
	// open makes the pools, which are the same one except on SQLite.
	open(address Address, engineFiles []string) (reader, writer *sql.DB, err error)
	// survey learns about the server, on the first connection.
	survey(ctx context.Context, db *sql.DB) (facts, error)
	// describe reads a table's columns, and gives nil if there is no such table.
	describe(ctx context.Context, q querier, name string) (*Table, error)
	// tablesSQL lists the names that describe knows.
	tablesSQL() string
	// typeOf sorts a column of a result by the driver's name for its type.
	typeOf(name string) columnType

	quote(name string) string
	// bind gives the SQL and the argument for a statement's nth value.
	bind(n int, value any) (string, any)
	// in tests what stands before it against a list of values.
	in(b *builder, negated bool, values []any) string
	like(column, pattern string, foldCase bool) string
	// holdsAll tests whether one JSON list has every element of another.
	holdsAll(whole, part string) string
	// asJSON is a JSON or array column as holdsAll takes it.
	asJSON(column string) string
	// moment is a date, or a column of dates, in the form in which they compare.
	moment(operand string) string
	// timeLayout writes a time in UTC as the database takes it.
	timeLayout() string

	// tableSQL turns the placeholders in the definition of one of Trellis's tables into types.
	tableSQL(definition string) string
	// claimSQL inserts a receipt unless it is there, and shows its chain to triggers.
	claimSQL(table string) string
	// classify sorts an error.
	classify(err error) errorClass

	capturer
}

// facts is what a dialect has learnt about its server.
type facts struct {
	// schema qualifies the names of Trellis's tables, with its dot.
	schema string
	// returning is set if an INSERT can give back its row.
	returning bool
	// privileged is set if the account can reach past its own database.
	privileged bool
}

type errorClass int

const (
	// unanswered is an error that did not come from the database.
	unanswered errorClass = iota
	refused
	// collided is a deadlock or a serialization failure, which a repeat may escape.
	collided
	readOnly
)

// querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// Source is an open database. It is safe for concurrent use.
type Source struct {
	Name string
	Kind Kind

	outbox         outbox
	pool           *Pool
	dialect        dialect
	reader, writer *sql.DB
	facts
	tables tableCache
	// hasReceipts is set once the table of receipts is known to be there.
	hasReceipts atomic.Bool
	// prunedAt is when old receipts were last looked for, in Unix seconds.
	prunedAt atomic.Int64
}

func (p *Pool) open(ctx context.Context, name, url string) (_ *Source, err error) {
	address, err := ParseAddress(url)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: name, Kind: address.Kind, pool: p}
	switch address.Kind {
	case Postgres:
		s.dialect = postgres{}
	case MySQL:
		s.dialect = mysql{}
	case SQLite:
		s.dialect = sqlite{}
	}
	if s.reader, s.writer, err = s.dialect.open(address, p.host.Files); err != nil {
		return nil, err
	}
	if s.facts, err = s.dialect.survey(ctx, s.reader); err != nil {
		s.close()
		if errors.Is(err, errEngineDatabase) {
			return nil, errEngineDatabase
		}
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	s.outbox = s.nameOutbox()
	return s, nil
}

func (s *Source) close() {
	// Closing fails only for connections that are already lost.
	_, _ = s.reader.Close(), s.writer.Close()
}

// Session gives a session in which each statement stands alone, for reading.
func (s *Source) Session() *Session { return &Session{source: s, q: s.reader} }

// own gives the name of one of Trellis's tables.
func (s *Source) own(table string) string { return s.schema + table }

// ensure makes one of Trellis's tables unless it is there, so that an account
// that may not create tables can use one that was made for it.
func (s *Source) ensure(ctx context.Context, table, definition string) error {
	if there, err := s.has(ctx, table); there || err != nil {
		return err
	}
	_, err := s.writer.ExecContext(ctx, s.createSQL(table, definition))
	if err == nil {
		return nil
	}
	if there, _ := s.has(ctx, table); there {
		return nil // another server was first
	}
	return fmt.Errorf("making the table %s: %w", table, err)
}

func (s *Source) createSQL(table, definition string) string {
	return "CREATE TABLE IF NOT EXISTS " + s.own(table) + " " + s.dialect.tableSQL(definition)
}

func (s *Source) has(ctx context.Context, table string) (bool, error) {
	found, err := s.dialect.describe(ctx, s.reader, strings.ReplaceAll(s.own(table), `"`, ""))
	return found != nil, err
}

func limitPool(db *sql.DB, size int) *sql.DB {
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(idleConnection)
	return db
}

// each runs a query, and scans every row into the targets before it calls visit.
func each(ctx context.Context, q querier, query string, args, targets []any, visit func()) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// builder gathers the arguments of a statement. They must be bound in the order
// in which they stand in its text.
type builder struct {
	dialect
	args []any
}

func (s *Source) builder() *builder { return &builder{dialect: s.dialect} }

// value binds null, a boolean, a number, text or bytes.
func (b *builder) value(value any) string {
	if value == nil {
		return "NULL"
	}
	text, arg := b.bind(len(b.args)+1, value)
	b.args = append(b.args, arg)
	return text
}

func (b *builder) list(values ...any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = b.value(value)
	}
	return "(" + strings.Join(marks, ", ") + ")"
}

func not(negated bool) string {
	if negated {
		return "NOT "
	}
	return ""
}
