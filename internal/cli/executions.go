package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// How long one look at an execution waits for its end: briefly if someone is
// watching, and else within what a proxy lets a call take.
const (
	watchedWait   = 250 * time.Millisecond
	unwatchedWait = 30 * time.Second
)

// While the server is away, a wait tries again at this pace and this often: for five minutes.
const (
	absentPause = time.Second
	absentTries = 300
)

// history is an execution with its jobs in place of their number.
type history struct {
	client.Execution
	Jobs []client.Job `json:"jobs"`
}

// ShowExecution prints an execution with its jobs.
func ShowExecution(cmd *cobra.Command, server *client.Client, id string) error {
	execution, err := server.Execution(cmd.Context(), id, 0)
	if err != nil {
		return err
	}
	list, err := Collect(client.Page{}, func(page client.Page) (client.List[client.Job], error) {
		return server.Jobs(cmd.Context(), id, page)
	})
	if err != nil {
		return err
	}
	return Print(cmd, history{execution, list.Items}, func(w io.Writer, h history) error {
		return errors.Join(display.Execution(w, h.Execution), display.Line(w, ""), display.Jobs(w, h.Jobs))
	})
}

// Start starts a workflow on a server and prints the execution, at its end if wait is set.
func Start(cmd *cobra.Command, server *client.Client, key string, request client.StartRequest, wait bool) error {
	return Follow(cmd, server, wait, func() (client.Execution, error) { return server.Start(cmd.Context(), key, request, 0) })
}

// Follow prints the execution that start gives, at its end if wait is set.
func Follow(cmd *cobra.Command, server *client.Client, wait bool, start func() (client.Execution, error)) error {
	progress := display.StartProgress(cmd.ErrOrStderr())
	defer progress.Stop()
	execution, err := start()
	if err != nil {
		return err
	}
	interval := unwatchedWait
	if progress.Live() {
		interval = watchedWait
	}
	for id := execution.ID; wait && !execution.Status.Final(); {
		progress.Update(execution)
		if execution, err = look(cmd.Context(), server, id, interval, progress); err != nil {
			return fmt.Errorf("stopped waiting, but execution %s goes on: %w", id, err)
		}
	}
	progress.Stop()
	if err := Print(cmd, execution, display.Execution); err != nil || !execution.Status.Final() {
		return err
	}
	return outcome(execution)
}

// look reads an execution, and outlasts a restart of the server or its database.
func look(ctx context.Context, server *client.Client, id string, wait time.Duration, notes io.Writer) (client.Execution, error) {
	for try := 1; ; try++ {
		execution, err := server.Execution(ctx, id, wait)
		if !client.Transient(err) || ctx.Err() != nil || try == absentTries {
			return execution, err
		}
		if try == 1 {
			_ = display.Line(notes, "the server is away; still waiting for execution %s", id)
		}
		select {
		case <-time.After(absentPause):
		case <-ctx.Done(): // which the next try reports
		}
	}
}

// outcome is nil only for an execution that completed.
func outcome(execution client.Execution) error {
	switch execution.Status {
	case jobs.ExecutionCompleted:
		return nil
	case jobs.ExecutionFailed:
		return fmt.Errorf("the execution failed: %s", display.Failure(execution.Error))
	case jobs.ExecutionTimedOut:
		return errors.New("the execution timed out")
	default:
		return fmt.Errorf("the execution was %s", execution.Status)
	}
}
