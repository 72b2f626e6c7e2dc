package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// The files in the data folder.
const (
	DatabaseFile = "trellis.db"
	KeyFile      = "key"
)

func openStore(ctx context.Context, config Config) (*store.Store, error) {
	database := store.Config{URL: config.Database, Passphrase: config.Key}
	switch {
	case config.Database != "":
		if !strings.HasPrefix(config.Database, "postgres://") && !strings.HasPrefix(config.Database, "postgresql://") {
			return nil, errors.New("the database must be a postgres:// URL; leave it out to use SQLite in the data folder")
		}
		if config.Key == "" {
			return nil, errors.New("PostgreSQL needs a key to protect stored secrets: set TRELLIS_KEY to a long random text, the same on every server")
		}
	case config.DataDir != "":
		if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
			return nil, fmt.Errorf("making the data folder: %w", err)
		}
		database.Path = filepath.Join(config.DataDir, DatabaseFile)
		if config.Key == "" {
			var err error
			if database.Passphrase, err = keyBeside(database.Path); err != nil {
				return nil, err
			}
		}
	}
	opened, err := store.Open(ctx, database)
	if errors.Is(err, store.ErrWrongKey) {
		return nil, fmt.Errorf("%w; set TRELLIS_KEY to the key that it was first started with", err)
	}
	return opened, err
}

// keyBeside reads the key file beside a SQLite database, making it if both are new.
func keyBeside(database string) (string, error) {
	path := filepath.Join(filepath.Dir(database), KeyFile)
	if _, err := os.Stat(path); err != nil {
		if _, err := os.Stat(database); err == nil {
			return "", fmt.Errorf("%s has no key beside it: restore %s, or set TRELLIS_KEY to the key that it was first started with", database, path)
		}
	}
	key, _, err := secrets.ReadOrCreateFile(path)
	return key, err
}
