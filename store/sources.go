package store

import (
	"context"
	"fmt"
	"time"

	"github.com/uptrace/bun"
)

const sourcePurpose = "source"

// Source is the address of a user's database.
type Source struct {
	Name, URL string
	UpdatedAt time.Time
}

type sourceRow struct {
	bun.BaseModel `bun:"table:sources"`

	Name      string `bun:",pk"`
	URL       []byte
	UpdatedAt int64
}

// SetSource stores a source, with its address sealed.
func (s *Store) SetSource(ctx context.Context, source Source) error {
	row := sourceRow{Name: source.Name, URL: s.key.Seal(sourcePurpose, []byte(source.URL)), UpdatedAt: micros(source.UpdatedAt)}
	return s.changeCatalog(ctx, "saving source "+source.Name, func(tx bun.Tx, _ int64) error {
		_, err := tx.NewInsert().Model(&row).On("CONFLICT (name) DO UPDATE").Exec(ctx)
		return err
	})
}

// DeleteSource removes a source.
func (s *Store) DeleteSource(ctx context.Context, name string) error {
	return s.changeCatalog(ctx, "source "+name, func(tx bun.Tx, _ int64) error {
		return orNoRows(tx.NewDelete().Model(&sourceRow{Name: name}).WherePK().Exec(ctx))
	})
}

func (s *Store) sources(ctx context.Context) (map[string]Source, error) {
	var rows []sourceRow
	if err := s.reader.NewSelect().Model(&rows).Scan(ctx); err != nil {
		return nil, s.wrap("reading sources", err)
	}
	byName := make(map[string]Source, len(rows))
	for _, row := range rows {
		url, err := s.key.Open(sourcePurpose, row.URL)
		if err != nil {
			return nil, fmt.Errorf("reading source %s: %w", row.Name, err)
		}
		byName[row.Name] = Source{row.Name, string(url), timeOf(row.UpdatedAt)}
	}
	return byName, nil
}
