package sdk

import (
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// A node type, and how it describes itself.
type (
	Instruction       = instructions.Instruction
	Description       = instructions.Description
	BranchDescription = instructions.BranchDescription
	Variable          = instructions.Variable
	// Site is given to a config struct's optional method Prepare(Site) error.
	Site = instructions.Site
)

// What a step is given, and what it answers.
type (
	Call         = instructions.Call
	Event        = instructions.Event
	Outcome      = instructions.Outcome
	Branch       = instructions.Branch
	Failure      = jobs.Failure
	RefusedError = instructions.RefusedError
	Problems     = nodes.Problems
)

// Types for config fields, beside Go's own.
type (
	Expression = instructions.Expression
	Template   = instructions.Template
	URL        = instructions.URL
	Literal    = instructions.Literal
	Schema     = instructions.Schema
	// Duration is written as "90s" or "30d".
	Duration = nodes.Duration
)

// The kinds of [Event] with which Resume is called.
const (
	Answered    = instructions.Answered
	TimerDue    = instructions.TimerDue
	BranchEnded = instructions.BranchEnded
)

// How the rounds of a [Branch] relate to each other.
const (
	Sequential = instructions.Sequential
	Concurrent = instructions.Concurrent
)

// The statuses of a settled job.
const (
	Resolved = jobs.Resolved
	Failed   = jobs.Failed
	Error    = jobs.Error
	Rejected = jobs.Rejected
	Aborted  = jobs.Aborted
)

// Define makes a node type from a config struct; see [instructions.Define].
func Define[C instructions.Runner](description Description, prototype C) Instruction {
	return instructions.Define(description, prototype)
}

// Resolve settles the job with a result, and the path goes on.
func Resolve(result any) Outcome { return instructions.Resolve(result) }

// Fail settles the job as failed: a requirement was not met. For something that
// went wrong, return an error instead.
func Fail(format string, args ...any) Outcome { return instructions.Fail(format, args...) }

// PassOn settles the job with the failure of one of its branches.
func PassOn(failure *Failure) Outcome { return instructions.PassOn(failure) }

// Wait keeps the job pending, until a branch ends or an answer comes.
func Wait() Outcome { return instructions.Wait() }

// WaitUntil keeps the job pending, and resumes it at t unless it has settled.
func WaitUntil(t time.Time) Outcome { return instructions.WaitUntil(t) }

// Delegate keeps the job pending and runs the branches.
func Delegate(branches ...Branch) Outcome { return instructions.Delegate(branches...) }

// Work stores the pending job with its input, and then calls the Work method.
func Work(input any) Outcome { return instructions.Work(input) }

// Progress gives the job's state as a struct to read and change; see [instructions.Progress].
func Progress[T any](call *Call) (*T, error) { return instructions.Progress[T](call) }

// Invalid is the error with which Prepare refuses a config field.
func Invalid(field, format string, args ...any) error {
	return instructions.Invalid(field, format, args...)
}

// Convert stores a value, such as an event's, in a struct; see [variables.Convert].
func Convert(value, into any) error { return variables.Convert(value, into) }
