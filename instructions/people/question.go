package people

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// MaxDelegations bounds how often the tasks of one job are handed on, beyond once each.
const MaxDelegations = 100

// The outcomes of asking.
const (
	accepted = "accepted"
	approved = "approved"
	rejected = "rejected"
	returned = "returned"
	expired  = "expired"
)

// question is the config that manual and approval share.
type question struct {
	Assignees   instructions.Template `json:"assignees" title:"Assignees" widget:"people" doc:"Who is asked: a user's id or email address, group:NAME or role:NAME, or a list of these."`
	Title       string                `json:"title,omitzero" title:"Title" doc:"The task's title. By default it is the node's."`
	Description string                `json:"description,omitzero" title:"Description" widget:"textarea" doc:"Plain text, shown with the task."`
	Data        any                   `json:"data,omitzero" title:"Data" doc:"What the assignees are to look at. They see nothing else of the execution."`
	Schema      instructions.Schema   `json:"schema,omitzero" title:"Form" doc:"The JSON Schema of an object, whose fields the assignees fill in. A yes whose values fail it is refused."`
	Values      map[string]any        `json:"values,omitzero" title:"First values" doc:"What the form's fields hold at first."`
	InOrder     bool                  `json:"inOrder,omitzero" title:"In order" doc:"Ask one assignee at a time. Each finds the form as the last yes left it."`
	Delegable   bool                  `json:"delegable,omitzero" title:"May be delegated" doc:"Let an assignee hand their task to another user."`
	Deadline    string                `json:"deadline,omitzero" title:"Deadline" widget:"duration" doc:"A duration such as 3d, or a time such as 2030-01-31T09:00:00Z. Passing it is the outcome expired, and never a yes."`
	Mail        bool                  `json:"mail" title:"Send mail" doc:"Mail each assignee a link on which they can decide without signing in, if the server sends mail."`

	directory Directory
	order     nodes.FieldOrder
}

// choice is an action, and the values that it sets.
type choice struct {
	jobs.TaskAction
	preset map[string]any
}

// asking is one step of a job that asks people.
type asking struct {
	question
	call    *instructions.Call
	kind    jobs.TaskKind
	choices []choice

	poll   *poll
	attach []jobs.Attachment
}

func (q *question) prepare(site instructions.Site) error {
	if q.Schema.Schema != nil {
		var written map[string]jsontext.Value
		err := json.Unmarshal(site.Node.Config, &written)
		if err == nil {
			q.order, err = nodes.FieldOrderOf(written["schema"])
		}
		if err != nil {
			return fmt.Errorf("reading the order of the form's fields: %w", err)
		}
	}
	if _, err := q.deadline(time.Time{}); err != nil {
		return instructions.Invalid("deadline", "%v", err)
	}
	return checkNames("assignees", q.Assignees)
}

func (q *question) deadline(now time.Time) (time.Time, error) {
	if q.Deadline == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, q.Deadline); err == nil {
		return at, nil
	}
	duration, err := nodes.ParseDuration(q.Deadline)
	if err != nil {
		return time.Time{}, fmt.Errorf("want a duration such as 3d, or a time such as 2030-01-31T09:00:00Z, got %.60q", q.Deadline)
	}
	return now.Add(duration), nil
}

func (q question) step(call *instructions.Call, kind jobs.TaskKind, choices []choice) (*asking, error) {
	poll, err := instructions.Progress[poll](call)
	return &asking{question: q, call: call, kind: kind, choices: choices, poll: poll}, err
}

// begin finds the assignees and asks them.
func (a *asking) begin(ctx context.Context) (instructions.Outcome, error) {
	people, err := find(ctx, a.directory, a.Assignees, a.call.Scope)
	if err != nil {
		return notFound("assignees", err)
	}
	deadline, err := a.deadline(a.call.Now)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("deadline: %w", err)
	}
	for _, person := range people {
		a.poll.People = append(a.poll.People, personValue(person))
	}
	a.poll.DueAt = deadline
	if timeout := time.Duration(a.call.Node.Timeout); timeout > 0 && (deadline.IsZero() || timeout < deadline.Sub(a.call.Now)) {
		a.poll.DueAt = a.call.Now.Add(timeout)
	}
	if !deadline.IsZero() && !deadline.After(a.call.Now) {
		return instructions.WaitUntil(a.call.Now), nil // it expires with nobody asked
	}
	outcome := a.goOn()
	outcome.Until = deadline
	return outcome, nil
}

// goOn gives a task to each whose turn it is, and keeps waiting.
func (a *asking) goOn() instructions.Outcome {
	p, model := a.poll, a.task()
	for ; p.Asked < len(p.People) && (!a.InOrder || p.Asked == p.Votes); p.Asked++ {
		a.give(model, p.People[p.Asked])
	}
	return instructions.Outcome{Attach: a.attach}
}

