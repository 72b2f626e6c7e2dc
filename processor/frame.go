package processor

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// The live state of an execution is a tree. A path is a walk along one chain of
// nodes; the node that it has reached is a frame; a frame may open more paths.
// What has settled leaves the tree, so its size does not grow with history.

// path is a walk along the main chain or along a branch.
type path struct {
	process *Process
	opener  *frame // nil on the main path
	branch  instructions.Branch
	chain   []*step
	next    int // the index in chain of the node after current
	current *frame
	rounds  []int
	// results is the path's own in a concurrent round, and otherwise the opener's.
	results *layer
}

// frame is a visit to a node that has not ended yet.
type frame struct {
	job   jobs.Job
	step  *step
	path  *path
	phase phase

	bound map[string]any
	state any
	inbox []signal

	// outside is the step that is ready, running, or to be repeated after a backoff.
	outside signal
	// outsideAt is the time that this step is told, the same on every repeat.
	outsideAt time.Time
	// turn counts the claims of outside work, to tell a late result from the awaited one.
	turn int
	// ticket counts the times that the node has started from the beginning.
	ticket int

	deadline time.Time // of this attempt
	until    time.Time // asked for by the instruction
	retryAt  time.Time
	// setback is how the attempt before a backoff ended.
	setback *jobs.Failure

	// signal is the name of the signal that it waits for, and child the id of the execution.
	signal, child string
	stance        instructions.Stance
	// attached lists the kinds of attachment that are to be closed when the attempt ends.
	attached []string
	// requests are those that the starter has yet to answer.
	requests []jobs.Request

	open   []*path
	queued []instructions.Branch
	// highest gathers the results of concurrent rounds until the node settles.
	highest map[string]roundResult
	// linger is set on a job that has resolved and only lets its branches end.
	linger bool
	// decided is set on a pending job that takes no more answers.
	decided bool
}

type phase uint8

const (
	fresh   phase = iota // Run is next
	idle                 // waiting for an event
	ready                // has outside work that nobody has claimed
	running              // its outside work is claimed
	backoff              // between two attempts
	closed
)

// signal is an event on its way to a frame.
type signal struct {
	kind    instructions.EventKind
	value   any
	failure *jobs.Failure
	ended   *path
	request string
}

type roundResult struct {
	round int
	value any
}

// settled reports whether the job is in the history. Its frame outlives it while
// branches that it resolved with are still running.
func (f *frame) settled() bool { return f.job.Status != jobs.Pending }

func (f *frame) hasBranches() bool {
	return len(f.open) > 0 || len(f.queued) > 0 || f.holds(instructions.BranchEnded)
}

func (f *frame) holds(kind instructions.EventKind) bool {
	return slices.ContainsFunc(f.inbox, func(s signal) bool { return s.kind == kind })
}

// answerable reports whether an answer would be accepted now.
func (f *frame) answerable() bool {
	startingOver := f.phase == fresh || f.phase == backoff && f.outside.kind == ""
	return f.step.description.TakesAnswers() && !f.settled() && !f.decided && !startingOver &&
		f.outside.kind != instructions.Answered && !f.holds(instructions.Answered)
}

// lingering reports whether a node around this one only waits for it to end.
func (f *frame) lingering() bool {
	for opener := f.path.opener; opener != nil; opener = opener.path.opener {
		if opener.linger {
			return true
		}
	}
	return false
}

// wait says what the frame is waiting for, or nil if only for its branches.
func (f *frame) wait() *jobs.Wait {
	wait := jobs.Wait{Job: f.job.ID, Node: f.job.Node, Until: earliest(f.until, f.deadline)}
	answerable := f.answerable()
	if answerable && f.step.description.Callback {
		wait.Ticket = f.ticket
	}
	switch {
	case f.phase == backoff:
		wait.Reason, wait.Until = jobs.WaitRetry, f.retryAt
	case f.phase == ready || f.phase == running:
		wait.Reason = jobs.WaitWork
	case f.signal != "":
		wait.Reason, wait.Name = jobs.WaitSignal, f.signal
	case f.child != "":
		wait.Reason, wait.Name = jobs.WaitChild, f.child
	case answerable && f.stance != instructions.Resting:
		wait.Reason = cmp.Or(f.step.description.Awaits, jobs.WaitCallback)
	case !f.until.IsZero():
		wait.Reason = jobs.WaitTimer
	default:
		return nil
	}
	return &wait
}

// frames yields the frames on and under the path, each before its branches'.
func (w *path) frames() iter.Seq[*frame] {
	return func(yield func(*frame) bool) { w.walk(yield) }
}

func (w *path) walk(yield func(*frame) bool) bool {
	if w.current == nil {
		return true
	}
	if !yield(w.current) {
		return false
	}
	for _, branch := range w.current.open {
		if !branch.walk(yield) {
			return false
		}
	}
	return true
}

// earliest gives the earlier of two times, where zero means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
