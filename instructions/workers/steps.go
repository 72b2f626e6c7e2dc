package workers

import (
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Step is a named part of a worker's job, which is stored as a job of its own.
// It has finished, unless it has a Wait.
type Step struct {
	Name   string
	Result any
	// Error says why an attempt failed.
	Error    string
	Attempts int
	// Took is how long it ran.
	Took time.Duration
	// Notify is told to the starter as the step is stored.
	Notify *instructions.Notification
	Wait   *Wait
}

// Wait is what a step waits for.
type Wait struct {
	// For is a timer, a signal, a child or a request.
	For jobs.WaitReason
	// Name is the signal's, the child's workflow's, or the request's.
	Name string
	// A timer is due at Until or else After its beginning.
	Until time.Time
	After time.Duration
	// Value is the child's input or the request's schema.
	Value   any
	Message string
}

func (j *job) record(c *Command) {
	j.Sequence = max(j.Sequence, c.Sequence)
	now, finished := j.call.Now, &instructions.Transcript{}
	for _, step := range c.Steps {
		if step.Wait != nil {
			j.open(step.Name, step.Wait)
			continue
		}
		done := jobs.Job{
			Node: j.call.Node.Key, Step: step.Name, Status: jobs.Resolved, Result: step.Result, Error: step.Error,
			Attempts: max(step.Attempts, 1), StartedAt: now.Add(-step.Took), FinishedAt: now,
		}
		if step.Error != "" {
			done.Status = jobs.Error
		}
		if finished.Jobs = append(finished.Jobs, done); step.Notify != nil {
			j.outcome.Tell = append(j.outcome.Tell, *step.Notify)
		}
	}
	j.outcome.Transcript = finished
}

// open begins a step that waits, unless one of that name is waiting already.
func (j *job) open(name string, wait *Wait) {
	if slices.Contains(j.Waits, any(name)) {
		return
	}
	j.Waits = append(slices.Clip(j.Waits), name)
	branch := instructions.Branch{Step: name, Awaits: wait.For, Scope: map[string]any{"name": wait.Name, "value": wait.Value, "message": wait.Message}}
	if wait.For == jobs.WaitTimer {
		until := wait.Until
		if until.IsZero() {
			until = j.call.Now.Add(wait.After)
		}
		branch.Awaits, branch.Scope = "", map[string]any{"until": until.UTC().Format(time.RFC3339Nano)}
	}
	j.outcome.Branches = append(j.outcome.Branches, branch)
}

// beginWait is Run for the job of a step that open began.
func beginWait(call *instructions.Call) (instructions.Outcome, error) {
	wait := call.Step.Scope.(map[string]any)
	text := func(field string) string { return wait[field].(string) }
	switch call.Step.Awaits {
	case jobs.WaitSignal:
		return instructions.Outcome{Signal: text("name")}, nil
	case jobs.WaitChild:
		return instructions.Outcome{Child: &instructions.Child{Workflow: text("name"), Input: wait["value"]}}, nil
	case jobs.WaitRequest:
		return instructions.Outcome{Ask: []instructions.Request{{Name: text("name"), Message: text("message"), Schema: wait["value"]}}}, nil
	}
	until, err := time.Parse(time.RFC3339Nano, text("until"))
	if err != nil || !until.After(call.Now) {
		return instructions.Resolve(nil), err
	}
	return instructions.WaitUntil(until), nil
}

func endWait(event instructions.Event) instructions.Outcome {
	if failure := event.Failure; failure != nil {
		return instructions.Outcome{Status: failure.Status, Message: failure.Message}
	}
	return instructions.Resolve(event.Value)
}
