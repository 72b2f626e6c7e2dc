package instructions

import (
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
)

// Outcome is an instruction's answer to one step. There are four kinds:
//
//   - a job: [Resolve], [Fail] or [PassOn] settles it, and withdraws its open branches;
//   - keep waiting: [Wait] or [WaitUntil];
//   - delegate: [Delegate] runs branches, and Resume is called as each ends;
//   - pending, then work: [Work] commits, and then the Work method is called.
//
// The zero Outcome keeps waiting.
type Outcome struct {
	// Status settles the job, unless it is empty or pending.
	Status jobs.Status
	// Result is any Go value that JSON can hold. A failed job may have one too.
	Result any
	// Message says why the job did not resolve.
	Message string
	// Cause is the failure in a branch that this one passes on.
	Cause *jobs.Failure
	// RetryAfter is the least time to leave before another attempt.
	RetryAfter time.Duration

	// Branches start in order, each running until it ends or waits. Beside a
	// resolved status the job is settled first and is not resumed: the path goes
	// on when they have ended, or fails when one of them does.
	Branches []Branch
	// Linger, beside a resolved status, lets the open branches end before the
	// path goes on. They are not retried any more, and cannot fail the node.
	Linger bool
	// Decided, on a job that stays pending while its branches run, ends its wait: it
	// takes no more answers, its timer is dropped, and they can read its Result.
	Decided bool

	// Until asks for a TimerDue event. It replaces an earlier one.
	Until time.Time
	// Stance, if set, says what the job is doing while it waits.
	Stance Stance

	// Signal asks for an Answered event with the next signal of that name.
	Signal string
	// Child starts an execution in the same commit. Its end is an Answered event
	// with its output or its Failure, and it is cancelled if the job ends first.
	Child *Child
	// Tell and Ask speak to whoever started the execution, in that order and in
	// the same commit. Each answer is an Answered event that names its request.
	// Withdraw closes open requests by name.
	Tell     []Notification
	Ask      []Request
	Withdraw []string
	// Attach stores rows for the job, in the same commit.
	Attach []jobs.Attachment
	// Transcript adds the jobs of an inline branch, or finished steps, to the execution.
	Transcript *Transcript

	// Work asks for a WorkDue event with Input, which is stored with the job: a
	// retry, or a repeat after a crash, is given the same.
	Work  bool
	Input any

	// Output makes a resolved job's result the execution's output.
	Output bool
	// Assign names another node whose result this one's replaces.
	Assign string
	// End ends the whole execution with this job, from any depth.
	End bool
}

// Child is a request to start an execution and wait for it.
type Child struct {
	Workflow string
	// Input must be a JSON value as package variables defines them.
	Input any
}

// Branch is a request to run one of the node's branches. A name that the node
// does not have is an empty branch, which ends at once.
type Branch struct {
	Name string
	// Scope is what nodes inside it see as scopes.<key>. It must be a JSON value
	// as package variables defines them.
	Scope any
	// Repeat marks the branch as one round of several, and Round, from 0, which.
	Repeat Repeat
	Round  int
	// Step, if set, makes the branch a named step of the job instead: one more job
	// of the same node, whose calls have Call.Step, and which Awaits on that behalf.
	Step   string
	Awaits jobs.WaitReason
}

// Repeat says how the rounds of a branch relate to each other.
type Repeat uint8

const (
	// Once is a branch that is not a round.
	Once Repeat = iota
	// Sequential rounds see what earlier rounds left.
	Sequential
	// Concurrent rounds see only their own results and those from outside. When
	// the node settles, each key has the result from the highest round that ran it.
	Concurrent
)

// Resolve settles the job with a result, and the path goes on.
func Resolve(result any) Outcome {
	return Outcome{Status: jobs.Resolved, Result: result}
}

// Fail settles the job as failed: a requirement was not met. For something that
// went wrong, return an error instead.
func Fail(format string, args ...any) Outcome {
	return Outcome{Status: jobs.Failed, Message: fmt.Sprintf(format, args...)}
}

// PassOn settles the job with the failure of one of its branches.
func PassOn(failure *jobs.Failure) Outcome {
	return Outcome{Status: failure.Status, Message: failure.Message, Cause: failure}
}

// Wait keeps the job pending, until a branch ends or an answer comes.
func Wait() Outcome { return Outcome{} }

// WaitUntil keeps the job pending, and resumes it at t unless it has settled.
func WaitUntil(t time.Time) Outcome { return Outcome{Until: t} }

// Delegate keeps the job pending and runs the branches.
func Delegate(branches ...Branch) Outcome { return Outcome{Branches: branches} }

// Work stores the pending job with its input, and then calls the Work method.
func Work(input any) Outcome { return Outcome{Work: true, Input: input} }

// WithResult gives the outcome a result.
func (o Outcome) WithResult(result any) Outcome {
	o.Result = result
	return o
}

// Settles reports whether the outcome ends the attempt.
func (o *Outcome) Settles() bool { return o.Status != "" && o.Status != jobs.Pending }
