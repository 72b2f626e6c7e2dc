package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// advance does the next thing that a frame has to do, if it has any. Events come
// before queued branches, so a join that is decided starts no more of them.
func (p *Process) advance(ctx context.Context, f *frame) {
	switch {
	case f.phase == fresh:
		p.begin(ctx, f)
	case f.phase != idle:
	case len(f.inbox) > 0:
		next := f.inbox[0]
		f.inbox = slices.Delete(f.inbox, 0, 1)
		p.deliver(ctx, f, next)
	case len(f.queued) > 0:
		branch := f.queued[0]
		if len(f.queued) == 1 {
			f.queued = f.queued[:0] // keeps the array for a loop's next round
		} else {
			f.queued = f.queued[1:]
		}
		p.remind(f)
		opened := p.newPath(f, branch)
		f.open = append(f.open, opened)
		p.proceed(opened, nil)
	}
}

// remind puts a frame on the agenda if it has something to do.
func (p *Process) remind(f *frame) {
	due := f.phase == fresh || f.phase == idle && len(f.inbox)+len(f.queued) > 0
	if due && (len(p.agenda) == 0 || p.agenda[len(p.agenda)-1] != f) {
		p.agenda = append(p.agenda, f)
	}
}

func (p *Process) send(f *frame, s signal) {
	f.inbox = append(f.inbox, s)
	p.remind(f)
}

// begin starts a node from the beginning.
func (p *Process) begin(ctx context.Context, f *frame) {
	f.phase, f.decided = idle, false
	f.ticket++
	if p.earlier != nil && f.job.Step == "" && p.takeOver(f) {
		return
	}
	p.beginAttempt(f)
	var err error
	if f.bound, err = f.step.config.Bind(f.path); err != nil {
		p.apply(f, &instructions.Outcome{Status: jobs.Error, Message: err.Error()})
		return
	}
	if !f.step.description.Pure && f.bound != nil {
		f.job.Input = f.bound
	}
	p.deliver(ctx, f, signal{kind: instructions.Started})
}

func (p *Process) beginAttempt(f *frame) {
	f.job.Attempts++
	f.retryAt, f.setback = time.Time{}, nil
	if timeout := time.Duration(f.step.node.Timeout); timeout > 0 {
		f.deadline = p.arm(p.now.Add(timeout))
	}
}

// deliver takes an event to a frame's instruction: now if that is pure, and
// otherwise as outside work.
func (p *Process) deliver(ctx context.Context, f *frame, s signal) {
	switch {
	case f.settled():
		p.afterSettling(f, s)
	case !f.step.description.Pure:
		p.prepareOutside(f, s)
	default:
		outcome, _ := p.perform(ctx, f, s)
		p.apply(f, &outcome)
	}
}

// perform takes one pure step.
func (p *Process) perform(ctx context.Context, f *frame, s signal) (instructions.Outcome, *instructions.RefusedError) {
	p.identity = p.identify(f)
	p.call = instructions.Call{
		Job: &p.identity, Node: f.step.node, Event: s.event(), Scope: f.path,
		Now: p.now, Attempt: f.job.Attempts, Bound: f.bound, State: f.state,
	}
	if f.job.Step != "" {
		p.call.Step = &f.path.branch
	}
	outcome, err := take(ctx, f.step.action, &p.call)
	if postponed, ok := errors.AsType[*PostponedError](err); ok {
		p.postponed = postponed
	}
	refusal := refusalIn(err, s.kind)
	if refusal == nil {
		f.state = p.call.State
		f.log(p.call.Log...)
	}
	return outcome, refusal
}

func (s signal) event() instructions.Event {
	event := instructions.Event{Kind: s.kind, Value: s.value, Failure: s.failure, Request: s.request}
	if s.ended != nil {
		event.Branch, event.Scope = s.ended.branch, s.ended
	}
	return event
}

// afterSettling handles the end of a branch whose opener has already resolved.
func (p *Process) afterSettling(f *frame, s signal) {
	switch {
	case s.failure != nil && !f.linger:
		outcome := instructions.PassOn(s.failure)
		p.fail(f, &outcome)
	case !f.hasBranches():
		p.close(f, nil)
	default:
		p.remind(f)
	}
}

func (p *Process) newPath(opener *frame, branch instructions.Branch) *path {
	w := &path{
		process: p, opener: opener, branch: branch, chain: opener.step.chainOf(branch),
		rounds: opener.path.rounds, results: opener.path.results,
	}
	if branch.Repeat != instructions.Once {
		w.rounds = append(slices.Clip(w.rounds), branch.Round)
	}
	if branch.Repeat == instructions.Concurrent {
		w.results = newLayer(w.results)
	}
	return w
}

// proceed moves a path to its next node, given the result of the last.
func (p *Process) proceed(w *path, result any) {
	if w.next == len(w.chain) {
		p.endPath(w, result, nil)
		return
	}
	s := w.chain[w.next]
	if p.execution.Jobs >= MaxJobs || p.openFrames >= maxOpenJobs {
		message := fmt.Sprintf("an execution may have at most %d jobs, and %d of them pending at once", MaxJobs, maxOpenJobs)
		p.finish(jobs.ExecutionFailed, &jobs.Failure{Status: jobs.Error, Node: s.node.Key, Message: message}, jobs.Cancelled)
		return
	}
	w.next++
	w.current = &frame{step: s, path: w, job: p.newJob(s, w)}
	p.openFrames++
	p.remind(w.current)
}

func (p *Process) newJob(s *step, w *path) jobs.Job {
	p.execution.Jobs++
	return jobs.Job{ID: p.execution.Jobs, Node: s.node.Key, Step: w.branch.Step, Rounds: w.rounds, Status: jobs.Pending, StartedAt: p.now}
}

// endPath hands a path that has stopped to its opener, which decides what follows.
func (p *Process) endPath(w *path, result any, failure *jobs.Failure) {
	opener := w.opener
	switch {
	case opener == nil && failure == nil:
		p.finish(jobs.ExecutionCompleted, nil, jobs.Cancelled)
		return
	case opener == nil:
		p.finish(jobs.ExecutionFailed, failure, jobs.Cancelled)
		return
	}
	i := slices.Index(opener.open, w)
	opener.open = slices.Delete(opener.open, i, i+1)
	if w.branch.Repeat == instructions.Concurrent {
		opener.gather(w)
	}
	p.send(opener, signal{kind: instructions.BranchEnded, value: result, failure: failure, ended: w})
}

func (f *frame) gather(round *path) {
	if f.highest == nil {
		f.highest = map[string]roundResult{}
	}
	for key, value := range round.results.results {
		if held, ok := f.highest[key]; !ok || held.round <= round.branch.Round {
			f.highest[key] = roundResult{round.branch.Round, value}
		}
	}
}
