package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

type sqlite struct {
	reader, writer *bun.DB
	file           *flock.Flock
	// log is the path of the write-ahead log, if there is one.
	log        string
	maxLogSize int64

	// These are used by the one writer alone.
	prepared    map[*statement]*sql.Stmt
	triedAtSize int64
}

func openSQLite(path string) (*sqlite, error) {
	s := &sqlite{prepared: map[*statement]*sql.Stmt{}}
	if path == "" {
		db, err := openSQLitePool(":memory:", 1)
		s.reader, s.writer = db, db
		return s, err
	}
	name, err := s.claimFile(path)
	if err != nil {
		return nil, err
	}
	// FULL flushes the log at each commit.
	s.writer, err = openSQLitePool(name+"&_txlock=immediate&_pragma=auto_vacuum(INCREMENTAL)&_pragma=journal_mode(WAL)"+
		"&_pragma=synchronous(FULL)&_pragma=wal_autocheckpoint(4000)&_pragma=cache_size(-4000)", 1)
	if err == nil {
		s.reader, err = openSQLitePool(name+"&_pragma=query_only(1)", max(4, runtime.GOMAXPROCS(0)))
	}
	if err != nil {
		return nil, errors.Join(err, s.file.Unlock())
	}
	return s, nil
}

// claimFile locks the file against other servers, and gives its name for the driver.
func (s *sqlite) claimFile(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	s.file = flock.New(path + ".lock")
	if locked, err := s.file.TryLock(); err != nil {
		return "", err
	} else if !locked {
		return "", ErrInUse
	}
	// Made here so that it is private; SQLite gives its log the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return "", errors.Join(err, s.file.Unlock())
	}
	// SQLite keeps the log beside the file itself, not beside a link to it.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", errors.Join(err, s.file.Unlock())
	}
	s.log, s.maxLogSize = path+"-wal", maxLogSize
	return sqliteName(path), nil
}

// sqliteName gives the driver's name for the file at an absolute path.
func sqliteName(path string) string {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return fmt.Sprintf("%s?_pragma=busy_timeout(%d)", &name, busyTimeout.Milliseconds())
}

func openSQLitePool(name string, connections int) (*bun.DB, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return bun.NewDB(db, sqlitedialect.New()), nil
}

func (s *sqlite) databases() (reader, writer *bun.DB) { return s.reader, s.writer }
func (s *sqlite) leases() *bun.DB                     { return s.writer }
func (*sqlite) exclusive() bool                       { return true }
func (*sqlite) now() string                           { return "CAST(unixepoch('subsec') * 1000000 AS INTEGER)" }
func (*sqlite) lock() string                          { return "" }
func (*sqlite) skipLocked() string                    { return "" }
func (*sqlite) amongList() string                     { return "IN (SELECT value FROM json_each($1))" }
func (*sqlite) writers() int                          { return 1 }

func (*sqlite) list(values []string) any {
	list, _ := json.Marshal(values) // fails only for text that is not UTF-8
	return string(list)
}

func (s *sqlite) close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.file != nil {
		err = errors.Join(err, s.file.Unlock())
	}
	return err
}

func (*sqlite) refused(err error) bool {
	sqliteErr, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return false
	}
	primary := sqliteErr.Code() & 0xff
	return primary == codes.SQLITE_TOOBIG || primary == codes.SQLITE_CONSTRAINT || primary == codes.SQLITE_MISMATCH
}

func (s *sqlite) write(ctx context.Context, fenced []*bulk, rest func(map[string]bool) []*bulk) (map[string]bool, error) {
	// A local file always answers, and watching a context costs the driver a goroutine a row.
	ctx = context.WithoutCancel(ctx)
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	s.boundLog(ctx)
	passed := map[string]bool{}
	return passed, s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if err := s.run(ctx, tx, fenced, passed); err != nil || rest == nil {
			return err
		}
		return s.run(ctx, tx, rest(passed), nil)
	})
}

// prepare readies the statements before a transaction takes the only connection.
func (s *sqlite) prepare(ctx context.Context) error {
	for _, each := range commitStatements {
		if s.prepared[each] != nil {
			continue
		}
		row := each.parameters(func(c column, n string) string { return "?" + n + " AS " + c.name })
		prepared, err := s.writer.DB.PrepareContext(ctx, strings.Replace(each.sql, "{rows}", "(SELECT "+row+") AS r", 1))
		if err != nil {
			return err
		}
		s.prepared[each] = prepared
	}
	return nil
}

func (s *sqlite) run(ctx context.Context, tx bun.Tx, bulks []*bulk, passed map[string]bool) error {
	for _, b := range bulks {
		prepared := tx.StmtContext(ctx, s.prepared[b.statement])
		for _, row := range b.rows {
			written, err := affected(prepared.ExecContext(ctx, row...))
			if err != nil {
				return err
			}
			if written > 0 && passed != nil {
				passed[row[0].(string)] = true
			}
		}
	}
	return nil
}
