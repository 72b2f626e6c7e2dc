package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// maxSignalsKept bounds the signals that came before anything waited for them.
const maxSignalsKept = 1000

// signalIDsKept is how many of the latest signals are recognised if sent again.
const signalIDsKept = 100

// Errors for an answer that changes nothing.
var (
	ErrNotWaiting  = errors.New("the job is not waiting for an answer")
	ErrMailboxFull = fmt.Errorf("the execution is at the limit of %d signals, or %d MiB, that nothing has waited for", maxSignalsKept, variables.MaxSize>>20)
)

// Answer hands a value to the job that the ticket names. It gives ErrNotWaiting
// or an *instructions.RefusedError if that changes nothing.
func (p *Process) Answer(ctx context.Context, ticket Ticket, value any) error {
	f := p.find(ticket.Job)
	if f == nil || !f.answerable() || f.ticket != ticket.Number || !ticket.CreatedAt.Equal(p.execution.CreatedAt) {
		return ErrNotWaiting
	}
	return p.hand(ctx, f, signal{kind: instructions.Answered, value: value}, func() { f.job.Answered = f.ticket })
}

// hand gives a frame an answer, and calls taken first unless its node refuses it.
func (p *Process) hand(ctx context.Context, f *frame, answer signal, taken func()) error {
	p.now = p.host.Now()
	if f.phase == idle && f.step.description.Pure {
		outcome, refusal := p.perform(ctx, f, answer)
		if refusal != nil {
			return refusal
		}
		taken()
		p.apply(f, &outcome)
	} else {
		taken()
		p.interrupt(f, answer)
	}
	p.changed = true
	return nil
}

// interrupt sends a frame an answer, which ends a backoff.
func (p *Process) interrupt(f *frame, answer signal) {
	if f.phase == backoff {
		f.phase, f.outside, f.retryAt, f.setback = idle, signal{}, time.Time{}, nil
	}
	p.send(f, answer)
}

// mailbox holds an execution's named signals.
type mailbox struct {
	kept []mail
	seen []string
}

type mail struct {
	name  string
	value any
}

func (box *mailbox) hasRoomFor(value any) bool {
	size := variables.Size(value)
	for _, kept := range box.kept {
		size += variables.Size(kept.value)
	}
	return len(box.kept) < maxSignalsKept && size <= variables.MaxSize
}

// Signal answers the job that has waited longest for the name, or keeps the
// signal for the next that does. One with an id seen lately is ignored.
func (p *Process) Signal(id, name string, value any) error {
	box := &p.mailbox
	switch {
	case slices.Contains(box.seen, id):
		return nil
	case p.execution.Status.Final():
		return ErrNotWaiting
	}
	var first *frame
	for f := range p.main.frames() {
		if f.signal == name && (first == nil || f.job.ID < first.job.ID) {
			first = f
		}
	}
	switch {
	case first != nil:
		first.signal = ""
		p.interrupt(first, signal{kind: instructions.Answered, value: value})
	case box.hasRoomFor(value):
		box.kept = append(box.kept, mail{name, value})
	default:
		return ErrMailboxFull
	}
	box.seen = append(box.seen[max(0, len(box.seen)+1-signalIDsKept):], id)
	p.now, p.changed = p.host.Now(), true
	return nil
}

func (p *Process) awaitSignal(f *frame, name string) {
	box := &p.mailbox
	i := slices.IndexFunc(box.kept, func(m mail) bool { return m.name == name })
	if i < 0 {
		f.signal = name
		return
	}
	f.inbox = append(f.inbox, signal{kind: instructions.Answered, value: box.kept[i].value})
	box.kept = slices.Delete(box.kept, i, i+1)
}

// ChildEnded hands a finished execution to the job that waits for it, if one still does.
func (p *Process) ChildEnded(child *jobs.Execution) {
	f := p.find(child.ParentJob)
	if f == nil || f.child != child.ID {
		return
	}
	ended := signal{kind: instructions.Answered, value: child.Output}
	if child.Status != jobs.ExecutionCompleted {
		if ended.failure = child.Error; ended.failure == nil {
			ended.failure = &jobs.Failure{Status: jobs.Cancelled, Message: "it was cancelled"}
		}
	}
	f.child, p.now, p.changed = "", p.host.Now(), true
	p.interrupt(f, ended)
}
