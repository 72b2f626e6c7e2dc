package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// undecidedRest keeps a job that its handlers left undecided from spinning.
	undecidedRest = time.Second
	// lastCallTimeout bounds the release of a job whose handler was cut off.
	lastCallTimeout = 2 * time.Second
)

// handle sees one event through its handlers.
func (w *Worker) handle(working context.Context, stopping <-chan struct{}, event client.WorkerEvent, acknowledged bool) {
	ctx, lose := context.WithCancelCause(working)
	defer lose(nil)
	job := &Job{worker: w, event: event, stopping: stopping, ctx: ctx, lose: lose, execution: event.Execution, state: event.State}
	defer job.stopHeartbeat()
	if acknowledged {
		job.hold()
	}
	err := w.dispatch(ctx, job)

	job.mu.Lock()
	held, decided := job.held, job.decided
	job.mu.Unlock()
	switch {
	case errors.Is(context.Cause(ctx), ErrClaimLost):
		job.logger().InfoContext(ctx, "the job has ended or gone to another worker")
		return
	case err != nil:
		job.logger().ErrorContext(ctx, "a handler failed", "error", err)
	case decided || event.Type == TimedOut:
	case !held:
		job.logger().WarnContext(ctx, "the handlers returned without acknowledging, so the event will be delivered again")
	default:
		job.logger().WarnContext(ctx, "the handlers returned without completing, failing or releasing, so the job will be continued")
	}
	// An event of a timeout that went wrong is left to be delivered again.
	if decided || event.Type == TimedOut && err != nil || event.Type != TimedOut && !held {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastCallTimeout)
		defer cancel()
	}
	if err := job.Release(ctx, undecidedRest); err != nil && !errors.Is(err, ErrClaimLost) {
		job.logger().WarnContext(ctx, "releasing the job", "error", err)
	}
}

func (w *Worker) dispatch(ctx context.Context, job *Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked(cause)
		}
	}()
	event := &job.event
	i := slices.IndexFunc(w.definitions, func(d *definition) bool { return d.handles(event.Execution.Workflow, event.Node) })
	if i < 0 {
		return fmt.Errorf("this worker has no handlers for node %s", event.Node)
	}
	d := w.definitions[i]
	if !d.AcknowledgeByHand {
		if err := job.Acknowledge(ctx); err != nil {
			return err
		}
	}
	if len(d.handlers[event.Type]) == 0 && event.Type != TimedOut {
		job.logger().WarnContext(ctx, "the workflow has no handler for the event")
	}
	for _, handler := range d.handlers[event.Type] {
		if err := handler(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

func panicked(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }
