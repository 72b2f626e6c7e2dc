package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// CallbackPath is the path, under the public URL, that a callback's token follows.
const CallbackPath = "/callbacks/"

// A token is its ticket, sealed. So it needs no row to be looked up in, the
// database holds none to leak, and it tells its holder nothing.
const ticketPurpose = "callback"

type ticketHead struct {
	CreatedAt   int64
	Job, Number uint32
}

var errUnknownCallback = notFound("there is no such callback")

// CallbackURL gives the URL that answers a wait, or "" if none does. Whoever has
// it can resume the execution.
func (e *Engine) CallbackURL(execution *jobs.Execution, wait *jobs.Wait) string {
	if wait == nil || wait.Ticket == 0 {
		return ""
	}
	return e.ticketURL(processor.Ticket{Execution: execution.ID, CreatedAt: execution.CreatedAt, Job: wait.Job, Number: wait.Ticket})
}

func (e *Engine) ticketURL(t processor.Ticket) string {
	head, _ := binary.Append(nil, binary.BigEndian, ticketHead{t.CreatedAt.UnixMicro(), uint32(t.Job), uint32(t.Number)}) // of fixed size
	return e.publicURL + CallbackPath + e.sealToken(ticketPurpose, append(head, t.Execution...))
}

func (e *Engine) openTicket(token string) (processor.Ticket, error) {
	plain, ok := e.openToken(ticketPurpose, token)
	if !ok {
		return processor.Ticket{}, errUnknownCallback
	}
	var head ticketHead
	size, err := binary.Decode(plain, binary.BigEndian, &head)
	return processor.Ticket{
		Execution: string(plain[size:]), CreatedAt: time.UnixMicro(head.CreatedAt), Job: int(head.Job), Number: int(head.Number),
	}, err
}

// Answer resumes the wait that a callback URL, or just its token, stands for.
// Once it returns nil the answer survives any crash. Later answers get
// ErrAnswered, and a wait that ended without one gives ErrWithdrawn.
func (e *Engine) Answer(ctx context.Context, token string, value any) error {
	ticket, err := e.openTicket(token)
	if err != nil {
		return err
	}
	if value, err = variables.Normalize(value); err != nil {
		return invalid("", "%v", err)
	}
	switch err := e.answer(ctx, ticket, value).err; {
	case errors.Is(err, ErrNotFound):
		return errUnknownCallback
	case !errors.Is(err, processor.ErrNotWaiting):
		return err
	}
	callback, err := e.callback(ctx, ticket)
	if err != nil {
		return err
	}
	if callback.State == CallbackWithdrawn {
		return ErrWithdrawn
	}
	return ErrAnswered
}

// answer hands a value to the wait that a ticket names.
func (e *Engine) answer(ctx context.Context, ticket processor.Ticket, value any) reply {
	return e.runners.ask(ctx, ticket.Execution, &event{apply: func(ctx context.Context, r *runner) error {
		if err := r.version.runnable(); err != nil {
			return err
		}
		return r.process.Answer(ctx, ticket, value)
	}})
}

// Callback is how the wait behind a callback URL stands.
type Callback struct {
	State CallbackState
	// Job has the answer as its result, once it has resolved.
	Job jobs.Job
}

// CallbackState says whether a callback can be answered.
type CallbackState string

// The states of a callback.
const (
	CallbackOpen      CallbackState = "open"
	CallbackAnswered  CallbackState = "answered"
	CallbackWithdrawn CallbackState = "withdrawn"
)

// Callback looks at a wait by its URL or token, and changes nothing.
func (e *Engine) Callback(ctx context.Context, token string) (Callback, error) {
	ticket, err := e.openTicket(token)
	if err != nil {
		return Callback{}, err
	}
	return e.callback(ctx, ticket)
}

func (e *Engine) callback(ctx context.Context, ticket processor.Ticket) (Callback, error) {
	page, err := e.store.Jobs(ctx, ticket.Execution, ticket.Job-1, 1)
	if errors.Is(err, ErrNotFound) || err == nil && (len(page.Jobs) == 0 || !page.Execution.CreatedAt.Equal(ticket.CreatedAt)) {
		return Callback{}, errUnknownCallback
	}
	if err != nil {
		return Callback{}, err
	}
	job := page.Jobs[0]
	switch {
	case job.Wait != nil && job.Wait.Ticket == ticket.Number:
		return Callback{CallbackOpen, job}, nil
	case job.Answered == ticket.Number:
		return Callback{CallbackAnswered, job}, nil
	}
	return Callback{State: CallbackWithdrawn}, nil
}
