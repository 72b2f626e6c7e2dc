package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/nodes"
)

// commonSlot is the slot of executions whose workflow has no key to its limit.
const commonSlot = "-"

// maxAdmitted bounds the executions that one call to Admit deals with.
const maxAdmitted = 256

// Admission is what Admit decided.
type Admission struct {
	// Admitted may begin now. They are due, so they will even if the caller dies.
	Admitted []string
	// Dropped are queued executions for the caller to cancel, and Replaced are
	// those, queued or not, that must make room for newer ones.
	Dropped, Replaced []string
	// More is set if there may be more to decide at once.
	More bool
	// RoomAt is when the rate limit, if it has held any back, lets more begin.
	RoomAt time.Time
}

// Admit lets a workflow's queued executions begin, the oldest first, as far as
// its limits allow. Nothing is counted but the rows themselves. The slot is
// ignored unless the concurrency limit has a key.
func (s *Store) Admit(ctx context.Context, workflow *nodes.Workflow, slot string, now time.Time) (admission Admission, err error) {
	err = s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// Admissions to one workflow take turns.
		if _, err := tx.ExecContext(ctx, "SELECT 1 FROM workflows WHERE key = ? "+s.dialect.lock(), workflow.Key); err != nil {
			return err
		}
		a := admitter{tx: tx, workflow: workflow, slot: slot, now: now}
		err := a.admit(ctx)
		admission = a.Admission
		admission.More = len(a.Admitted)+len(a.Dropped) == maxAdmitted
		return err
	})
	return admission, s.wrap("admitting executions of "+workflow.Key, err)
}

type admitter struct {
	Admission
	tx       bun.Tx
	workflow *nodes.Workflow
	slot     string
	now      time.Time
}

func (a *admitter) unfinished() *bun.SelectQuery {
	query := a.tx.NewSelect().Table("executions").Column("id").Where("workflow = ? AND slot IS NOT NULL", a.workflow.Key)
	if limit := a.workflow.Concurrency; limit != nil && limit.Key != "" {
		query.Where("slot = ?", a.slot)
	}
	return query
}

func (a *admitter) admit(ctx context.Context) error {
	var queued []string
	if err := a.unfinished().Where("queued = 1").Order("created_at", "id").Limit(maxAdmitted).Scan(ctx, &queued); err != nil || len(queued) == 0 {
		return err
	}
	queued, err := a.withinConcurrency(ctx, queued)
	if err == nil {
		queued, err = a.withinRate(ctx, queued)
	}
	if err != nil || len(queued) == 0 {
		return err
	}
	return a.tx.NewRaw(`UPDATE executions SET queued = 0, revision = revision + 1, admitted_at = ?0, wake_at = ?1
		WHERE id IN (?2) AND queued = 1 RETURNING id`, micros(a.now), micros(a.now.Add(time.Second)), bun.List(queued)).Scan(ctx, &a.Admitted)
}

func (a *admitter) withinConcurrency(ctx context.Context, queued []string) ([]string, error) {
	limit := a.workflow.Concurrency
	if limit == nil {
		return queued, nil
	}
	var active []string
	query := a.unfinished().Where("queued = 0").Order("created_at", "id")
	if limit.Overflow != nodes.Replace {
		query.Limit(int64(limit.Limit))
	}
	if err := query.Scan(ctx, &active); err != nil {
		return nil, err
	}
	room := max(limit.Limit-len(active), 0)
	switch {
	case len(queued) <= room:
		return queued, nil
	case limit.Overflow == nodes.Drop:
		a.Dropped = queued[room:]
	case limit.Overflow == nodes.Replace:
		all := append(active, queued...)
		a.Replaced = all[:len(all)-limit.Limit]
		return nil, nil
	}
	return queued[:room], nil
}

func (a *admitter) withinRate(ctx context.Context, queued []string) ([]string, error) {
	rate := a.workflow.RateLimit
	if rate == nil || len(queued) == 0 {
		return queued, nil
	}
	var recent int
	var oldest sql.NullInt64
	err := a.tx.QueryRowContext(ctx, `SELECT COUNT(*), MIN(admitted_at) FROM executions WHERE workflow = ? AND admitted_at > ?`,
		a.workflow.Key, micros(a.now.Add(-time.Duration(rate.Per)))).Scan(&recent, &oldest)
	room := max(rate.Limit-recent, 0)
	if err != nil || len(queued) <= room {
		return queued, err
	}
	if a.RoomAt = a.now.Add(time.Duration(rate.Per)); oldest.Valid {
		a.RoomAt = timeOf(oldest.Int64).Add(time.Duration(rate.Per))
	}
	return queued[:room], nil
}

// QueuedWorkflows lists the workflows that have queued executions.
func (s *Store) QueuedWorkflows(ctx context.Context) (keys []string, err error) {
	err = s.reader.NewRaw(`SELECT key FROM workflows WHERE EXISTS (SELECT 1 FROM executions WHERE workflow = workflows.key AND queued = 1)`).Scan(ctx, &keys)
	return keys, s.wrap("looking for queued executions", err)
}

// OpenSlots lists the slots for which Admit has something to decide, the longest waiting first.
func (s *Store) OpenSlots(ctx context.Context, workflow *nodes.Workflow) (slots []string, err error) {
	limit := workflow.Concurrency
	if limit == nil || limit.Key == "" {
		return []string{commonSlot}, nil
	}
	query := s.reader.NewSelect().Table("executions").Column("slot").Where("workflow = ? AND slot IS NOT NULL", workflow.Key).
		Group("slot").Having("SUM(queued) > 0").OrderExpr("MIN(CASE WHEN queued = 1 THEN created_at END)").Limit(maxAdmitted)
	if limit.Overflow != nodes.Drop && limit.Overflow != nodes.Replace {
		query.Having("SUM(1 - queued) < ?", limit.Limit)
	}
	err = query.Scan(ctx, &slots)
	return slots, s.wrap("looking for queued executions", err)
}
