package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
)

// executionTables lists every table with an execution_id column. Their rows are
// deleted with the execution.
var executionTables = []string{
	"blobs",
	"execution_tags",
	"job_chunks",
	"offers",
	"notices",
	"outbox",
	"retries",
	"tasks",
	"webhooks",
}

// removable is true of an execution e that nothing unfinished needs: it has
// finished, has told all that it had to tell, and has no parent that still runs.
const removable = `e.status IN ` + finalStatuses + `
	AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.execution_id = e.id)
	AND NOT EXISTS (SELECT 1 FROM webhooks WHERE webhooks.execution_id = e.id AND webhooks.due_at IS NOT NULL)
	AND (e.parent_id IS NULL OR NOT EXISTS (SELECT 1 FROM executions AS p WHERE p.id = e.parent_id AND p.status NOT IN ` + finalStatuses + `))`

const finalStatuses = `('completed', 'failed', 'cancelled', 'timedout')`

// Expiry chooses executions that have been kept long enough.
type Expiry struct {
	// Workflow is the one whose executions are chosen. Without it they are those
	// of all workflows but the ones in Except.
	Workflow string
	Except   []string
	Status   jobs.ExecutionStatus
	// FinishedBefore is required.
	FinishedBefore time.Time
	// AdmittedBy spares those that a rate limit let begin later, and so still counts.
	AdmittedBy time.Time
}

func (x Expiry) apply(query *bun.SelectQuery) *bun.SelectQuery {
	// What finished before a time was created before it, and that is indexed.
	query.Apply(ExecutionFilter{Workflow: x.Workflow, Statuses: []jobs.ExecutionStatus{x.Status}, Until: x.FinishedBefore}.apply)
	if len(x.Except) > 0 {
		query.Where("e.workflow NOT IN (?)", bun.List(x.Except))
	}
	return query.Where("e.updated_at < ?", micros(x.FinishedBefore))
}

func selectRemovable(db bun.IDB, admittedBy time.Time) *bun.SelectQuery {
	return db.NewSelect().TableExpr("executions AS e").Where(removable).Where("COALESCE(e.admitted_at, 0) <= ?", micros(admittedBy))
}

// Expired lists up to limit executions that may be deleted, the oldest first,
// from after the given one. It only reads, so it holds up no commit.
func (s *Store) Expired(ctx context.Context, expiry Expiry, after Position, limit int) ([]Position, error) {
	var rows []struct {
		ID        string
		CreatedAt int64
	}
	err := selectRemovable(s.reader, expiry.AdmittedBy).Apply(expiry.apply).ColumnExpr("e.id, e.created_at").
		Where("e.created_at >= ?0 AND (e.created_at > ?0 OR e.id > ?1)", micros(after.CreatedAt), after.ID).
		OrderExpr("e.created_at, e.id").Limit(int64(limit)).Scan(ctx, &rows)
	list := make([]Position, len(rows))
	for i, row := range rows {
		list[i] = Position{timeOf(row.CreatedAt), row.ID}
	}
	return list, s.wrap("looking for expired executions", err)
}

// Delete removes executions with all their rows, and counts those that it did
// remove. It passes over any that something unfinished needs, that was admitted
// after admittedBy, or that another server is deleting.
func (s *Store) Delete(ctx context.Context, executions []Position, admittedBy time.Time) (int, error) {
	ids, newest := make([]string, len(executions)), int64(0)
	for i, execution := range executions {
		ids[i], newest = execution.ID, max(newest, micros(execution.CreatedAt))
	}
	var deleted []string
	err := s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// The time spares a new execution that has taken one of the ids since; the
		// sum keeps its index from being chosen.
		chosen := selectRemovable(tx, admittedBy).ColumnExpr("e.id").Where("e.id IN (?) AND e.created_at + 0 <= ?", bun.List(ids), newest)
		err := tx.NewRaw("DELETE FROM executions WHERE id IN (? "+s.dialect.skipLocked()+") RETURNING id", chosen).Scan(ctx, &deleted)
		if err != nil || len(deleted) == 0 {
			return err
		}
		for _, table := range executionTables {
			if _, err := tx.ExecContext(ctx, "DELETE FROM ? WHERE execution_id IN (?)", bun.Ident(table), bun.List(deleted)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, s.wrap("deleting executions", err)
	}
	return len(deleted), nil
}

// Reclaim gives the space of deleted rows back to the file system, where the
// database does not see to its space by itself.
func (s *Store) Reclaim(ctx context.Context) error {
	return s.wrap("giving space back", s.dialect.reclaim(ctx))
}
