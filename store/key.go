package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/internal/secrets"
)

// Key gives the key that seals this database's secrets.
func (s *Store) Key() *secrets.Key { return s.key }

// unlock reads the data key, having made one if the database is new.
func (s *Store) unlock(ctx context.Context, config Config) error {
	_, err := s.readKey(ctx, config.Passphrase)
	if errors.Is(err, sql.ErrNoRows) {
		return s.createKey(ctx, config)
	}
	return err
}

// readKey unwraps the data key, and gives it as it is stored.
func (s *Store) readKey(ctx context.Context, passphrase string) (wrapped []byte, err error) {
	if err := s.writer.NewRaw("SELECT data_key FROM installation").Scan(ctx, &wrapped); err != nil {
		return nil, fmt.Errorf("reading the database's key: %w", err)
	}
	if s.key, err = secrets.Unwrap(passphrase, wrapped); errors.Is(err, secrets.ErrWrongKey) {
		return nil, ErrWrongKey
	}
	return wrapped, err
}

func (s *Store) createKey(ctx context.Context, config Config) (err error) {
	if s.key, err = secrets.NewKey(); err != nil {
		return err
	}
	wrapped := []byte{0}
	// Wrapping is slow on purpose, and a store in memory is never opened again.
	if config.URL != "" || config.Path != "" {
		if wrapped, err = s.key.Wrap(config.Passphrase); err != nil {
			return err
		}
	}
	inserted, err := affected(s.writer.ExecContext(ctx,
		"INSERT INTO installation (id, catalog, data_key) VALUES (1, 1, ?) ON CONFLICT DO NOTHING", wrapped))
	if err == nil && inserted == 0 {
		return s.unlock(ctx, config) // another server was first
	}
	return err
}
