package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trellis-workflow/trellis/store"
)

// The files in the data folder.
const (
	DatabaseFile = "trellis.db"
	KeyFile      = "key"
	// TokenFile holds the first admin token, if the server made it.
	TokenFile = "token"
)

// databaseOf says which database a config names.
func databaseOf(config Config) (store.Config, error) {
	database := store.Config{URL: config.Database, Passphrase: config.Key}
	switch {
	case config.Database != "":
		if !strings.HasPrefix(config.Database, "postgres://") && !strings.HasPrefix(config.Database, "postgresql://") {
			return database, errors.New("the database must be a postgres:// URL; leave it out to use SQLite in the data folder")
		}
		if config.Key == "" {
			return database, errors.New("PostgreSQL needs a key to protect stored secrets: set TRELLIS_KEY to a long random text, the same on every server")
		}
	case config.DataDir != "":
		database.Path = filepath.Join(config.DataDir, DatabaseFile)
	}
	return database, nil
}

func openStore(ctx context.Context, config Config) (*store.Store, error) {
	database, err := databaseOf(config)
	if err != nil {
		return nil, err
	}
	if database.Path != "" {
		if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
			return nil, fmt.Errorf("making the data folder: %w", err)
		}
		if config.Key == "" {
			if database.Passphrase, err = (keyFile{database.Path}).readOrCreate(ctx); err != nil {
				return nil, err
			}
		}
	}
	opened, err := store.Open(ctx, database)
	if errors.Is(err, store.ErrWrongKey) {
		return nil, fmt.Errorf("%w; set TRELLIS_KEY to the key that it was first started with, or last rotated to", err)
	}
	return opened, err
}
