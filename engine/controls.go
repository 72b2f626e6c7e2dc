package engine

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// Cancel ends an execution: its pending jobs and its children are cancelled, and
// their outside work is cut off on whichever server it runs. Cancelling twice
// does no harm; an execution that ended otherwise gives ErrConflict.
func (e *Engine) Cancel(ctx context.Context, id string) (jobs.Execution, error) {
	execution, err := e.control(ctx, id, func(p *processor.Process) error {
		p.Cancel("")
		return nil
	})
	if execution.Status == jobs.ExecutionCancelled {
		return execution, nil
	}
	return execution, err
}

func (e *Engine) cancel(ctx context.Context, id, reason string) reply {
	return e.runners.ask(ctx, id, &event{apply: func(_ context.Context, r *runner) error {
		r.process.Cancel(reason)
		return nil
	}})
}

// Pause keeps an execution from beginning any more nodes. Outside work that is
// under way finishes, answers are taken, and its own timeout still holds.
func (e *Engine) Pause(ctx context.Context, id string) (jobs.Execution, error) {
	return e.control(ctx, id, func(p *processor.Process) error {
		p.SetPaused(true)
		return nil
	})
}

// Continue undoes Pause.
func (e *Engine) Continue(ctx context.Context, id string) (jobs.Execution, error) {
	return e.control(ctx, id, func(p *processor.Process) error {
		p.SetPaused(false)
		return nil
	})
}

// Update is a change to an unfinished execution. Its zero fields change nothing.
type Update struct {
	// Tags are added to its own. An empty value removes the tag.
	Tags      map[string]string
	TimeoutAt time.Time
	// Output is an interim output, which a cancel discards.
	Output any
}

// Update changes an execution's tags, deadline or interim output.
func (e *Engine) Update(ctx context.Context, id string, update Update) (jobs.Execution, error) {
	if err := e.prepareUpdate(&update); err != nil {
		return jobs.Execution{}, err
	}
	return e.control(ctx, id, update.applyTo)
}

func (e *Engine) prepareUpdate(u *Update) (err error) {
	u.Tags = e.catalog.view().masker.Tags(u.Tags)
	if u.Output, err = variables.Normalize(u.Output); err != nil {
		return invalid("output", "%v", err)
	}
	return nil
}

func (u Update) applyTo(p *processor.Process) error {
	if len(u.Tags) > 0 {
		tags, err := u.tagsOf(p.Execution())
		if err != nil {
			return err
		}
		p.SetTags(tags)
	}
	if !u.TimeoutAt.IsZero() {
		p.SetTimeout(u.TimeoutAt)
	}
	if u.Output != nil {
		p.SetOutput(u.Output)
	}
	return nil
}

// tagsOf gives the tags that the update leaves an execution with.
func (u Update) tagsOf(execution jobs.Execution) (map[string]string, error) {
	tags := map[string]string{}
	maps.Copy(tags, execution.Tags)
	maps.Copy(tags, u.Tags)
	maps.DeleteFunc(tags, func(name, _ string) bool {
		value, given := u.Tags[name]
		return given && value == ""
	})
	return tags, checkTags(tags).Err()
}

// Signal is a named message to an execution.
type Signal struct {
	Name  string
	Value any
	// ID makes the signal safe to send again, among the execution's last hundred.
	ID string
}

// Signal answers the signal node that has waited longest for the name. If none
// is waiting yet, the signal is kept for the next that does.
func (e *Engine) Signal(ctx context.Context, id string, signal Signal) (jobs.Execution, error) {
	problems := append(checkText("name", signal.Name, MaxIDLength), checkText("id", signal.ID, MaxIDLength)...)
	if signal.Name == "" {
		problems = append(problems, invalid("name", "a signal needs a name")...)
	}
	value, err := variables.Normalize(signal.Value)
	if err != nil {
		problems = append(problems, invalid("value", "%v", err)...)
	}
	if len(problems) > 0 {
		return jobs.Execution{}, problems
	}
	if signal.ID == "" {
		signal.ID = uuid.NewString() // the pass itself may be made twice
	} else {
		signal.ID = uuid.NewSHA1(uuid.NameSpaceURL, []byte(signal.ID)).String() // it is stored unsealed
	}
	execution, err := e.control(ctx, id, func(p *processor.Process) error { return p.Signal(signal.ID, signal.Name, value) })
	if errors.Is(err, processor.ErrMailboxFull) {
		err = conflict("%v", err)
	}
	return execution, err
}

// control changes an execution that has not finished.
func (e *Engine) control(ctx context.Context, id string, change func(*processor.Process) error) (jobs.Execution, error) {
	if err := checkID(id); err != nil {
		return jobs.Execution{}, err
	}
	reply := e.runners.ask(ctx, id, &event{apply: func(_ context.Context, r *runner) error {
		if status := r.process.Execution().Status; status.Final() {
			return conflict("the execution has already finished, as %s", status)
		}
		return change(r.process)
	}})
	return e.masked(reply.execution), orUnknown(id, reply.err)
}
