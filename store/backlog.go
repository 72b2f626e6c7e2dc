package store

import (
	"context"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
)

// Backlog is what the database holds that is still to be done.
type Backlog struct {
	// Unfinished counts executions by status.
	Unfinished map[jobs.ExecutionStatus]int64
	// Limited are the executions that a limit has queued, Due those whose timer or
	// work no server has taken up yet, and Outbox the messages that are due.
	Limited, Due, Outbox Queue
}

// Queue is how many are waiting, and since when the first has.
type Queue struct {
	Depth int64
	Since time.Time
}

// Backlog counts it, in a time that grows with the backlog and not with history.
func (s *Store) Backlog(ctx context.Context, now time.Time) (Backlog, error) {
	b := Backlog{Unfinished: map[jobs.ExecutionStatus]int64{}}
	for _, status := range jobs.ActiveStatuses() {
		var count int64
		// SQLite uses a partial index only if its condition is spelled out.
		if err := s.reader.NewRaw(`SELECT COUNT(*) FROM executions WHERE status <> 'completed' AND status = ?`, status).Scan(ctx, &count); err != nil {
			return b, s.wrap("counting unfinished executions", err)
		}
		b.Unfinished[status] = count
	}
	for queue, query := range map[*Queue]string{
		&b.Limited: `SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM executions WHERE queued = 1`,
		&b.Due:     `SELECT COUNT(*), COALESCE(MIN(wake_at), 0) FROM executions WHERE wake_at <= ?0`,
		&b.Outbox:  `SELECT COUNT(*), COALESCE(MIN(due_at), 0) FROM outbox WHERE due_at <= ?0`,
	} {
		var since int64
		if err := s.reader.NewRaw(query, micros(now)).Scan(ctx, &queue.Depth, &since); err != nil {
			return b, s.wrap("measuring the queues", err)
		}
		queue.Since = timeOf(since)
	}
	return b, nil
}
