package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// What follows works on a database that servers may be using. It takes no
// server's lock, and neither makes a database nor migrates one.

// visit connects for as long as use runs.
func visit(ctx context.Context, config Config, use func(*Store) error) (err error) {
	s := &Store{}
	if config.URL != "" {
		s.dialect, err = openPostgres(ctx, config.URL)
	} else {
		s.dialect, err = visitSQLite(config.Path)
	}
	if err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	s.reader, s.writer = s.dialect.databases()
	return errors.Join(use(s), s.dialect.close())
}

func visitSQLite(path string) (*sqlite, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path) // the driver's own error does not say what is wrong
	}
	if err != nil {
		return nil, err
	}
	db, err := openSQLitePool(sqliteName(path)+"&mode=rw&_pragma=synchronous(FULL)", 1)
	return &sqlite{reader: db, writer: db}, err
}

// CopySQLite writes a SQLite database, as it stands at one moment, into an empty file.
func CopySQLite(ctx context.Context, path, target string) error {
	return visit(ctx, Config{Path: path}, func(s *Store) error {
		target, err := filepath.Abs(target)
		if err == nil {
			_, err = s.reader.DB.ExecContext(ctx, "VACUUM INTO ?", target)
		}
		return err
	})
}

// CheckPassphrase gives ErrWrongKey unless the config's passphrase opens its database.
func CheckPassphrase(ctx context.Context, config Config) error {
	return visit(ctx, config, func(s *Store) error {
		_, err := s.readKey(ctx, config.Passphrase)
		return err
	})
}

// ChangePassphrase wraps the data key under a new passphrase, in one write.
// Servers that are running hold the data key itself, and so notice nothing.
func ChangePassphrase(ctx context.Context, config Config, passphrase string) error {
	return visit(ctx, config, func(s *Store) error {
		old, err := s.readKey(ctx, config.Passphrase)
		if err != nil {
			return err
		}
		wrapped, err := s.key.Wrap(passphrase)
		if err != nil {
			return err
		}
		changed, err := affected(s.writer.ExecContext(ctx, "UPDATE installation SET data_key = ? WHERE data_key = ?", wrapped, old))
		if err == nil && changed == 0 {
			return ErrWrongKey // someone else has just changed it
		}
		return s.wrap("storing the key", err)
	})
}
