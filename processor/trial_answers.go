package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// TrialAnswer is what a node of a trial is told whenever it waits.
type TrialAnswer struct {
	// Action, Values and Comment are the decision of each person who is asked.
	Action  string         `json:"action,omitzero"`
	Values  map[string]any `json:"values,omitzero"`
	Comment string         `json:"comment,omitzero"`
	// Body is that of a callback or a signal.
	Body any `json:"body,omitzero"`
	// Expire lets the node's deadline or timeout pass instead.
	Expire bool `json:"expire,omitzero"`
}

// misfit says why the answer is not one for the type, or gives "".
func (a TrialAnswer) misfit(d *instructions.Description) string {
	decides, asksPeople := a.Action != "" || a.Values != nil || a.Comment != "", d.Awaits == jobs.WaitPerson
	switch {
	case !asksPeople && !d.Callback && d.Awaits != jobs.WaitSignal:
		return fmt.Sprintf("a node of type %s waits for no decision, callback or signal; mock it instead", d.Type)
	case a.Expire && (decides || a.Body != nil):
		return "expire stands alone, as it means that no answer comes"
	case a.Expire:
	case asksPeople && (a.Action == "" || a.Body != nil):
		return "a task is answered with an action, and takes no body"
	case !asksPeople && decides:
		return fmt.Sprintf("a node of type %s is answered with a body alone", d.Type)
	}
	return ""
}

// answerer plays everyone whom a trial waits for.
type answerer struct {
	answers map[string]TrialAnswer
	// decided holds the ids of the tasks that it has answered.
	decided map[string]bool
}

// answerOne answers one waiting job, and reports whether there was one. A job's
// branches end first, as one of them may be what asks for the answer.
func (a *answerer) answerOne(ctx context.Context, p *Process) (bool, error) {
	for f := range p.main.frames() {
		answer, given := a.answers[f.job.Node]
		if !given || !f.answerable() || f.hasBranches() {
			continue
		}
		path := nodes.Path("answers").Field(f.job.Node)
		if answer.Expire {
			if f.until.IsZero() && f.deadline.IsZero() {
				return false, nodes.Problems{{Path: path.Field("expire"), Message: "the node has no deadline or timeout to pass"}}
			}
			continue
		}
		value := answer.Body
		switch {
		case f.step.description.Awaits == jobs.WaitPerson:
			task := a.nextTask(p, f)
			if task == "" {
				continue
			}
			var err error
			value, err = variables.Normalize(jobs.Decision{Task: task, Action: answer.Action, Values: answer.Values, Comment: answer.Comment})
			if err != nil {
				return false, fmt.Errorf("%s: %w", path, err)
			}
		case f.job.Answered == f.ticket:
			continue
		default:
			path, f.signal = path.Field("body"), ""
		}
		err := p.hand(ctx, f, signal{kind: instructions.Answered, value: value}, func() { f.job.Answered = f.ticket })
		if refused, ok := errors.AsType[*instructions.RefusedError](err); ok {
			err = refused.Problems.Under(path)
		}
		return true, err
	}
	return false, nil
}

// nextTask takes the first of a job's tasks that is still to be decided, or gives "".
func (a *answerer) nextTask(p *Process, f *frame) string {
	i := slices.IndexFunc(p.effects.Attached, func(attached Attached) bool {
		task, isTask := attached.Attachment.(*jobs.Task)
		return isTask && attached.Job == f.job.ID && attached.Ticket == f.ticket && task.Status == jobs.TaskOpen && !a.decided[task.ID]
	})
	if i < 0 {
		return ""
	}
	_, id := p.effects.Attached[i].AttachmentID()
	a.decided[id] = true
	return id
}
