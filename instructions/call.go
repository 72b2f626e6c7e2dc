package instructions

import (
	"context"
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Call is what an instruction is given for one step of a job. It must not be
// kept after the step returns.
type Call struct {
	Job
	Node  *nodes.Node
	Event Event
	// Step is set in the job of a step, to the branch that began it.
	Step *Branch
	// Scope holds the variables that the node can see. It is empty in Work, which
	// goes by its stored input alone, so that a repeat does the same.
	Scope variables.Scope
	// Now is the engine's time, and the same when a step is repeated after a crash.
	Now time.Time
	// Attempt counts from 1.
	Attempt int
	// Bound holds the config fields that depend on variables, filled in once when
	// the node starts. Define has already put them into the config struct.
	Bound map[string]any
	// State is kept from one step of the job to the next; see [Progress].
	State any
	// Log holds the lines that this step adds to the job's log.
	Log []string
	// Chain lists the workflows that led here, ending with this one. Outside work
	// that sets off a trigger passes it on, so that a cycle is noticed.
	Chain []string
	// RunInline, in the Work of a type with an inline branch, runs that branch to
	// its end, handing ctx to its nodes. Nothing of it is stored unless the
	// transcript is put into the outcome.
	RunInline func(ctx context.Context, branch string) (*Transcript, error)
}

// Transcript is what came of an inline branch. It can be kept as JSON.
type Transcript struct {
	Jobs []jobs.Job
	// Failure is what stopped the branch, if anything did.
	Failure *jobs.Failure
	// Ended is set if a node in it ended the execution.
	Ended bool
}

// Job identifies the job that a call belongs to.
type Job interface {
	ExecutionID() string
	// IdempotencyKey belongs to this job alone, and stays the same across its
	// attempts and across crashes.
	IdempotencyKey() string
	// CallbackURL answers the job, if its type's description has Callback.
	CallbackURL() string
}

// Logf adds a line to the job's log.
func (c *Call) Logf(format string, args ...any) {
	c.Log = append(c.Log, fmt.Sprintf(format, args...))
}

// Evaluate fills in a template, such as "<<input.name>>", from the call's scope.
// It compiles the template each time; a config field does so only once.
func (c *Call) Evaluate(template any) (any, error) {
	compiled, err := variables.CompileTemplate(template)
	if err != nil {
		return nil, err
	}
	return compiled.Eval(c.Scope)
}

// EventKind is the reason for a step.
type EventKind string

// Started goes to Run, WorkDue to Work, and the others to Resume.
const (
	Started     EventKind = "started"
	BranchEnded EventKind = "branchEnded"
	Answered    EventKind = "answered"
	TimerDue    EventKind = "timerDue"
	WorkDue     EventKind = "workDue"
)

// Event is what led to a step.
type Event struct {
	Kind EventKind
	// Value is the answer, the input of the work, or the result of the last job
	// in the branch that ended.
	Value any
	// Request is the name of the request that was answered, if one was.
	Request string
	// Branch is the branch that ended, as it was delegated.
	Branch Branch
	// Failure is what stopped that branch or a child, or nil if it ran to its end.
	Failure *jobs.Failure
	// Scope holds the variables as they stood at the end of that branch.
	Scope variables.Scope
}

// RefusedError, returned by a pure Resume, turns an answer away: its sender
// gets the problems, and the job goes on waiting as if it had not come.
type RefusedError struct {
	Problems nodes.Problems
}

func (e *RefusedError) Error() string { return "the answer is not valid: " + e.Problems.Error() }

func (e *RefusedError) Unwrap() error { return e.Problems }