func (a *asking) give(model jobs.Task, person any) {
	task := taskFor(a.call, model, personOf(person))
	a.poll.Tasks, a.attach = append(a.poll.Tasks, map[string]any{"task": task.ID, "user": person}), append(a.attach, task)
}

func (a *asking) task() jobs.Task {
	form := &jobs.TaskForm{Description: a.Description, Data: a.Data, Delegable: a.Delegable}
	if a.Schema.Schema != nil {
		form.Schema, form.Order, form.Values = a.Schema.Document(), a.order, a.shownValues()
	}
	for _, c := range a.choices {
		form.Actions = append(form.Actions, c.TaskAction)
	}
	return jobs.Task{Kind: a.kind, Status: jobs.TaskOpen, Title: a.Title, Form: form, Mail: a.Mail && a.directory.CanMail(), DueAt: a.poll.DueAt}
}

func (a *asking) shownValues() map[string]any {
	if a.InOrder && a.poll.Values != nil {
		return a.poll.Values
	}
	return a.Values
}

// hear takes the decision that the step brings, and gives the action if it was a
// vote. A refusal changes nothing.
func (a *asking) hear() (vote string, _ error) {
	var decision jobs.Decision
	if err := variables.Convert(a.call.Event.Value, &decision); err != nil {
		return "", refuse("", "", "this is not a decision: %v", err)
	}
	by := a.poll.holder(decision.Task)
	switch {
	case by == nil:
		return "", refuse("", "", "the task is not open")
	case decision.DelegatedTo != nil:
		return "", a.delegate(by, &decision)
	}
	return decision.Action, a.vote(by, &decision)
}

func (a *asking) delegate(by any, d *jobs.Decision) error {
	switch p := a.poll; {
	case !a.Delegable && d.ReassignedBy == "":
		return refuse("", "ask an admin to reassign it", "this task may not be delegated")
	case p.includes(d.DelegatedTo.ID):
		return refuse("to", "choose someone else", "%s has a say in this already, and each person counts once", d.DelegatedTo.Email)
	case len(p.Records)-p.Votes >= len(p.People)+MaxDelegations:
		return refuse("", "", "this has been handed on too often")
	}
	a.close(by, jobs.TaskDelegated, d)
	a.give(a.task(), personValue(*d.DelegatedTo))
	return nil
}

func (a *asking) vote(by any, d *jobs.Decision) error {
	at := slices.IndexFunc(a.choices, func(c choice) bool { return c.Key == d.Action })
	if at < 0 {
		var keys []string
		for _, c := range a.choices {
			keys = append(keys, c.Key)
		}
		return refuse("action", nodes.Suggest(d.Action, keys), "must be one of %s", strings.Join(keys, ", "))
	}
	chosen := a.choices[at]
	if err := a.fillIn(d, chosen); err != nil {
		return err
	}
	a.close(by, jobs.TaskDecided, d)
	if a.poll.Votes++; chosen.Accepts {
		a.poll.Yes, a.poll.Values = a.poll.Yes+1, d.Values
	}
	return nil
}

// fillIn completes and checks a decision's values.
func (a *asking) fillIn(d *jobs.Decision, chosen choice) error {
	hasForm := a.Schema.Schema != nil
	if !hasForm && len(d.Values) > 0 {
		return refuse("values", "leave them out", "this task has no form")
	}
	if !hasForm && chosen.preset == nil {
		d.Values = nil
		return nil
	}
	given := d.Values
	if given == nil && hasForm {
		given = a.shownValues()
	}
	d.Values = map[string]any{}
	maps.Copy(d.Values, given)
	maps.Copy(d.Values, chosen.preset)
	if hasForm && chosen.Accepts {
		if problems := a.Schema.Check(d.Values); len(problems) > 0 {
			return &instructions.RefusedError{Problems: problems.Under("values")}
		}
	}
	return nil
}

func (a *asking) close(by any, status jobs.TaskStatus, d *jobs.Decision) {
	a.poll.record(by, d, a.call.Now)
	a.attach = append(a.attach, &jobs.TaskClosing{Task: d.Task, Status: status, At: a.call.Now, Decision: d})
}

// conclude gives the outcome that settles the job.
func (a *asking) conclude(verdict string) instructions.Outcome {
	result := a.poll.result(verdict)
	outcome := instructions.Outcome{Status: jobs.Resolved, Result: result, Attach: a.attach}
	switch verdict {
	case expired:
		outcome.Status, outcome.Message = jobs.Aborted, "the deadline passed without a decision"
	case rejected, returned:
		outcome.Status, outcome.Message = jobs.Rejected, fmt.Sprintf("%s by %s", verdict, member(result["user"], "email"))
		if comment := result["comment"]; comment != "" {
			outcome.Message += fmt.Sprintf(": %s", comment)
		}
	}
	return outcome
}

func refuse(path nodes.Path, suggestion, format string, args ...any) error {
	return &instructions.RefusedError{Problems: nodes.Problems{{Path: path, Message: fmt.Sprintf(format, args...), Suggestion: suggestion}}}
}
