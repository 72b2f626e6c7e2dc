package processor

import (
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// timer is a moment at which something is due in a frame or, without one, at
// which the execution times out.
type timer struct {
	at    time.Time
	frame *frame
}

// arm notes a timer, and gives its time as it will come back from the store.
func (p *Process) arm(at time.Time) time.Time {
	at = time.UnixMicro(at.UnixMicro()).UTC()
	p.nextTimer = earliest(p.nextTimer, at)
	return at
}

func (f *frame) nextTimer() time.Time {
	return earliest(earliest(f.until, f.deadline), f.retryAt)
}

// dueTimers lists the timers due by a moment, the earliest first.
func (p *Process) dueTimers(moment time.Time) []timer {
	if p.nextTimer.IsZero() || p.nextTimer.After(moment) {
		return nil
	}
	var due []timer
	add := func(at time.Time, f *frame) {
		if !at.IsZero() && !at.After(moment) {
			due = append(due, timer{at, f})
		}
	}
	add(p.execution.TimeoutAt, nil)
	for f := range p.main.frames() {
		add(f.until, f)
		add(f.retryAt, f)
		add(f.deadline, f)
	}
	slices.SortStableFunc(due, func(a, b timer) int { return a.at.Compare(b.at) })
	return due
}

// fire acts on a timer, unless an earlier one has made it void.
func (p *Process) fire(t timer) {
	switch f := t.frame; {
	case f == nil:
		p.timeOut()
	case f.phase == closed:
		return
	case f.until.Equal(t.at):
		f.until = time.Time{}
		p.send(f, signal{kind: instructions.TimerDue})
	case f.retryAt.Equal(t.at):
		p.endBackoff(f)
	case f.deadline.Equal(t.at):
		outcome := timedOut(f.step.node)
		p.fail(f, &outcome)
	}
	p.changed = true
}

func timedOut(node *nodes.Node) instructions.Outcome {
	return instructions.Outcome{Status: jobs.Aborted, Message: "timed out after " + node.Timeout.String()}
}

func (p *Process) timeOut() {
	failure := &jobs.Failure{Status: jobs.Aborted, Message: "the execution ran out of time"}
	for f := range p.main.frames() {
		if failure.Node = f.job.Node; len(f.open) == 0 {
			break
		}
	}
	p.finish(jobs.ExecutionTimedOut, failure, jobs.Aborted)
}
