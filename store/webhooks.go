package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
)

var queueWebhook = &statement{
	sql: `INSERT INTO webhooks (execution_id, target, undelivered, due_at)
		SELECT r.id, r.target, SUM(r.notices), MIN(r.due_at) FROM {rows}` + starterIsKept + ` GROUP BY r.id, r.target
		ON CONFLICT (execution_id) DO UPDATE SET undelivered = webhooks.undelivered + excluded.undelivered,
			due_at = CASE WHEN webhooks.given_up = 0 THEN COALESCE(webhooks.due_at, excluded.due_at) END`,
	columns: []column{{"id", text}, {"target", bytea}, {"notices", number}, {"due_at", number}},
}

// Webhook is how far an execution's notices have been sent to its starter's URL.
type Webhook struct {
	Execution string
	// Target is jobs.Starter.Webhook.
	Target []byte
	// Sent is the place of the last notice that was delivered.
	Sent        NoticePlace
	Undelivered int
	// Failures counts the failed attempts at the next, and Error is the last one's.
	Failures int
	Error    string
	GivenUp  bool
	// DueAt is zero while there is nothing to send.
	DueAt time.Time
}

const webhookColumns = "execution_id, target, sent_tick, sent_ordinal, undelivered, failures, error, given_up, due_at"

type webhookRow struct {
	ExecutionID, Error             string
	Target                         []byte
	SentTick, SentOrdinal, DueAt   int64
	Undelivered, Failures, GivenUp int
}

func (r *webhookRow) webhook() Webhook {
	return Webhook{r.ExecutionID, r.Target, NoticePlace{r.SentTick, r.SentOrdinal}, r.Undelivered, r.Failures, r.Error, r.GivenUp == 1, timeOf(r.DueAt)}
}

// Webhook reads an execution's webhook. It gives ErrNotFound until there has been something to send.
func (s *Store) Webhook(ctx context.Context, id string) (Webhook, error) {
	var row webhookRow
	err := s.reader.NewRaw("SELECT "+webhookColumns+" FROM webhooks WHERE execution_id = ?", id).Scan(ctx, &row)
	return row.webhook(), s.wrap("reading a webhook", err)
}

// ReceiverSize is how many bytes at the start of a target stand for its host and port.
const ReceiverSize = 8

// DueWebhook names a webhook that has something to send, and its receiver.
type DueWebhook struct {
	Execution string `bun:"execution_id"`
	Receiver  []byte
}

// DueWebhooks lists up to limit webhooks that are due, the oldest first, but none
// of the given receivers'. It claims none.
func (s *Store) DueWebhooks(ctx context.Context, now time.Time, except [][]byte, limit int) (list []DueWebhook, err error) {
	receiver := bun.SafeQuery("substr(target, 1, ?)", ReceiverSize)
	query := s.reader.NewSelect().Table("webhooks").ColumnExpr("execution_id, ? AS receiver", receiver).
		Where("due_at <= ?", micros(now)).Order("due_at").Limit(int64(limit))
	if len(except) > 0 {
		query.Where("? NOT IN (?)", receiver, bun.List(except))
	}
	err = query.Scan(ctx, &list)
	return list, s.wrap("looking for webhooks", err)
}

// ClaimWebhooks gives a server those of the webhooks that are still due, and keeps them for it until again.
func (s *Store) ClaimWebhooks(ctx context.Context, server string, ids []string, now, again time.Time) ([]Webhook, error) {
	var rows []webhookRow
	err := s.writer.NewRaw(`WITH due AS MATERIALIZED (
			SELECT execution_id FROM webhooks WHERE execution_id IN (?) AND due_at <= ? `+s.dialect.skipLocked()+`)
		UPDATE webhooks SET due_at = ?, sender = ? WHERE execution_id IN (SELECT * FROM due) RETURNING `+webhookColumns,
		bun.List(ids), micros(now), micros(again), server).Scan(ctx, &rows)
	list := make([]Webhook, len(rows))
	for i := range rows {
		list[i] = rows[i].webhook()
	}
	return list, s.wrap("claiming webhooks", err)
}

// KeepWebhooks extends a server's claims. One whose row is being written is left for the next time.
func (s *Store) KeepWebhooks(ctx context.Context, server string, ids []string, until time.Time) error {
	_, err := s.writer.ExecContext(ctx, `UPDATE webhooks SET due_at = ? WHERE execution_id IN (
		SELECT execution_id FROM webhooks WHERE execution_id IN (?) AND sender = ? `+s.dialect.skipLocked()+`)`, micros(until), bun.List(ids), server)
	return s.wrap("keeping webhooks", err)
}

// Sending is what came of a claim: the webhook as it now stands, and how many notices it delivered.
type Sending struct {
	Webhook
	Delivered int
}

// ReleaseWebhooks records what came of the claims that a server still has, and
// gives the ids of those. It waits for no row, so that it cannot deadlock with a commit.
func (s *Store) ReleaseWebhooks(ctx context.Context, server string, done []Sending) (released []string, err error) {
	rows, ids := make([]any, len(done)), make([]string, len(done))
	for i, d := range done {
		ids[i] = d.Execution
		rows[i] = bun.SafeQuery("(?, ?, ?, ?, ?, ?, CASE WHEN ? THEN 1 ELSE 0 END, ?)",
			d.Execution, d.Sent.Tick, d.Sent.Ordinal, d.Delivered, d.Failures, d.Error, d.GivenUp, micros(d.DueAt))
	}
	err = s.writer.NewRaw(`WITH done (id, tick, ordinal, delivered, failed, reason, stopped, again) AS (VALUES ?),
			held AS MATERIALIZED (SELECT execution_id FROM webhooks WHERE execution_id IN (?) AND sender = ? `+s.dialect.skipLocked()+`)
		UPDATE webhooks SET sent_tick = done.tick, sent_ordinal = done.ordinal, undelivered = undelivered - done.delivered,
			failures = done.failed, error = done.reason, given_up = done.stopped, sender = NULL,
			due_at = CASE WHEN done.stopped = 0 AND undelivered > done.delivered THEN done.again END
		FROM done WHERE execution_id = done.id AND execution_id IN (SELECT * FROM held) RETURNING execution_id`,
		bun.List(rows), bun.List(ids), server).Scan(ctx, &released)
	return released, s.wrap("recording webhooks", err)
}
