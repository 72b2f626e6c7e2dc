package store

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

// Execution reads an execution, with its secrets masked.
func (s *Store) Execution(ctx context.Context, id string) (jobs.Execution, error) {
	row, err := s.executions.row(ctx, id)
	if err != nil {
		return jobs.Execution{}, err
	}
	d := s.decoder(ctx, id)
	execution := d.execution(&row.executionRow)
	return execution, d.finish()
}

// ExecutionFilter chooses executions. Its zero fields choose all.
type ExecutionFilter struct {
	Workflow string
	Statuses []jobs.ExecutionStatus
	// Parent chooses the children of an execution.
	Parent string
	// IDs, if there are any, are the only ones to choose from.
	IDs []string
	// Tags must all be present, with these values.
	Tags map[string]string
	// Since and Until bound the time of creation; Until is not included.
	Since, Until time.Time
	// After is the last execution of the page before.
	After Position
	Limit int
}

// ChoosesAll reports whether the filter sets no condition.
func (f ExecutionFilter) ChoosesAll() bool {
	return f.Workflow == "" && f.Parent == "" && len(f.IDs)+len(f.Statuses)+len(f.Tags) == 0 && f.Since.IsZero() && f.Until.IsZero()
}

// Position is an execution's place in the list of all.
type Position struct {
	CreatedAt time.Time
	ID        string
}

// Listed is an execution in a list.
type Listed struct {
	jobs.Execution
	// Omitted names the fields that were left out for their size.
	Omitted []string
}

// Executions lists executions, the newest first, with their secrets masked.
func (s *Store) Executions(ctx context.Context, filter ExecutionFilter) ([]Listed, error) {
	rows, err := s.executionRows(ctx, filter)
	if err != nil {
		return nil, s.wrap("listing executions", err)
	}
	list := make([]Listed, len(rows))
	for i, row := range rows {
		omit := func(name string, packed *[]byte) {
			if pack.IsLarge(*packed) {
				*packed, list[i].Omitted = nil, append(list[i].Omitted, name)
			}
		}
		omit("input", &row.input)
		omit("context", &row.context)
		omit("output", &row.output)
		d := s.decoder(ctx, row.id)
		list[i].Execution = d.execution(&row)
		if err := d.finish(); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (s *Store) executionRows(ctx context.Context, filter ExecutionFilter) (list []executionRow, err error) {
	query := s.reader.NewSelect().ColumnExpr(executionColumns).Table("executions").
		Apply(filter.apply).OrderExpr("created_at DESC, id DESC").Limit(int64(filter.Limit))
	rows, err := query.Rows(ctx)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var row executionRow
		if err := rows.Scan(row.fields()...); err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	return list, rows.Err()
}

func (f ExecutionFilter) apply(query *bun.SelectQuery) *bun.SelectQuery {
	whereSet(query, "workflow = ?", f.Workflow)
	if len(f.IDs) > 0 {
		query.Where("id IN (?)", bun.List(f.IDs))
	}
	whereSet(query, "parent_id = ?", f.Parent)
	if len(f.Statuses) > 0 {
		query.Where("status IN (?)", bun.List(f.Statuses))
		if !slices.Contains(f.Statuses, jobs.ExecutionCompleted) {
			query.Where("status <> 'completed'") // lets SQLite see that the partial index serves
		}
	}
	for name, value := range f.Tags {
		query.Where("id IN (SELECT execution_id FROM execution_tags WHERE name = ? AND value = ?)", name, value)
	}
	whereSet(query, "created_at >= ?", micros(f.Since))
	whereSet(query, "created_at < ?", micros(f.Until))
	if after := micros(f.After.CreatedAt); after != 0 {
		query.Where("created_at <= ?0 AND (created_at < ?0 OR id < ?1)", after, f.After.ID)
	}
	return query
}
