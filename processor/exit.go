package processor

import (
	"cmp"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Exit is all that a pass leaves to be stored, whole or not at all.
type Exit struct {
	Execution jobs.Execution
	// Settled holds the jobs that have settled since the last exit.
	Settled []jobs.Job
	Effects
	// Snapshot is the live state, or nil once the execution has finished.
	Snapshot *Snapshot
	// WakeAt is when the next timer is due, or zero.
	WakeAt time.Time
	// Busy is set while outside work is claimed or the pass stopped early: the
	// execution then needs a server to see it through.
	Busy bool
	// Unclaimed is set when outside work is ready that nobody has claimed.
	Unclaimed bool
}

// Exit ends the pass. If what it gives is not stored, the process must be
// thrown away and restored from what was.
func (p *Process) Exit() (*Exit, error) {
	if p.postponed != nil {
		return nil, p.postponed
	}
	exit := &Exit{Busy: p.Runnable()}
	p.execution.WaitingFor = nil
	if !p.execution.Status.Final() {
		p.survey(exit)
		var err error
		if exit.Snapshot, err = p.snapshot(); err != nil {
			return nil, err
		}
	}
	p.execution.UpdatedAt = p.now
	exit.Execution, exit.Settled, exit.Effects = p.execution, p.history, p.effects
	p.history, p.effects, p.changed = nil, Effects{}, false
	return exit, nil
}

// survey works out what an unfinished execution is waiting for.
func (p *Process) survey(exit *Exit) {
	timers := p.execution.TimeoutAt
	var shown jobs.ExecutionStatus
	for f := range p.main.frames() {
		shown = f.shownBy(shown)
		timers = earliest(timers, f.nextTimer())
		exit.Busy = exit.Busy || f.phase == running
		exit.Unclaimed = exit.Unclaimed || f.phase == ready && !p.paused
		if len(p.execution.WaitingFor) < jobs.MaxWaitsListed {
			p.execution.WaitingFor = f.waits(p.execution.WaitingFor)
		}
	}
	p.nextTimer, exit.WakeAt = timers, timers
	switch {
	case p.paused:
		exit.WakeAt = p.execution.TimeoutAt
		p.setStatus(jobs.ExecutionPaused)
	case !p.begun():
		if workflow := p.program.Workflow; workflow.Limited() {
			p.execution.WaitingFor = []jobs.Wait{{Reason: jobs.WaitQueue, Name: limitsOf(workflow)}}
		}
		p.setStatus(jobs.ExecutionPending)
	case exit.Busy || exit.Unclaimed:
		p.setStatus(jobs.ExecutionInProgress)
	default:
		p.setStatus(cmp.Or(shown, jobs.ExecutionListening))
	}
}

func limitsOf(workflow *nodes.Workflow) string {
	switch {
	case workflow.RateLimit == nil:
		return "concurrency"
	case workflow.Concurrency == nil:
		return "rateLimit"
	}
	return "concurrency or rateLimit"
}
