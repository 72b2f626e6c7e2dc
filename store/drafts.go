package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/nodes"
)

// Draft is a workflow's unpublished state.
type Draft struct {
	Key, Title string
	// Revision is new at each save. It is empty for a draft that is not stored.
	Revision string
	// Base is the version that it began from, or 0.
	Base      int
	UpdatedAt time.Time
	// Definition is nil in a list.
	Definition *nodes.Workflow
}

type draftRow struct {
	bun.BaseModel `bun:"table:drafts"`

	Key               string `bun:",pk"`
	Revision          string
	Base              int
	Title, Definition []byte
	UpdatedAt         int64
}

func (r *draftRow) draft() Draft {
	return Draft{Key: r.Key, Title: string(r.Title), Revision: r.Revision, Base: r.Base, UpdatedAt: timeOf(r.UpdatedAt)}
}

// Draft reads a draft.
func (s *Store) Draft(ctx context.Context, key string) (Draft, error) {
	row := draftRow{Key: key}
	if err := s.reader.NewSelect().Model(&row).WherePK().Scan(ctx); err != nil {
		return Draft{}, s.wrap("the draft of "+key, err)
	}
	file, problems := nodes.Parse(row.Definition)
	if len(problems) > 0 {
		return Draft{}, fmt.Errorf("the draft of %s is damaged: %s", key, problems.Error())
	}
	draft := row.draft()
	draft.Definition = file.Workflow
	return draft, nil
}

// Drafts lists up to limit drafts whose keys come after the given one.
func (s *Store) Drafts(ctx context.Context, after string, limit int) (list []Draft, _ error) {
	var rows []draftRow
	err := s.reader.NewSelect().Model(&rows).ExcludeColumn("definition").Where("key > ?", after).Order("key").Limit(int64(limit)).Scan(ctx)
	for _, row := range rows {
		list = append(list, row.draft())
	}
	return list, s.wrap("listing drafts", err)
}

// SaveDraft stores a draft under a new revision. It gives ErrConflict unless the
// stored one has the draft's revision, or there is none and the draft has none.
func (s *Store) SaveDraft(ctx context.Context, draft Draft) (Draft, error) {
	definition, err := draft.Definition.JSON()
	if err != nil {
		return Draft{}, err
	}
	row := draftRow{Key: draft.Key, Revision: rand.Text(), Base: draft.Base, Title: []byte(draft.Definition.Title), Definition: definition, UpdatedAt: micros(draft.UpdatedAt)}
	var saved int64
	if draft.Revision == "" {
		saved, err = affected(s.writer.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Exec(ctx))
	} else {
		saved, err = affected(s.writer.NewUpdate().Model(&row).WherePK().Where("revision = ?", draft.Revision).Exec(ctx))
	}
	if err == nil && saved == 0 {
		return Draft{}, ErrConflict
	}
	draft.Revision, draft.Title = row.Revision, draft.Definition.Title
	return draft, s.wrap("saving the draft of "+draft.Key, err)
}

// DeleteDraft removes a draft if it has the revision, and reports whether it did.
func (s *Store) DeleteDraft(ctx context.Context, key, revision string) (bool, error) {
	deleted, err := affected(s.writer.NewDelete().Model(&draftRow{Key: key}).WherePK().Where("revision = ?", revision).Exec(ctx))
	return deleted > 0, s.wrap("deleting the draft of "+key, err)
}
