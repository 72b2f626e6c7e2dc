package processor

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// inlineRunner gives the Call.RunInline of a frame. The branch runs in a process
// of its own, on a copy of the scope, and takes its outside steps one by one.
func (p *Process) inlineRunner(f *frame) func(context.Context, string) (*instructions.Transcript, error) {
	program, host, step, rounds := &Program{Workflow: p.program.Workflow, steps: p.program.steps}, p.host, f.step, f.path.rounds
	results, scopes := f.path.results.flatten(), f.path.Root(variables.Scopes).(map[string]any)
	execution := p.execution
	execution.Status, execution.Jobs = jobs.ExecutionInProgress, 0

	return func(ctx context.Context, branch string) (*instructions.Transcript, error) {
		inner := New(program, execution, host)
		inner.outerScopes = scopes
		inner.main.chain, inner.main.rounds, inner.main.results.outer = step.branches[branch], rounds, &layer{results: results}
		for inner.Begin(); !inner.execution.Status.Final(); {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if err := inner.runOneWork(ctx); err != nil {
				return nil, err
			}
		}
		slices.SortFunc(inner.history, func(a, b jobs.Job) int { return a.ID - b.ID })
		return &instructions.Transcript{Jobs: inner.history, Failure: inner.execution.Error, Ended: inner.ended}, nil
	}
}

func (p *Process) runOneWork(ctx context.Context) error {
	p.Run(ctx, math.MaxInt)
	if p.Runnable() || p.execution.Status.Final() || p.workOnce(ctx) {
		return nil
	}
	return errors.New("a node in an inline branch is waiting")
}

// workOnce does the first outside work that is ready, there and then, and reports whether there was any.
func (p *Process) workOnce(ctx context.Context) bool {
	for f := range p.main.frames() {
		if f.phase == ready {
			f.phase = running
			p.Finish(p.work(f).Do(ctx))
			return true
		}
	}
	return false
}

// adopt makes jobs that ran elsewhere, in a frame's branches, jobs of this execution.
func (p *Process) adopt(f *frame, list []jobs.Job) {
	results, latest := f.path.results.results, map[string][]int{}
	for _, job := range list {
		p.execution.Jobs++
		job.ID = p.execution.Jobs
		if job.Step != "" && job.Node == f.job.Node {
			job.Rounds = f.job.Rounds
		}
		p.history = append(p.history, job)
		if job.Step == "" && job.Status != jobs.Cancelled && slices.Compare(job.Rounds, latest[job.Node]) >= 0 {
			results[job.Node], latest[job.Node] = job.Result, job.Rounds
		}
		p.takeEffect(&job, results)
	}
}
