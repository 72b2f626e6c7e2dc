package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uptrace/bun"
)

// Cursor is how far a trigger has come. Its Revision is 0 if it is not stored.
type Cursor struct {
	Key      string
	Value    []byte
	Revision int64
}

// Cursors reads a trigger type's cursors: those with the given keys, or else all.
func (s *Store) Cursors(ctx context.Context, trigger string, keys ...string) (cursors []Cursor, err error) {
	query := s.reader.NewSelect().Table("trigger_cursors").Column("key", "value", "revision").Where("type = ?", trigger)
	if len(keys) > 0 {
		query.Where("key IN (?)", bun.List(keys))
	}
	err = query.Scan(ctx, &cursors)
	return cursors, s.wrap("reading the cursors of "+trigger, err)
}

// SaveCursors stores all of the cursors or none, and removes those with no value.
// It gives ErrConflict unless the catalog and each cursor are at the given revision.
func (s *Store) SaveCursors(ctx context.Context, trigger string, catalog int64, cursors []Cursor) error {
	// In one order, so that two servers cannot wait for each other.
	cursors = slices.SortedFunc(slices.Values(cursors), func(a, b Cursor) int { return strings.Compare(a.Key, b.Key) })
	err := s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		for _, cursor := range cursors {
			if err := saveCursor(ctx, tx, trigger, cursor); err != nil {
				return err
			}
		}
		current, err := tx.NewSelect().Table("installation").Where("catalog = ?", catalog).Exists(ctx)
		if err == nil && !current {
			return ErrConflict
		}
		return err
	})
	if errors.Is(err, ErrConflict) {
		return err
	}
	return s.wrap("saving the cursors of "+trigger, err)
}

func saveCursor(ctx context.Context, tx bun.Tx, trigger string, cursor Cursor) error {
	query := `UPDATE trigger_cursors SET revision = revision + 1, value = ?3 WHERE type = ?0 AND key = ?1 AND revision = ?2`
	switch {
	case len(cursor.Value) == 0 && cursor.Revision == 0:
		return nil
	case len(cursor.Value) == 0:
		query = `DELETE FROM trigger_cursors WHERE type = ?0 AND key = ?1 AND revision = ?2`
	case cursor.Revision == 0:
		query = `INSERT INTO trigger_cursors (type, key, revision, value) VALUES (?0, ?1, 1, ?3) ON CONFLICT DO NOTHING`
	}
	written, err := affected(tx.ExecContext(ctx, query, trigger, cursor.Key, cursor.Revision, cursor.Value))
	if err == nil && written == 0 {
		return ErrConflict
	}
	return err
}
