package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// Backup copies the config's SQLite database, which an engine may be using, as it
// stands at one moment. It checks that the key opens the copy, and saves the key
// in keyTarget unless that is empty. Both files are new, and their owner's alone.
func Backup(ctx context.Context, config Config, target, keyTarget string) error {
	if config.Database != "" {
		return errors.New("back PostgreSQL up with pg_dump, and keep TRELLIS_KEY apart from the dump")
	}
	database := filepath.Join(config.DataDir, DatabaseFile)
	if _, err := os.Stat(database); err != nil {
		return fmt.Errorf("no database to back up: %w", err)
	}
	for _, path := range []string{target, keyTarget} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s already exists; remove it, or give another name", path)
		}
	}
	write := func(key string) error {
		err := secrets.CreatePrivate(target, func(draft string) error {
			if err := store.CopySQLite(ctx, database, draft); err != nil {
				return err
			}
			return store.CheckPassphrase(ctx, store.Config{Path: draft, Passphrase: key})
		})
		if err != nil {
			return fmt.Errorf("writing %s: %w", target, err)
		}
		if keyTarget == "" {
			return nil
		}
		if err := secrets.CreateFile(keyTarget, key); err != nil {
			// A copy without its key must not pass for a backup.
			return errors.Join(fmt.Errorf("writing %s: %w", keyTarget, err), os.Remove(target))
		}
		return nil
	}
	if config.Key != "" {
		return write(config.Key)
	}
	return keyFile{database}.hold(ctx, write)
}
