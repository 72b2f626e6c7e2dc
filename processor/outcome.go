package processor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// apply carries out what an instruction answered.
func (p *Process) apply(f *frame, o *instructions.Outcome) {
	if o.Transcript != nil {
		p.adopt(f, o.Transcript.Jobs)
	}
	p.attach(f, o.Attach)
	if err := p.speak(f, o); err != nil {
		o = new(errorOutcome(err))
	}
	switch {
	case !o.Settles():
		p.keepOpen(f, o)
	case o.End || o.Transcript != nil && o.Transcript.Ended:
		p.end(f, o)
	case o.Status == jobs.Resolved:
		p.resolve(f, o)
	default:
		p.fail(f, o)
	}
}

func (p *Process) keepOpen(f *frame, o *instructions.Outcome) {
	description := f.step.description
	f.phase, f.outside = idle, signal{}
	f.queued = append(f.queued, o.Branches...)
	if o.Stance != "" {
		f.stance, f.until = o.Stance, time.Time{}
	}
	if !o.Until.IsZero() {
		f.until = p.arm(o.Until)
	}
	if o.Decided {
		f.decided, f.until, f.path.results.results[f.job.Node] = true, time.Time{}, o.Result
	}
	if err := p.startWaiting(f, o); err != nil {
		p.fail(f, new(errorOutcome(err)))
		return
	}
	var misuse string
	switch {
	case !f.until.IsZero() && !description.Waits:
		misuse = "set a timer, but its description does not say that it waits"
	case o.Work:
		f.job.Input = o.Input
		p.prepareOutside(f, signal{kind: instructions.WorkDue, value: o.Input})
	case !f.hasBranches() && len(f.inbox) == 0 && f.until.IsZero() && !description.TakesAnswers():
		misuse = "went on waiting with nothing to wait for"
	}
	if misuse != "" {
		p.fail(f, &instructions.Outcome{Status: jobs.Error, Message: "the " + description.Type + " node " + misuse})
		return
	}
	p.remind(f)
}

func (p *Process) resolve(f *frame, o *instructions.Outcome) {
	f.phase, f.outside, f.until = idle, signal{}, time.Time{}
	if !o.Linger {
		p.withdrawBranches(f, jobs.Cancelled)
	}
	p.settle(f, o)
	f.queued = append(f.queued, o.Branches...)
	if !f.hasBranches() {
		p.close(f, nil)
		return
	}
	p.remind(f)
	if f.linger = o.Linger; f.linger {
		p.stopRetries(f)
	}
}

// fail ends an attempt that did not resolve.
func (p *Process) fail(f *frame, o *instructions.Outcome) {
	if f.linger {
		// Only its own timeout reaches a lingering node, whose result stands.
		p.withdrawBranches(f, jobs.Aborted)
		p.close(f, nil)
		return
	}
	failure := failureOf(f, o)
	if !f.settled() && f.holds(instructions.Answered) {
		// Whoever answered was told that the answer is stored, so it wins.
		f.log(fmt.Sprintf("answered before this failure: %s", failure.Message))
		f.phase, f.outside, f.deadline = idle, signal{}, time.Time{}
		p.remind(f)
		return
	}
	if p.retry(f, o, failure) {
		return
	}
	p.withdrawBranches(f, leftoverOf(o))
	if !f.settled() {
		p.settle(f, o)
	}
	p.close(f, failure)
}

// end ends the whole execution with a job.
func (p *Process) end(f *frame, o *instructions.Outcome) {
	f.job.Ends, p.ended = true, true
	p.settle(f, o)
	if o.Status == jobs.Resolved {
		p.finish(jobs.ExecutionCompleted, nil, jobs.Cancelled)
	} else {
		p.finish(jobs.ExecutionFailed, failureOf(f, o), jobs.Cancelled)
	}
}

func failureOf(f *frame, o *instructions.Outcome) *jobs.Failure {
	if o.Cause != nil {
		return o.Cause
	}
	return &jobs.Failure{Status: o.Status, Node: f.job.Node, Message: messageOf(o), Result: o.Result}
}

func messageOf(o *instructions.Outcome) string {
	if o.Status == jobs.Resolved {
		return ""
	}
	return storable(cmp.Or(o.Message, "the node ended as "+string(o.Status)))
}

// leftoverOf gives the status for jobs that an outcome cuts off.
func leftoverOf(o *instructions.Outcome) jobs.Status {
	if o.Status == jobs.Aborted && o.Cause == nil {
		return jobs.Aborted
	}
	return jobs.Cancelled
}

// settle records a job, and shows its result to the nodes after it.
func (p *Process) settle(f *frame, o *instructions.Outcome) {
	f.job.Result, f.job.Error = o.Result, messageOf(o)
	if o.Status == jobs.Resolved {
		f.job.Output, f.job.Assign = o.Output, o.Assign
		for _, branch := range o.Branches {
			f.job.Opened = append(f.job.Opened, branch.Name)
		}
	}
	p.record(f, o.Status)

	results := f.path.results.results
	for key, gathered := range f.highest {
		results[key] = gathered.value
	}
	f.highest, f.state, f.bound = nil, nil, nil
	if f.job.Step == "" {
		results[f.job.Node] = o.Result
	}
	p.takeEffect(&f.job, results)
}

// takeEffect does what a settled job does besides giving its own result.
func (p *Process) takeEffect(job *jobs.Job, results map[string]any) {
	if job.Assign != "" {
		results[job.Assign] = job.Result
	}
	if job.Output {
		p.execution.Output, p.outputNode = job.Result, job.Node
	}
}

func (p *Process) record(f *frame, status jobs.Status) {
	f.job.Status, f.job.FinishedAt = status, p.now
	p.history = append(p.history, f.job)
	p.stopWaiting(f, status)
}

// close takes a frame out of the tree, and moves its path on.
func (p *Process) close(f *frame, failure *jobs.Failure) {
	p.remove(f)
	if failure != nil {
		p.endPath(f.path, failure.Result, failure)
	} else {
		p.proceed(f.path, f.job.Result)
	}
}

func (p *Process) remove(f *frame) {
	f.phase, f.path.current = closed, nil
	p.openFrames--
}

// withdraw stops a path where it is, settling its pending jobs with the status.
func (p *Process) withdraw(w *path, status jobs.Status) {
	f := w.current
	if f == nil {
		return
	}
	p.withdrawBranches(f, status)
	if !f.settled() {
		p.record(f, status)
	}
	p.remove(f)
}

func (p *Process) withdrawBranches(f *frame, status jobs.Status) {
	for _, branch := range f.open {
		p.withdraw(branch, status)
	}
	f.open, f.queued = nil, nil
	f.inbox = slices.DeleteFunc(f.inbox, func(s signal) bool { return s.kind == instructions.BranchEnded })
}
