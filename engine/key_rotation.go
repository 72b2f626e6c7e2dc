package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// minKeyLength is the length of the shortest key that RotateKey takes.
const minKeyLength = 16

// RotateKey replaces the key that protects the config's database, which engines
// may be using: they go on working, and stored secrets and callback URLs stay
// valid. If the config has no key, the one in the data folder is replaced, by a
// random one unless next is given. After a failure it is safe to call again.
func RotateKey(ctx context.Context, config Config, next string) error {
	database, err := databaseOf(config)
	switch {
	case err != nil:
		return err
	case database.URL == "" && database.Path == "":
		return errors.New("there is no database, and no data folder")
	case next == "" && config.Key != "":
		return errors.New("the key is in TRELLIS_KEY, so set TRELLIS_NEW_KEY to the long random text that is to replace it")
	case next != "" && (len(next) < minKeyLength || next != strings.TrimSpace(next)):
		return fmt.Errorf("the new key must have at least %d characters, and no space at either end", minKeyLength)
	case next != "" && next == config.Key:
		return errors.New("the new key is the same as the old one")
	}
	if database.Path != "" {
		file := keyFile{database.Path}
		// TRELLIS_KEY may repeat the file, which must not be left with the old key.
		if stored, _ := secrets.ReadFile(file.path()); config.Key == "" || config.Key == stored {
			return file.rotate(ctx, cmp.Or(next, secrets.NewToken()))
		}
	}
	err = store.ChangePassphrase(ctx, database, next)
	if database.Passphrase = next; errors.Is(err, store.ErrWrongKey) && store.CheckPassphrase(ctx, database) == nil {
		return nil // an earlier call got that far
	}
	return err
}

// keyFile is the key in the folder of a SQLite database.
//
// The file and the database cannot change at once. So a rotation writes the new
// key to a second file, then changes the database, and then renames that file.
// Whoever finds it left behind asks the database which of the two holds.
type keyFile struct{ database string }

func (f keyFile) path() string     { return filepath.Join(filepath.Dir(f.database), KeyFile) }
func (f keyFile) nextPath() string { return f.path() + ".next" }

// readOrCreate gives the key, and makes one if the database is new too.
func (f keyFile) readOrCreate(ctx context.Context) (key string, err error) {
	if _, err = os.Stat(f.database); err != nil {
		key, _, err = secrets.ReadOrCreateFile(f.path())
		return key, err
	}
	err = f.hold(ctx, func(current string) error { key = current; return nil })
	return key, err
}

// hold calls use with the key, and keeps others from rotating it meanwhile.
func (f keyFile) hold(ctx context.Context, use func(key string) error) error {
	if _, err := os.Stat(f.path()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no key beside it: restore %s, or set TRELLIS_KEY to its key", f.database, f.path())
	}
	lock := flock.New(f.path() + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return fmt.Errorf("locking the key: %w", err)
	}
	defer func() { _ = lock.Unlock() }() // it ends with the process at the latest
	if err := f.settle(ctx); err != nil {
		return err
	}
	key, err := secrets.ReadFile(f.path())
	if err != nil {
		return err
	}
	return use(key)
}

// settle finishes or undoes a rotation that stopped half-way, if there is one.
func (f keyFile) settle(ctx context.Context) error {
	next, err := secrets.ReadFile(f.nextPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = store.CheckPassphrase(ctx, store.Config{Path: f.database, Passphrase: next})
	switch {
	case err == nil:
		return os.Rename(f.nextPath(), f.path())
	case errors.Is(err, store.ErrWrongKey):
		return os.Remove(f.nextPath())
	}
	return err
}

func (f keyFile) rotate(ctx context.Context, next string) error {
	return f.hold(ctx, func(key string) error {
		if err := secrets.CreateFile(f.nextPath(), next); err != nil {
			return err
		}
		err := store.ChangePassphrase(ctx, store.Config{Path: f.database, Passphrase: key}, next)
		return errors.Join(err, f.settle(ctx))
	})
}
