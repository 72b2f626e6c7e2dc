package processor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// WorkID names one claim of one job's outside work.
type WorkID struct{ Job, Turn int }

// Work is a step to be taken outside the pass, once its claim is committed. It
// shares nothing that changes with its process.
type Work struct {
	ID WorkID

	action   instructions.Action
	call     instructions.Call
	identity identity
	deadline time.Time
}

// Result is what came of a Work.
type Result struct {
	ID WorkID

	outcome instructions.Outcome
	state   any
	log     []string
}

func (p *Process) prepareOutside(f *frame, s signal) {
	f.phase, f.outside, f.outsideAt = ready, s, p.now
}

// Claim takes on the outside work that is ready, for as long as the caller has
// room. From the next commit on, that work counts as begun.
func (p *Process) Claim(room func() bool) {
	for f := range p.main.frames() {
		if f.phase != ready || p.paused {
			continue
		}
		if !room() {
			return
		}
		f.phase, p.changed = running, true
		f.turn++
	}
}

// Running gives the ids of the outside work that is claimed, and the Work for
// those that the caller has not begun.
func (p *Process) Running(begun func(WorkID) bool) (all []WorkID, rest []*Work) {
	for f := range p.main.frames() {
		if f.phase != running {
			continue
		}
		all = append(all, f.workID())
		if !begun(f.workID()) {
			rest = append(rest, p.work(f))
		}
	}
	return all, rest
}

func (f *frame) workID() WorkID { return WorkID{f.job.ID, f.turn} }

func (p *Process) work(f *frame) *Work {
	w := &Work{ID: f.workID(), action: f.step.action, identity: p.identify(f), deadline: f.deadline}
	// The exit that committed the claim has shown that the state can be converted.
	state, _ := instructions.StateValue(f.state)
	w.call = instructions.Call{
		Job: &w.identity, Node: f.step.node, Event: f.outside.event(), Scope: variables.Values(nil),
		Now: f.outsideAt, Attempt: f.job.Attempts, Bound: f.bound, State: state,
		Chain: append(slices.Clip(p.execution.Chain), p.execution.Workflow),
	}
	if slices.ContainsFunc(f.step.description.Branches, func(b instructions.BranchDescription) bool { return b.Inline }) {
		w.call.RunInline = p.inlineRunner(f)
	}
	if f.outside.kind != instructions.WorkDue {
		w.call.Scope = f.path.detach(f.outsideAt)
	}
	if f.outside.ended != nil {
		w.call.Event.Scope = f.outside.ended.detach(f.outsideAt)
	}
	return w
}

// Node is the node whose step it is.
func (w *Work) Node() *nodes.Node { return w.call.Node }

// Status is what the step has made of its job.
func (r *Result) Status() jobs.Status { return cmp.Or(r.outcome.Status, jobs.Pending) }

// Do takes the step, within the node's timeout.
func (w *Work) Do(ctx context.Context) *Result {
	if !w.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.deadline.Sub(w.identity.host.Now()))
		defer cancel()
	}
	result := &Result{ID: w.ID}
	result.outcome, _ = take(ctx, w.action, &w.call)
	result.log = w.call.Log
	if status := result.outcome.Status; ctx.Err() == context.DeadlineExceeded && (status == jobs.Error || status == jobs.Aborted) {
		result.outcome = timedOut(w.call.Node)
	}
	state, err := instructions.StateValue(w.call.State)
	if err == nil {
		result.state, err = variables.Normalize(state)
	}
	if err != nil {
		result.outcome = errorOutcome(err)
	}
	return result
}

// Finish hands a result to its job, unless that no longer awaits it. So a
// result may safely be handed over again.
func (p *Process) Finish(result *Result) {
	f := p.find(result.ID.Job)
	if f == nil || f.phase != running || f.workID() != result.ID {
		return
	}
	p.now, p.changed = p.host.Now(), true
	f.log(result.log...)
	// A step that went wrong may be repeated, and must then find the state that it found first.
	if status := result.outcome.Status; status != jobs.Error && status != jobs.Aborted {
		f.state = result.state
	}
	p.apply(f, &result.outcome)
}

// Recover deals with the outside work that was claimed by a server which is
// gone: it becomes ready again, or fails if its node is to run at most once.
// Work that the caller itself has begun is left alone.
func (p *Process) Recover(begun func(WorkID) bool) {
	var cutOff []*frame
	for f := range p.main.frames() {
		if f.phase == running && !begun(f.workID()) {
			cutOff = append(cutOff, f)
		}
	}
	p.now = p.host.Now()
	for _, f := range cutOff {
		switch {
		case f.phase != running:
		case f.step.node.AtMostOnce:
			p.fail(f, &instructions.Outcome{
				Status:  jobs.Error,
				Message: "interrupted, and not repeated because of atMostOnce; it may or may not have taken effect",
			})
		default:
			f.log("interrupted, and repeated with the same idempotency key")
			f.phase = ready
		}
		p.changed = true
	}
}
