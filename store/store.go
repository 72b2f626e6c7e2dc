// Package store keeps workflows and executions in PostgreSQL or SQLite. It holds
// all of the engine's SQL, written once; what differs between the two databases
// is behind the dialect interface.
//
// Queries go through bun. The statements on an execution's way from start to
// finish are bound and prepared instead, because bun writes values into the text
// of a query, which the database must then parse and plan each time.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/migrations"
)

// Errors that callers act on.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a commit was fenced off, and stored nothing.
	ErrConflict = errors.New("the execution has changed since it was read")
	// ErrUnavailable means that the database did not answer, so trying again may
	// help. A write that fails so may still have been made.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrWrongKey means that the passphrase is not the one the database was set up with.
	ErrWrongKey = errors.New("the key is not the one that protects this database's secrets")
	// ErrInUse means that another process has the SQLite file open.
	ErrInUse = errors.New("another Trellis server is using this SQLite file; several servers need PostgreSQL")
)

// Config says which database to open.
type Config struct {
	// URL is a PostgreSQL connection URL.
	URL string
	// Path is a SQLite file, used if there is no URL. With neither, the store is
	// in memory and is gone when closed.
	Path string
	// Passphrase protects the secrets in the database.
	Passphrase string
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	dialect dialect
	// SQLite has one writer beside a pool of readers; on PostgreSQL these are the same.
	reader, writer *bun.DB
	key            *secrets.Key
	committer      *committer
	// noticed counts the notices that this store has written.
	noticed atomic.Int64

	executions, records *rowReader
}

// dialect is all that differs between the databases.
type dialect interface {
	databases() (reader, writer *bun.DB)
	// leases is where servers' leases are kept, which must not queue behind other queries.
	leases() *bun.DB
	// exclusive reports whether no other server can be using the database.
	exclusive() bool
	// now is SQL for the database's clock, in microseconds.
	now() string
	// lock is the clause by which a SELECT holds its rows until the transaction ends.
	lock() string
	// skipLocked is the clause by which a SELECT claims rows without queueing for them.
	skipLocked() string
	// amongList is the condition that a value is in the list bound as $1, and list gives what to bind.
	amongList() string
	list(values []string) any
	// writers is how many group commits may be under way at once.
	writers() int
	// write runs fenced statements, and then, if rest is not nil, those that it
	// gives for the executions that passed, all in one transaction.
	write(ctx context.Context, fenced []*bulk, rest func(passed map[string]bool) []*bulk) (passed map[string]bool, err error)
	// refused reports whether the database has turned a statement down for what
	// it holds, so that it was not made and never will be.
	refused(err error) bool
	// reclaim gives free space back to the file system.
	reclaim(ctx context.Context) error
	close() error
}

// Open connects to the database and migrates it.
func Open(ctx context.Context, config Config) (_ *Store, err error) {
	s := &Store{}
	if config.URL != "" {
		s.dialect, err = openPostgres(ctx, config.URL)
	} else {
		s.dialect, err = openSQLite(config.Path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	s.reader, s.writer = s.dialect.databases()
	if err := s.prepare(ctx, config); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w", err), s.dialect.close())
	}
	s.committer = newCommitter(s.dialect)
	return s, nil
}

func (s *Store) prepare(ctx context.Context, config Config) (err error) {
	if err := migrations.Apply(ctx, s.writer); err != nil {
		return err
	}
	if err := s.unlock(ctx, config); err != nil {
		return err
	}
	if s.executions, err = newRowReader(ctx, s.dialect, executionColumns, (*recordRow).fields); err != nil {
		return err
	}
	s.records, err = newRowReader(ctx, s.dialect, recordColumns, (*recordRow).allFields)
	return err
}

// Close waits for the commits under way and disconnects.
func (s *Store) Close() error {
	s.committer.writes.Close()
	return s.dialect.close()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.wrap("reaching the database", s.reader.PingContext(ctx))
}

// Exclusive reports whether this is the only server that can use the database.
func (s *Store) Exclusive() bool { return s.dialect.exclusive() }

// wrap says what was being done, and sorts a database's error for callers.
func (s *Store) wrap(doing string, err error) error { return wrap(s.dialect, doing, err) }

func wrap(d dialect, doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s: %w", doing, ErrNotFound)
	case d.refused(err) || errors.Is(err, ErrConflict) || errors.Is(err, context.Canceled):
		return fmt.Errorf("%s: %w", doing, err)
	}
	return fmt.Errorf("%s: %w: %w", doing, ErrUnavailable, err)
}
