// Package migrations holds the database schema, and brings a database up to it.
//
// Each numbered folder is one migration, whose files run in the order of their
// names. Times are microseconds since 1970. Users' values are bytes, because
// neither database's text or JSON types keep every string and number as it was.
//
// A file serves both databases. It may use the placeholders {name}
// (text that sorts by its bytes), {bytes} and {hot} (options for a table that is
// updated often), and lines that begin "-- postgres:" run on PostgreSQL alone.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"
)

//go:embed */*.sql
var files embed.FS

// ErrNewer is the error for a database that a later Trellis has migrated.
var ErrNewer = errors.New("the database was written by a newer version of Trellis")

// lockID is the advisory lock that keeps two servers from migrating at once.
const lockID = 0x7472656c6c6973 // "trellis"

// Apply runs the migrations that the database lacks. They commit together with
// the new version number, or not at all. On SQLite, transactions must be immediate.
func Apply(ctx context.Context, db *bun.DB) error {
	return apply(ctx, db, files)
}

func apply(ctx context.Context, db *bun.DB, source fs.FS) error {
	names, err := fs.Glob(source, "[0-9]*")
	if err != nil {
		return err
	}
	return db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		version, err := lockAndReadVersion(ctx, tx)
		if err != nil {
			return fmt.Errorf("reading the schema's version: %w", err)
		}
		if version > len(names) {
			return fmt.Errorf("%w: its format is %d, and this one knows up to %d", ErrNewer, version, len(names))
		}
		for i, name := range names[version:] {
			err := run(ctx, tx, source, name)
			if err == nil {
				_, err = tx.ExecContext(ctx, "INSERT INTO schema_versions (version) VALUES (?)", version+i+1)
			}
			if err != nil {
				return fmt.Errorf("migration %s: %w", name, err)
			}
		}
		return nil
	})
}

func run(ctx context.Context, tx bun.Tx, source fs.FS, folder string) error {
	names, err := fs.Glob(source, folder+"/*.sql")
	if err != nil {
		return err
	}
	for _, name := range names {
		script, err := fs.ReadFile(source, name)
		if err == nil {
			_, err = tx.Tx.ExecContext(ctx, placeholders(tx).Replace(string(script)))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func lockAndReadVersion(ctx context.Context, tx bun.Tx) (version int, err error) {
	if tx.Dialect().Name() == dialect.PG {
		if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(?)", lockID); err != nil {
			return 0, err
		}
	}
	if _, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS schema_versions (version INTEGER PRIMARY KEY)"); err != nil {
		return 0, err
	}
	err = tx.QueryRowContext(ctx, "SELECT COALESCE(MAX(version), 0) FROM schema_versions").Scan(&version)
	return version, err
}

func placeholders(db bun.IDB) *strings.Replacer {
	if db.Dialect().Name() == dialect.PG {
		return strings.NewReplacer(
			"{name}", `TEXT COLLATE "C"`, "{bytes}", "BYTEA", "-- postgres:", "",
			"{hot}", "WITH (fillfactor = 85, toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.02)",
		)
	}
	return strings.NewReplacer("{name}", "TEXT", "{bytes}", "BLOB", "{hot}", "")
}
