package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/nodes"
)

// commonSlot is the slot of executions whose workflow has no key to its limit.
const commonSlot = "-"

const (
	// MaxAdmitSlots is the most slots that one call to Admit takes.
	MaxAdmitSlots = 64
	// maxAdmitted bounds the executions of one slot that it deals with.
	maxAdmitted = 256
)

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
// its limits allow. Nothing is counted but the rows themselves. The slots must
// differ, and are ignored unless the concurrency limit has a key.
func (s *Store) Admit(ctx context.Context, workflow *nodes.Workflow, slots []string, now time.Time) (admission Admission, err error) {
	if !workflow.Concurrency.Keyed() {
		slots = []string{commonSlot}
	}
	err = s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// Admissions to one workflow take turns.
		if _, err := tx.ExecContext(ctx, "SELECT 1 FROM workflows WHERE key = ? "+s.dialect.lock(), workflow.Key); err != nil {
			return err
		}
		a := admitter{tx: tx, workflow: workflow, now: now}
		err := a.admit(ctx, slots)
		admission = a.Admission
		return err
	})
	return admission, s.wrap("admitting executions of "+workflow.Key, err)
}

type admitter struct {
	Admission
	tx       bun.Tx
	workflow *nodes.Workflow
	now      time.Time
}

// unfinished is an execution that a limit counts, or that waits for one.
type unfinished struct {
	ID        string
	CreatedAt int64
	// Place is that of its slot among those asked for.
	Place int
}

func oldestFirst(a, b unfinished) int {
	return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), strings.Compare(a.ID, b.ID))
}

func idsOf(executions []unfinished) []string {
	ids := make([]string, len(executions))
	for i, execution := range executions {
		ids[i] = execution.ID
	}
	return ids
}

func (a *admitter) admit(ctx context.Context, slots []string) error {
	limit, mostQueued, mostActive := a.workflow.Concurrency, maxAdmitted, math.MaxInt32
	if limit != nil && limit.Overflow != nodes.Replace {
		if mostActive = limit.Limit; limit.Overflow != nodes.Drop {
			mostQueued = min(mostQueued, limit.Limit)
		}
	}
	queued, err := a.inSlots(ctx, slots, 1, mostQueued)
	if err != nil || !slices.ContainsFunc(queued, func(head []unfinished) bool { return len(head) > 0 }) {
		return err
	}
	if limit != nil {
		active, err := a.inSlots(ctx, slots, 0, mostActive)
		if err != nil {
			return err
		}
		for i := range slots {
			queued[i] = a.withinConcurrency(queued[i], active[i])
		}
	}
	begin, err := a.withinRate(ctx, idsOf(slices.SortedFunc(slices.Values(slices.Concat(queued...)), oldestFirst)))
	if err == nil && len(begin) > 0 {
		err = a.tx.NewRaw(`UPDATE executions SET queued = 0, revision = revision + 1, admitted_at = ?0, wake_at = ?1
			WHERE id IN (?2) AND queued = 1 RETURNING id`, micros(a.now), micros(a.now.Add(time.Second)), bun.List(begin)).Scan(ctx, &a.Admitted)
	}
	a.More = len(a.Admitted)+len(a.Dropped) >= maxAdmitted
	return err
}

// inSlots gives, for each slot, up to limit of its executions that are queued (1) or not (0), the oldest first.
func (a *admitter) inSlots(ctx context.Context, slots []string, queued, limit int) ([][]unfinished, error) {
	order := bun.Safe("created_at, id")
	if queued == 0 {
		// Any will do to count, and this order keeps the planner off the index of all history.
		order = "slot, created_at"
	}
	// One query for each, so that each reads only the head of its own queue.
	each := make([]any, len(slots))
	for i, slot := range slots {
		inSlot := bun.SafeQuery("slot IS NOT NULL")
		if a.workflow.Concurrency.Keyed() {
			inSlot = bun.SafeQuery("slot = ?", slot)
		}
		each[i] = bun.SafeQuery(`SELECT * FROM (SELECT id, created_at, ? AS place FROM executions
			WHERE workflow = ? AND ? AND queued = ? ORDER BY ? LIMIT ?) AS head`, i, a.workflow.Key, inSlot, queued, order, limit)
	}
	var all []unfinished
	err := a.tx.NewRaw(unionOf(len(each)), each...).Scan(ctx, &all)
	slices.SortFunc(all, oldestFirst)
	bySlot := make([][]unfinished, len(slots))
	for _, execution := range all {
		bySlot[execution.Place] = append(bySlot[execution.Place], execution)
	}
	return bySlot, err
}

func (a *admitter) withinConcurrency(queued, active []unfinished) []unfinished {
	limit := a.workflow.Concurrency
	room := max(limit.Limit-len(active), 0)
	switch {
	case len(queued) <= room:
		return queued
	case limit.Overflow == nodes.Drop:
		a.Dropped = append(a.Dropped, idsOf(queued[room:])...)
	case limit.Overflow == nodes.Replace:
		all := append(active, queued...)
		a.Replaced = append(a.Replaced, idsOf(all[:len(all)-limit.Limit])...)
		return nil
	}
	return queued[:room]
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
	if !workflow.Concurrency.Keyed() {
		return []string{commonSlot}, nil
	}
	limit := workflow.Concurrency
	query := s.reader.NewSelect().Table("executions").Column("slot").Where("workflow = ? AND slot IS NOT NULL", workflow.Key).
		Group("slot").Having("SUM(queued) > 0").OrderExpr("MIN(CASE WHEN queued = 1 THEN created_at END)").Limit(maxAdmitted)
	if !limit.Cancels() {
		query.Having("SUM(1 - queued) < ?", limit.Limit)
	}
	err = query.Scan(ctx, &slots)
	return slots, s.wrap("looking for queued executions", err)
}
