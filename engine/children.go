package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// The kinds of message between executions.
const (
	messageChildEnded = "childEnded" // to the parent
	messageCancel     = "cancel"     // to a child
)

// childGrace is how long a child is left to the server that stored it.
const childGrace = time.Second

// NewChild makes host a processor.Nursery.
func (h host) NewChild(parent *processor.Program, draft jobs.Execution) (child processor.Child, _ error) {
	e := h.engine
	ctx, cancel := context.WithTimeout(e.runners.ctx, readTimeout)
	defer cancel()
	defer e.tracer.Start(ctx, &draft)()
	born, err := e.conceive(ctx, e.catalog.view(), &start{draft: draft})
	if err != nil {
		// Another server may just have published what is missing.
		if err = e.catalog.refresh(ctx); err == nil {
			born, err = e.conceive(ctx, e.catalog.view(), &start{draft: draft})
		}
	}
	switch {
	case errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrCannotRun):
		return child, &processor.PostponedError{Cause: err}
	case err != nil:
		return child, fmt.Errorf("workflow %.200s cannot start: %w", draft.Workflow, err)
	case parent.Workflow.Sync && born.version.Waits():
		return child, fmt.Errorf("workflow %s waits, so a sync workflow cannot call it", draft.Workflow)
	}
	return processor.Child{Process: born.process, Note: born.record}, nil
}

// childrenOf makes the first commits of the children that a pass has started.
func (e *Engine) childrenOf(exit *processor.Exit) (children []store.Child, err error) {
	for _, process := range exit.Children {
		first, err := process.Exit()
		if err != nil {
			return nil, unstorableError{err}
		}
		child := store.Child{Record: process.Note.(*store.Record), Pass: store.Pass{Exit: first, WakeAt: first.WakeAt, Masker: e.catalog.view().masker}}
		if !child.Record.Queued && !first.Execution.Status.Final() {
			child.Pass.WakeAt = e.clock.Now().Add(childGrace)
		}
		children = append(children, child)
	}
	return children, nil
}

// launch sets a stored child going.
func (e *Engine) launch(child store.Child) {
	switch execution := &child.Pass.Execution; {
	case execution.Status.Final():
	case child.Record.Queued:
		e.admission.poke(execution.Workflow, child.Record.Slot)
	default:
		e.timers.wake(execution.ID)
	}
}

// messagesOf gives what a pass has to tell others.
func (e *Engine) messagesOf(exit *processor.Exit) (messages []store.Message) {
	messages = e.taskMailsOf(exit)
	for _, child := range exit.Orphans {
		messages = append(messages, e.outbox.message(messageCancel, child, nil))
	}
	if execution := &exit.Execution; execution.Parent != "" && execution.Status.Final() {
		messages = append(messages, e.outbox.message(messageChildEnded, execution.Parent, nil))
	}
	return messages
}

func (e *Engine) deliverChildEnded(ctx context.Context, m store.Message) error {
	child, err := e.store.Load(ctx, m.Execution)
	if err != nil {
		return err
	}
	return e.runners.ask(ctx, m.Target, &event{apply: func(_ context.Context, r *runner) error {
		r.process.ChildEnded(&child.Execution)
		return nil
	}}).err
}

func (e *Engine) deliverCancel(ctx context.Context, m store.Message) error {
	return e.cancel(ctx, m.Target, "").err
}
