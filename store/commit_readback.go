package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
)

// errInDoubt is the error of a write that was sent twice and fenced off the
// second time, perhaps by the first.
var errInDoubt = errors.New("the write may have been made")

// readBack settles a write that is in doubt, by comparing it with the stored row.
func (s *Store) readBack(w *write) error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	stored, err := s.records.row(ctx, w.id)
	switch revision := w.value("revision").(int64); {
	case errors.Is(err, ErrNotFound):
	case err != nil:
		return err
	case stored.revision > revision:
		return fmt.Errorf("%w: %w, and others have followed", ErrUnavailable, errInDoubt)
	case stored.revision == revision && w.made(stored):
		return nil
	}
	return ErrConflict
}

func (w *write) made(stored *recordRow) bool {
	return w.value("updated_at") == stored.updatedAt && w.value("owner") == stored.owner.String && w.value("status") == stored.status &&
		bytes.Equal(w.value("state").([]byte), stored.state) && bytes.Equal(w.value("history").([]byte), stored.history)
}

func (w *write) value(name string) any {
	return w.row[slices.IndexFunc(changingColumns, func(c column) bool { return c.name == name })]
}
