package store

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
)

// Heartbeat notes that a server is alive, and counts the servers that are known.
func (s *Store) Heartbeat(ctx context.Context, server string) (servers int, err error) {
	err = s.dialect.leases().NewRaw(`INSERT INTO servers (id, seen_at) VALUES (?0, `+s.dialect.now()+`)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at
		RETURNING (SELECT COUNT(*) + 1 FROM servers WHERE id <> ?0)`, server).Scan(ctx, &servers)
	return servers, s.wrap("renewing the server's lease", err)
}

// Reap forgets the servers that have been silent for the lease, and makes what
// they were running due. That moves each execution's revision on, so a server
// that had only stalled cannot write to it.
func (s *Store) Reap(ctx context.Context, lease time.Duration, now time.Time) (executions int64, err error) {
	_, err = s.dialect.leases().ExecContext(ctx, `DELETE FROM servers WHERE seen_at <= `+s.dialect.now()+` - ?`, lease.Microseconds())
	if err != nil {
		return 0, s.wrap("forgetting silent servers", err)
	}
	return s.releaseOrphans(ctx, now)
}

// Leave forgets a server, and hands what it was running to the others.
func (s *Store) Leave(ctx context.Context, server string, now time.Time) error {
	if _, err := s.writer.ExecContext(ctx, `DELETE FROM servers WHERE id = ?`, server); err != nil {
		return s.wrap("leaving", err)
	}
	_, err := s.releaseOrphans(ctx, now)
	return err
}

func (s *Store) releaseOrphans(ctx context.Context, now time.Time) (int64, error) {
	released, err := affected(s.dialect.leases().ExecContext(ctx, `UPDATE executions SET owner = NULL, revision = revision + 1, wake_at = ?
		WHERE id IN (SELECT id FROM executions WHERE owner IS NOT NULL AND owner NOT IN (SELECT id FROM servers) `+s.dialect.skipLocked()+`)`,
		micros(now)))
	return released, s.wrap("releasing the executions of servers that are gone", err)
}

// Knock moves an execution's revision on and changes nothing else, which asks
// its owner to leave time for another server's commit.
func (s *Store) Knock(ctx context.Context, id string) error {
	_, err := s.writer.ExecContext(ctx, `UPDATE executions SET revision = revision + 1 WHERE id = ? AND owner IS NOT NULL`, id)
	return s.wrap("interrupting the owner of an execution", err)
}

// Owned lists the executions that a server is recorded as running.
func (s *Store) Owned(ctx context.Context, server string) (ids []string, err error) {
	err = s.reader.NewRaw(`SELECT id FROM executions WHERE owner = ?`, server).Scan(ctx, &ids)
	return ids, s.wrap("listing the server's executions", err)
}

// Progress is how far an execution has come.
type Progress struct {
	ID       string
	Revision int64
	Status   jobs.ExecutionStatus
}

// Progress reads how far each of the executions has come, if it exists.
func (s *Store) Progress(ctx context.Context, ids []string) (all []Progress, err error) {
	for some := range slices.Chunk(ids, 1000) {
		var rows []Progress
		if err := s.reader.NewRaw(`SELECT id, revision, status FROM executions WHERE id IN (?)`, bun.List(some)).Scan(ctx, &rows); err != nil {
			return nil, s.wrap("reading the progress of executions", err)
		}
		all = append(all, rows...)
	}
	return all, nil
}
