package store

import (
	"context"

	"github.com/uptrace/bun"
)

// insertRetry commits with a retry's first pass.
var insertRetry = &statement{
	sql: `INSERT INTO retries (execution_id, retry_id) SELECT r.id, MAX(r.retry_id) FROM {rows}
		WHERE EXISTS (SELECT 1 FROM executions WHERE executions.id = r.id) GROUP BY r.id
		ON CONFLICT (execution_id) DO UPDATE SET retry_id = excluded.retry_id`,
	columns: []column{{"id", text}, {"retry_id", text}},
}

// Retries gives, for each of the executions that has been retried, the id of its latest retry.
func (s *Store) Retries(ctx context.Context, ids []string) (map[string]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var rows []struct{ ExecutionID, RetryID string }
	err := s.reader.NewRaw("SELECT execution_id, retry_id FROM retries WHERE execution_id IN (?)", bun.List(ids)).Scan(ctx, &rows)
	retries := make(map[string]string, len(rows))
	for _, row := range rows {
		retries[row.ExecutionID] = row.RetryID
	}
	return retries, s.wrap("looking for retries", err)
}
