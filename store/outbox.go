package store

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"
)

// Message is something that a pass has to tell another execution, or the world.
// It is delivered at least once.
type Message struct {
	Kind    string
	Target  string
	Payload []byte
	// DueAt is when DueMessages gives it out, if it has not been deleted by then.
	DueAt time.Time
	// Attempts counts the times that DueMessages has given it out.
	Attempts int

	// Its place in the outbox, which a commit fills in.
	Execution string
	Revision  int64
	Position  int
}

type messageRow struct {
	ExecutionID, Kind, Target string
	Revision                  int64
	Position, Attempts        int
	Payload                   []byte
}

// DueMessages gives up to limit messages that are due, and puts each off until again.
func (s *Store) DueMessages(ctx context.Context, now, again time.Time, limit int) ([]Message, error) {
	// Looking first spares an idle server a write.
	if due, err := s.reader.NewSelect().Table("outbox").Where("due_at <= ?", micros(now)).Exists(ctx); !due || err != nil {
		return nil, s.wrap("looking for messages", err)
	}
	var rows []messageRow
	err := s.writer.NewRaw(`WITH due AS MATERIALIZED (
			SELECT execution_id, revision, position FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT ? `+s.dialect.skipLocked()+`)
		UPDATE outbox SET due_at = ?, attempts = attempts + 1 WHERE (execution_id, revision, position) IN (SELECT * FROM due)
		RETURNING execution_id, revision, position, kind, target, payload, attempts`, micros(now), limit, micros(again)).Scan(ctx, &rows)
	list := make([]Message, len(rows))
	for i, r := range rows {
		list[i] = Message{r.Kind, r.Target, r.Payload, again, r.Attempts, r.ExecutionID, r.Revision, r.Position}
	}
	return list, s.wrap("taking due messages", err)
}

// PostponeMessage sets when a message is next given out.
func (s *Store) PostponeMessage(ctx context.Context, m Message, until time.Time) error {
	_, err := s.writer.ExecContext(ctx, `UPDATE outbox SET due_at = ? WHERE execution_id = ? AND revision = ? AND position = ?`,
		micros(until), m.Execution, m.Revision, m.Position)
	return s.wrap("postponing a message", err)
}

// DeleteMessages forgets messages that have been delivered.
func (s *Store) DeleteMessages(ctx context.Context, delivered []Message) error {
	for some := range slices.Chunk(delivered, 500) {
		places := make([]any, len(some))
		for i, m := range some {
			places[i] = bun.SafeQuery("(?, ?, ?)", m.Execution, m.Revision, m.Position)
		}
		_, err := s.writer.ExecContext(ctx, `WITH done (a, b, c) AS (VALUES ?)
			DELETE FROM outbox WHERE (execution_id, revision, position) IN (SELECT a, b, c FROM done)`, bun.List(places))
		if err != nil {
			return s.wrap("deleting delivered messages", err)
		}
	}
	return nil
}
