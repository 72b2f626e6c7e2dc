package processor

import (
	"errors"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Effects is what a pass asks to have stored beyond its own execution.
type Effects struct {
	// Children are pending executions to store.
	Children []Child
	// Orphans are children from earlier passes that are to be cancelled.
	Orphans  []string
	Attached []Attached
	Detached []Detached
	// Spoken is for the starter, if there is one.
	Spoken []jobs.Notice
	// Finished is set in the one pass that ends the execution.
	Finished bool
}

// Child is a new execution, with whatever its host noted about it.
type Child struct {
	*Process
	Note any
}

// PostponedError is the error of a Nursery or a pure step that cannot tell for now.
// It does not fail the job, but the exit: the pass is to be made again later.
type PostponedError struct{ Cause error }

func (e *PostponedError) Error() string { return e.Cause.Error() }
func (e *PostponedError) Unwrap() error { return e.Cause }

// Attached is an attachment, and the wait that it belongs to.
type Attached struct {
	jobs.Attachment
	Job, Ticket int
	Node        string
}

// Detached says that a wait with attachments of a kind is over, and how it ended.
type Detached struct {
	Kind        string
	Job, Ticket int
	Status      jobs.Status
}

// Nursery is implemented by a Host whose executions can start others.
type Nursery interface {
	// NewChild makes the process of a child, or says why it cannot start.
	NewChild(parent *Program, child jobs.Execution) (Child, error)
}

// startWaiting sets up the waits that an outcome asks for.
func (p *Process) startWaiting(f *frame, o *instructions.Outcome) error {
	if (o.Signal != "" || o.Child != nil) && f.step.description.Awaits == "" {
		return errors.New("the node asked for a signal or a child, but its description does not say what it awaits")
	}
	if o.Signal != "" {
		p.awaitSignal(f, o.Signal)
	}
	if o.Child == nil {
		return nil
	}
	nursery, ok := p.host.(Nursery)
	if !ok || f.child != "" {
		return errors.New("the node cannot start a child now")
	}
	ticket, parent := p.identify(f).ticket, &p.execution
	child, err := nursery.NewChild(p.program, jobs.Execution{
		// It follows from the job, and from any child that the job had before.
		ID:       uuid.NewSHA1(ticket.key(), []byte(strconv.Itoa(f.ticket)+f.job.Child)).String(),
		Workflow: o.Child.Workflow, Input: o.Child.Input,
		Origin: jobs.Origin{
			Parent: parent.ID, ParentJob: f.job.ID, Chain: append(slices.Clip(parent.Chain), parent.Workflow),
			Starter: parent.Starter, Trace: parent.Trace,
		},
	})
	if postponed, ok := errors.AsType[*PostponedError](err); ok {
		p.postponed = postponed
	}
	if err != nil {
		return err
	}
	f.child, f.job.Child = child.execution.ID, child.execution.ID
	p.effects.Children = append(p.effects.Children, child)
	return nil
}

func (p *Process) attach(f *frame, attachments []jobs.Attachment) {
	for _, attachment := range attachments {
		kind, key := attachment.AttachmentID()
		if !slices.Contains(f.attached, kind) {
			f.attached = append(f.attached, kind)
		}
		p.effects.Attached = slices.DeleteFunc(p.effects.Attached, func(a Attached) bool {
			if a.Job != f.job.ID || a.Ticket != f.ticket {
				return false
			}
			earlierKind, earlierKey := a.AttachmentID()
			return earlierKind == kind && earlierKey == key
		})
		p.effects.Attached = append(p.effects.Attached, Attached{attachment, f.job.ID, f.ticket, f.job.Node})
	}
}

// stopWaiting withdraws whatever outside the execution still waits on a frame's behalf.
func (p *Process) stopWaiting(f *frame, status jobs.Status) {
	for _, kind := range f.attached {
		p.effects.Detached = append(p.effects.Detached, Detached{kind, f.job.ID, f.ticket, status})
	}
	f.stance = ""
	if f.child != "" {
		unborn := slices.IndexFunc(p.effects.Children, func(child Child) bool { return child.execution.ID == f.child })
		if unborn >= 0 {
			p.effects.Children[unborn].Cancel("")
		} else {
			p.effects.Orphans = append(p.effects.Orphans, f.child)
		}
	}
	f.attached, f.requests, f.signal, f.child = nil, nil, "", ""
}
