package processor

import (
	"context"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Limits on one execution. Passing one fails it, whatever would catch the failure.
const (
	MaxJobs     = 5_000_000
	maxOpenJobs = 20_000
)

// longestPass is how long a pass runs before it stops to be committed, so that
// a long loop can be seen, cancelled and recovered.
const longestPass = 50 * time.Millisecond

// Host is what a process needs from its surroundings. Its methods are called
// from outside work too, so they must be safe for concurrent use.
type Host interface {
	Now() time.Time
	// Env gives the stored variables, as a value that is never changed.
	Env() map[string]any
	CallbackURL(ticket Ticket) string
}

// Ticket names one wait of one job, among all executions there ever were.
type Ticket struct {
	Execution string
	// CreatedAt tells the execution from an earlier, deleted one of the same id.
	CreatedAt time.Time
	Job       int
	Number    int
}

// Process is one execution in memory. It is not safe for concurrent use.
type Process struct {
	program   *Program
	execution jobs.Execution
	host      Host
	now       time.Time

	main *path
	// agenda is a stack of the frames that may have something to do. Taking from
	// the top runs each branch until it ends or waits before the next one starts.
	agenda []*frame
	// calmAt is when the agenda was last seen empty.
	calmAt     time.Time
	openFrames int
	outputNode string
	// nextTimer is no later than any timer, and zero if there is none.
	nextTimer time.Time

	paused  bool
	mailbox mailbox
	// asked counts the requests so far.
	asked int
	// earlier holds what a retry has yet to take over.
	earlier *earlier
	// outerScopes and ended serve a process that runs an inline branch.
	outerScopes map[string]any
	ended       bool

	// These hold what has happened since the last exit.
	history   []jobs.Job
	effects   Effects
	changed   bool
	postponed error

	// call and identity serve every step inside a pass, to spare allocations.
	call     instructions.Call
	identity identity
}

// New makes the process of an execution that is pending.
func New(program *Program, execution jobs.Execution, host Host) *Process {
	p := &Process{program: program, execution: execution, host: host, now: host.Now(), nextTimer: execution.TimeoutAt, changed: true}
	p.calmAt = p.now
	p.main = &path{process: p, chain: program.main, results: newLayer(nil)}
	return p
}

// Start is New followed by Begin.
func Start(program *Program, execution jobs.Execution, host Host) *Process {
	p := New(program, execution, host)
	p.Begin()
	return p
}

// Begin lets a pending execution go to its first node. Nothing runs before Run.
func (p *Process) Begin() {
	if p.begun() || p.paused || p.execution.Status.Final() {
		return
	}
	p.changed = true
	p.history = make([]jobs.Job, 0, min(len(p.program.steps), 64))
	p.proceed(p.main, nil)
}

func (p *Process) begun() bool { return p.main.next > 0 }

// Execution gives the execution as it stands.
func (p *Process) Execution() jobs.Execution { return p.execution }

// Changed reports whether anything has happened since the last exit.
func (p *Process) Changed() bool { return p.changed }

// Runnable reports whether the last pass stopped early, and Run has more to do.
func (p *Process) Runnable() bool { return len(p.agenda) > 0 && !p.paused }

// Run makes a pass: it fires the timers that are due and runs nodes until every
// path waits or has ended, or until it has taken maxSteps steps or run long.
func (p *Process) Run(ctx context.Context, maxSteps int) {
	p.RunUntil(ctx, p.host.Now(), maxSteps)
}

// RunUntil is Run, but fires only the timers due by the given time. It brings a
// process up to the moment at which something happened, so that an answer that
// came in time is not overtaken by a timeout, nor the other way round.
func (p *Process) RunUntil(ctx context.Context, moment time.Time, maxSteps int) {
	p.now = p.host.Now()
	if p.paused {
		if deadline := p.execution.TimeoutAt; !deadline.IsZero() && !deadline.After(moment) {
			p.timeOut()
		}
		return
	}
	stop := p.now.Add(longestPass)
	drain := func() {
		for ; len(p.agenda) > 0 && maxSteps > 0 && p.now.Before(stop); maxSteps-- {
			f := p.agenda[len(p.agenda)-1]
			p.agenda = p.agenda[:len(p.agenda)-1]
			p.changed = true
			p.advance(ctx, f)
			p.now = p.host.Now()
		}
		if len(p.agenda) == 0 {
			p.calmAt = p.now
		}
	}
	// Timers fire in their order, each with all that follows from it, so that a
	// server that was down decides a race as one that was up. Only what has run
	// for long is interrupted.
	for _, due := range p.dueTimers(moment) {
		if drain(); len(p.agenda) > 0 && p.now.Sub(p.calmAt) < longestPass {
			return
		}
		p.fire(due)
	}
	drain()
}

// finish ends the execution, and settles what is still open as leftover.
func (p *Process) finish(status jobs.ExecutionStatus, failure *jobs.Failure, leftover jobs.Status) {
	if p.execution.Status.Final() {
		return
	}
	if status == jobs.ExecutionCompleted {
		if err := p.program.checkOutput(p.execution.Output); err != nil {
			status, failure = jobs.ExecutionFailed, &jobs.Failure{Status: jobs.Failed, Node: p.outputNode, Message: storable(err.Error())}
		}
	}
	if status == jobs.ExecutionCancelled && p.outputNode == "" {
		p.execution.Output = nil // it was only an interim one
	}
	p.withdraw(p.main, leftover)
	p.agenda, p.nextTimer, p.changed = nil, time.Time{}, true
	p.execution.Error, p.effects.Finished = failure, true
	p.setStatus(status)
}

func (p *Process) setStatus(status jobs.ExecutionStatus) {
	if p.execution.Status.CanBecome(status) {
		p.execution.Status = status
	}
}

func (p *Process) find(job int) *frame {
	for f := range p.main.frames() {
		if f.job.ID == job {
			return f
		}
	}
	return nil
}
