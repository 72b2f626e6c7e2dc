package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

// Offer names an event that a worker can poll for.
type Offer struct {
	Workflow  string
	Execution string `bun:"execution_id"`
	// CreatedAt is the execution's, in microseconds.
	CreatedAt   int64
	Job, Ticket int
	// TimedOut marks the event of a job that ran out of time.
	TimedOut bool
}

var offerAttachment = attachmentKind{
	statements: []*statement{insertOffer, deleteOffer},
	attach: func(w *write, _ *encoder, exit *processor.Exit, attached processor.Attached) {
		if attached.Attachment.(jobs.Offer).Open {
			w.addOffer(exit, attached.Job, attached.Ticket, 0)
		} else {
			w.rest.add(deleteOffer, []any{w.id, int64(attached.Job), int64(attached.Ticket)})
		}
	},
	detach: func(w *write, exit *processor.Exit, detached processor.Detached) {
		// A job that its worker closed has no offer open, and that commit stays one statement.
		if detached.Status != jobs.Resolved && detached.Status != jobs.Failed {
			w.rest.add(deleteOffer, []any{w.id, int64(detached.Job), int64(detached.Ticket)})
		}
		if detached.Status == jobs.Aborted {
			w.addOffer(exit, detached.Job, detached.Ticket, 1)
		}
	},
}

func (w *write) addOffer(exit *processor.Exit, job, ticket int, timedOut int64) {
	e := &exit.Execution
	w.rest.add(insertOffer, []any{w.id, int64(job), int64(ticket), timedOut, e.Workflow, micros(e.CreatedAt), micros(e.UpdatedAt)})
}

var insertOffer = &statement{
	sql: `INSERT INTO offers (execution_id, job, ticket, timed_out, workflow, created_at, due_at, deliveries)
		SELECT r.*, 0 FROM {rows} WHERE true ON CONFLICT DO NOTHING`,
	columns: []column{{"id", text}, {"job", number}, {"ticket", number}, {"timed_out", number}, {"workflow", text}, {"created_at", number}, {"due_at", number}},
}

var deleteOffer = &statement{
	sql:     `DELETE FROM offers WHERE (execution_id, job, ticket, timed_out) IN (SELECT r.id, r.job, r.ticket, 0 FROM {rows})`,
	columns: []column{{"id", text}, {"job", number}, {"ticket", number}},
}

// Offers lists up to limit events for each of the workflows, the oldest first. It
// leaves out those of paused executions, and takes none.
func (s *Store) Offers(ctx context.Context, workflows []string, now time.Time, limit int) (list []Offer, err error) {
	// One query for each, so that each reads only the head of its own backlog.
	each := make([]any, len(workflows))
	for i, workflow := range workflows {
		each[i] = bun.SafeQuery(`SELECT * FROM (
			SELECT workflow, execution_id, created_at, job, ticket, timed_out = 1 AS timed_out FROM offers AS o
			WHERE workflow = ? AND (timed_out = 0 OR due_at <= ?) AND (SELECT status FROM executions WHERE id = o.execution_id) <> 'paused'
			ORDER BY due_at LIMIT ?) AS head`, workflow, micros(now), limit)
	}
	err = s.reader.NewRaw(unionOf(len(each)), each...).Scan(ctx, &list)
	return list, s.wrap("looking for workers' events", err)
}

func (o Offer) timeoutRow() any {
	return bun.SafeQuery("execution_id = ? AND job = ? AND ticket = ? AND timed_out = 1 AND created_at = ?", o.Execution, o.Job, o.Ticket, o.CreatedAt)
}

// TakeTimeout puts the event of a timeout off until again, and counts the
// delivery. It gives ErrNotFound if the event is not due.
func (s *Store) TakeTimeout(ctx context.Context, offer Offer, now, again time.Time) (delivery int, err error) {
	err = s.writer.NewRaw("UPDATE offers SET due_at = ?, deliveries = deliveries + 1 WHERE ? AND due_at <= ? RETURNING deliveries",
		micros(again), offer.timeoutRow(), micros(now)).Scan(ctx, &delivery)
	return delivery, s.wrap("taking a timeout's event", err)
}

// HoldTimeout puts the event of a timeout off until again. It gives ErrNotFound
// unless the delivery is the latest.
func (s *Store) HoldTimeout(ctx context.Context, offer Offer, delivery int, again time.Time) error {
	return s.wrap("holding a timeout's event", s.writer.NewRaw("UPDATE offers SET due_at = ? WHERE ? AND deliveries = ? RETURNING deliveries",
		micros(again), offer.timeoutRow(), delivery).Scan(ctx, &delivery))
}

// CloseTimeout deletes the event of a timeout. A failure, which must hold no
// secret and be short, becomes the error of the execution if that timed out. It
// gives ErrNotFound unless the delivery is the latest.
func (s *Store) CloseTimeout(ctx context.Context, offer Offer, delivery int, failure *jobs.Failure) error {
	e := &encoder{packer: &pack.Packer{Key: s.key}}
	encoded := e.failure(failure)
	if e.err != nil {
		return e.err
	}
	return s.wrap("closing a timeout's event", s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		err := tx.NewRaw("DELETE FROM offers WHERE ? AND deliveries = ? RETURNING deliveries", offer.timeoutRow(), delivery).Scan(ctx, &delivery)
		if err == nil && failure != nil {
			_, err = tx.Tx.ExecContext(ctx, "UPDATE executions SET error = $1 WHERE id = $2 AND status = 'timedout'", encoded, offer.Execution)
		}
		return err
	}))
}
