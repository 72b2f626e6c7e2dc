package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Workflow is what is known of a workflow without reading its nodes.
type Workflow struct {
	Key   string
	Title string
	// Version is the current one, from 1.
	Version              int
	CreatedAt, UpdatedAt time.Time
	// Enabled lets its triggers fire.
	Enabled bool
}

type workflowRow struct {
	bun.BaseModel `bun:"table:workflows"`

	Key       string `bun:",pk"`
	Version   int
	Title     []byte
	Enabled   bool
	Triggers  []byte
	Deleted   bool
	Changed   int64
	CreatedAt int64
	UpdatedAt int64
}

func (r workflowRow) workflow() Workflow {
	return Workflow{r.Key, string(r.Title), r.Version, timeOf(r.CreatedAt), timeOf(r.UpdatedAt), r.Enabled}
}

type versionRow struct {
	bun.BaseModel `bun:"table:workflow_versions"`

	Workflow    string `bun:",pk"`
	Version     int    `bun:",pk"`
	Fingerprint string
	Definition  []byte
	CreatedAt   int64
}

// PublishOptions says what else a Publish does in its commit.
type PublishOptions struct {
	// Disable switches the workflow's triggers off.
	Disable bool
	// Follows, if set, must be the current version, or 0 if there is none. Otherwise
	// Publish gives ErrConflict.
	Follows *int
}

// Publish makes a definition its workflow's current version, and reports whether
// that took a new one.
func (s *Store) Publish(ctx context.Context, definition *nodes.Workflow, options PublishOptions, now time.Time) (_ Workflow, changed bool, err error) {
	version := versionRow{Workflow: definition.Key, CreatedAt: micros(now)}
	if version.Definition, err = definition.JSON(); err == nil {
		version.Fingerprint, err = definition.Fingerprint()
	}
	if err != nil {
		return Workflow{}, false, fmt.Errorf("encoding workflow %s: %w", definition.Key, err)
	}
	row := workflowRow{Key: definition.Key, Enabled: true, CreatedAt: micros(now), UpdatedAt: micros(now)}
	err = s.changeCatalog(ctx, "saving workflow "+definition.Key, func(tx bun.Tx, revision int64) error {
		if _, err := tx.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
			return err
		}
		if err := tx.NewSelect().Model(&row).WherePK().Scan(ctx); err != nil {
			return err
		}
		if options.Follows != nil && *options.Follows != row.current() {
			return ErrConflict
		}
		same, err := tx.NewSelect().Model((*versionRow)(nil)).
			Where("workflow = ? AND version = ? AND fingerprint = ?", row.Key, row.Version, version.Fingerprint).Exists(ctx)
		if changed = !same || row.Deleted; !changed && !options.Disable || err != nil {
			return err
		}
		if changed {
			version.Version = row.Version + 1
			if _, err := tx.NewInsert().Model(&version).Exec(ctx); err != nil {
				return err
			}
			if err := row.setTriggers(definition, now); err != nil {
				return err
			}
			row.Version, row.Title, row.UpdatedAt = version.Version, []byte(definition.Title), micros(now)
		}
		if row.Deleted {
			row.Enabled, row.Deleted, row.CreatedAt = true, false, micros(now)
		}
		row.Enabled, row.Changed = row.Enabled && !options.Disable, revision
		_, err = tx.NewUpdate().Model(&row).WherePK().Exec(ctx)
		return err
	})
	return row.workflow(), changed, err
}

// current gives the number of the version that starts run, or 0 if there is none.
func (r *workflowRow) current() int {
	if r.Deleted {
		return 0
	}
	return r.Version
}

// UnfinishedError keeps a workflow from being deleted.
type UnfinishedError struct{ Count int }

func (e *UnfinishedError) Error() string { return fmt.Sprintf("%d executions are unfinished", e.Count) }

// DeleteWorkflow removes a workflow from the catalog, and its draft, or gives an
// *UnfinishedError. Its versions stay, for its executions.
func (s *Store) DeleteWorkflow(ctx context.Context, key string) error {
	var unfinished UnfinishedError
	err := s.changeCatalog(ctx, "workflow "+key, func(tx bun.Tx, revision int64) error {
		// The first test of status is what lets the partial index serve.
		err := tx.NewRaw("SELECT count(*) FROM executions WHERE status <> 'completed' AND status IN (?) AND workflow = ?",
			bun.List(jobs.ActiveStatuses()), key).Scan(ctx, &unfinished.Count)
		if err != nil || unfinished.Count > 0 {
			return cmp.Or(err, error(&unfinished))
		}
		drafts, err := affected(tx.ExecContext(ctx, "DELETE FROM drafts WHERE key = ?", key))
		if err != nil {
			return err
		}
		published, err := affected(tx.ExecContext(ctx,
			"UPDATE workflows SET deleted = true, enabled = false, triggers = NULL, changed = ? WHERE key = ? AND NOT deleted", revision, key))
		if err == nil && drafts+published == 0 {
			return sql.ErrNoRows
		}
		return err
	})
	if unfinished.Count > 0 {
		return &unfinished
	}
	return err
}

// Workflow reads one workflow.
func (s *Store) Workflow(ctx context.Context, key string) (Workflow, error) {
	row := workflowRow{Key: key}
	err := s.reader.NewSelect().Model(&row).WherePK().Scan(ctx)
	return row.workflow(), s.wrap("workflow "+key, err)
}

// Workflows lists up to limit workflows whose keys come after the given one.
func (s *Store) Workflows(ctx context.Context, after string, limit int) ([]Workflow, error) {
	var rows []workflowRow
	if err := s.reader.NewSelect().Model(&rows).Where("key > ? AND NOT deleted", after).Order("key").Limit(int64(limit)).Scan(ctx); err != nil {
		return nil, s.wrap("listing workflows", err)
	}
	list := make([]Workflow, len(rows))
	for i, row := range rows {
		list[i] = row.workflow()
	}
	return list, nil
}

// Definition reads one version of a workflow.
func (s *Store) Definition(ctx context.Context, key string, version int) (*nodes.Workflow, error) {
	doing := fmt.Sprintf("version %d of workflow %s", version, key)
	row := versionRow{Workflow: key, Version: version}
	if err := s.reader.NewSelect().Model(&row).WherePK().Scan(ctx); err != nil {
		return nil, s.wrap(doing, err)
	}
	file, problems := nodes.Parse(row.Definition)
	if len(problems) > 0 {
		return nil, fmt.Errorf("%s is damaged: %s", doing, problems.Error())
	}
	return file.Workflow, nil
}

// Version is one published version of a workflow.
type Version struct {
	Number    int
	CreatedAt time.Time
}

// Versions lists up to limit of a workflow's versions below the given one, the newest first.
func (s *Store) Versions(ctx context.Context, key string, below, limit int) (list []Version, _ error) {
	var rows []versionRow
	err := s.reader.NewSelect().Model(&rows).Column("version", "created_at").
		Where("workflow = ? AND version < ?", key, below).OrderExpr("version DESC").Limit(int64(limit)).Scan(ctx)
	for _, row := range rows {
		list = append(list, Version{row.Version, timeOf(row.CreatedAt)})
	}
	return list, s.wrap("listing versions", err)
}
