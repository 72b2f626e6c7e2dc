package processor

import (
	"time"

	"github.com/trellis-workflow/trellis/jobs"
)

// Cancel ends the execution, unless it has finished. A reason becomes its error.
func (p *Process) Cancel(reason string) {
	p.now = p.host.Now()
	var failure *jobs.Failure
	if reason != "" {
		failure = &jobs.Failure{Status: jobs.Cancelled, Message: storable(reason)}
	}
	p.finish(jobs.ExecutionCancelled, failure, jobs.Cancelled)
}

// Abandon fails the execution for a reason outside the workflow.
func (p *Process) Abandon(reason error) {
	p.now = p.host.Now()
	p.finish(jobs.ExecutionFailed, &jobs.Failure{Status: jobs.Error, Message: storable(reason.Error())}, jobs.Cancelled)
}

// SetPaused pauses the execution or lets it continue. While it is paused no node
// begins and no timer but its own timeout fires; answers and the results of work
// under way are still taken.
func (p *Process) SetPaused(paused bool) {
	if p.paused != paused && !p.execution.Status.Final() {
		p.now, p.paused, p.changed = p.host.Now(), paused, true
	}
}

// Paused reports whether the execution is paused, even before its status says so.
func (p *Process) Paused() bool { return p.paused }

// SetTags replaces the tags of an execution that has not finished.
func (p *Process) SetTags(tags map[string]string) {
	if !p.execution.Status.Final() {
		p.now, p.execution.Tags, p.changed = p.host.Now(), tags, true
	}
}

// SetTimeout moves the deadline of an execution that has not finished.
func (p *Process) SetTimeout(at time.Time) {
	if !p.execution.Status.Final() {
		p.now, p.execution.TimeoutAt, p.changed = p.host.Now(), p.arm(at), true
	}
}
