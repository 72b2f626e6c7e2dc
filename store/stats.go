package store

import (
	"context"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
)

// Count sums up the executions of one workflow and status that were created in one stretch of time.
type Count struct {
	Workflow string
	Status   jobs.ExecutionStatus
	From     time.Time
	Count    int
	// Total and Longest are of the times from creation to the last change.
	Total, Longest time.Duration
}

// Counts sums up the executions that a filter chooses, in stretches of the given
// length from its Since.
func (s *Store) Counts(ctx context.Context, filter ExecutionFilter, stretch time.Duration) ([]Count, error) {
	var rows []struct {
		Workflow                       string
		Status                         jobs.ExecutionStatus
		Stretch, Count, Total, Longest int64
	}
	err := s.reader.NewSelect().Table("executions").Column("workflow", "status").Apply(filter.apply).
		ColumnExpr("(created_at - ?) / ? AS stretch", micros(filter.Since), stretch.Microseconds()).
		ColumnExpr("COUNT(*) AS count, CAST(SUM(updated_at - created_at) AS BIGINT) AS total, MAX(updated_at - created_at) AS longest").
		GroupExpr("1, 2, 3").OrderExpr("3, 1, 2").Scan(ctx, &rows)
	counts := make([]Count, len(rows))
	for i, r := range rows {
		counts[i] = Count{
			r.Workflow, r.Status, filter.Since.Add(time.Duration(r.Stretch) * stretch), int(r.Count),
			time.Duration(r.Total) * time.Microsecond, time.Duration(r.Longest) * time.Microsecond,
		}
	}
	return counts, s.wrap("counting executions", err)
}

// Newest gives the progress of the newest executions that a filter chooses.
func (s *Store) Newest(ctx context.Context, filter ExecutionFilter) (list []Progress, err error) {
	err = s.reader.NewSelect().Table("executions").Column("id", "revision", "status").Apply(filter.apply).
		OrderExpr("created_at DESC, id DESC").Limit(int64(filter.Limit)).Scan(ctx, &list)
	return list, s.wrap("reading the progress of executions", err)
}
