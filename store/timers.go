package store

import (
	"context"
	"database/sql"
	"time"
)

// ownedByNoOther leaves an execution's timers to its owner while it has one.
const ownedByNoOther = "(owner IS NULL OR owner = ?)"

// Due gives up to limit executions whose time has come, and puts each off until
// again: no other server takes it meanwhile, and if its pass is never committed
// it comes back by itself.
func (s *Store) Due(ctx context.Context, server string, now, again time.Time, limit int) ([]string, error) {
	return s.due(ctx, "ASC", server, now, again, limit)
}

// LatestDue is Due from the other end: it gives those that came due last.
func (s *Store) LatestDue(ctx context.Context, server string, now, again time.Time, limit int) ([]string, error) {
	return s.due(ctx, "DESC", server, now, again, limit)
}

func (s *Store) due(ctx context.Context, order, server string, now, again time.Time, limit int) (ids []string, err error) {
	// Materialized, because a locking subquery that is run twice may pass its limit.
	err = s.writer.NewRaw(`WITH due AS MATERIALIZED (
			SELECT id FROM executions WHERE wake_at <= ? AND `+ownedByNoOther+` ORDER BY wake_at `+order+` LIMIT ? `+s.dialect.skipLocked()+`)
		UPDATE executions SET wake_at = ? WHERE id IN (SELECT id FROM due) RETURNING id`,
		micros(now), server, limit, micros(again)).Scan(ctx, &ids)
	return ids, s.wrap("taking due timers", err)
}

// NextDue gives the time of the earliest timer, or zero if there is none.
func (s *Store) NextDue(ctx context.Context, server string) (time.Time, error) {
	var next sql.NullInt64
	err := s.reader.NewRaw(`SELECT (SELECT wake_at FROM executions WHERE wake_at IS NOT NULL AND `+ownedByNoOther+` ORDER BY wake_at LIMIT 1)`,
		server).Scan(ctx, &next)
	return timeOf(next.Int64), s.wrap("finding the next timer", err)
}
