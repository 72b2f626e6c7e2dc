package processor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// maxTrialJobs bounds the jobs of a trial, all of which it holds in memory.
const maxTrialJobs = 10_000

// Trial is a run that is not stored, for trying a workflow out.
type Trial struct {
	// Mocks gives, by node key, the outcome to use instead of running the node.
	Mocks map[string]instructions.Outcome
	// Answers gives, by node key, the answer to a node that really runs and waits.
	Answers map[string]TrialAnswer
	// Only names the one node to run, with its branches. Results and Scopes are
	// then what it sees of the rest.
	Only            string
	Results, Scopes map[string]any
}

// Try runs a trial of a program that nothing else is using, since mocks change
// it. Outside work that is not mocked is really done, one step at a time. Timers
// take no time, and it stops where only an answer that it lacks could take it further.
func (p *Program) Try(ctx context.Context, execution jobs.Execution, host Host, trial Trial) (jobs.Execution, []jobs.Job, error) {
	if err := p.prepareTrial(trial); err != nil {
		return execution, nil, err
	}
	clock := &skippingHost{Host: host}
	process := New(p, execution, clock)
	process.outerScopes = trial.Scopes
	maps.Copy(process.main.results.results, trial.Results)
	process.Begin()
	others := &answerer{answers: trial.Answers, decided: map[string]bool{}}
	for {
		more, err := process.stepTrial(ctx, clock, others)
		if err != nil {
			return execution, nil, err
		} else if !more {
			break
		}
		if ctx.Err() != nil {
			process.Abandon(errors.New("the trial ran out of time"))
		} else if process.execution.Jobs > maxTrialJobs {
			process.Abandon(fmt.Errorf("a trial may have at most %d jobs", maxTrialJobs))
		}
	}
	exit, err := process.Exit()
	if err != nil {
		return execution, nil, err
	}
	all := exit.Settled
	if exit.Snapshot != nil {
		pending, err := exit.Snapshot.PendingJobs()
		if err != nil {
			return execution, nil, err
		}
		all = append(all, pending...)
	}
	slices.SortFunc(all, func(a, b jobs.Job) int { return a.ID - b.ID })
	return exit.Execution, all, nil
}

func (p *Program) prepareTrial(trial Trial) error {
	var problems nodes.Problems
	known := func(key string, path nodes.Path) bool {
		if p.steps[key] == nil {
			suggestion := nodes.Suggest(key, slices.Sorted(maps.Keys(p.steps)))
			problems = append(problems, nodes.Problem{Path: path, Message: fmt.Sprintf("no node has the key %.200q", key), Suggestion: suggestion})
		}
		return p.steps[key] != nil
	}
	for _, key := range slices.Sorted(maps.Keys(trial.Answers)) {
		path := nodes.Path("answers").Field(key)
		if _, mocked := trial.Mocks[key]; mocked {
			problems = append(problems, nodes.Problem{Path: path, Message: "the node is mocked too, so it never waits", Suggestion: "keep one of the two"})
		} else if known(key, "answers") && p.steps[key].description != nil {
			if reason := trial.Answers[key].misfit(p.steps[key].description); reason != "" {
				problems = append(problems, nodes.Problem{Path: path, Message: reason})
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(trial.Mocks)) {
		if known(key, "mocks") {
			s := p.steps[key]
			s.action, s.config = mock(trial.Mocks[key]), &instructions.Config{}
			s.description = &instructions.Description{Type: s.node.Type, Pure: true}
		}
	}
	if trial.Only != "" && known(trial.Only, "node") {
		p.main, p.output = []*step{p.steps[trial.Only]}, nil
	}
	return problems.Err()
}

// stepTrial takes a trial further, and reports false if it can go no further.
func (p *Process) stepTrial(ctx context.Context, clock *skippingHost, others *answerer) (bool, error) {
	p.Run(ctx, maxTrialJobs)
	if p.execution.Status.Final() {
		return false, nil
	}
	if p.Runnable() || p.workOnce(ctx) {
		return true, nil
	}
	if answered, err := others.answerOne(ctx, p); answered || err != nil {
		return answered, err
	}
	var next time.Time
	for f := range p.main.frames() {
		next = earliest(next, f.retryAt)
		if !f.step.description.TakesAnswers() {
			next = earliest(next, f.until)
		} else if others.answers[f.job.Node].Expire && f.answerable() {
			next = earliest(next, earliest(f.until, f.deadline))
		}
	}
	if !next.IsZero() {
		clock.skipped += max(next.Sub(clock.Now()), 0)
	}
	return !next.IsZero(), nil
}

type mock instructions.Outcome

func (m mock) Step(context.Context, *instructions.Call) (instructions.Outcome, error) {
	return instructions.Outcome(m), nil
}

// skippingHost has a clock that can jump ahead, and starts no children.
type skippingHost struct {
	Host
	skipped time.Duration
}

func (h *skippingHost) Now() time.Time { return h.Host.Now().Add(h.skipped) }

func (*skippingHost) NewChild(_ *Program, child jobs.Execution) (Child, error) {
	return Child{}, fmt.Errorf("a trial does not start workflow %.200s; mock this node", child.Workflow)
}
