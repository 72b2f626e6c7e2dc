package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on a worker's steps.
const (
	MaxStepsPerCall   = 1000
	MaxStepNameLength = 500
)

// RecordSteps stores steps as jobs of the claim's execution, all or none. A
// sequence that is not zero makes the call safe to repeat: it must then be higher
// than the claim's last.
func (e *Engine) RecordSteps(ctx context.Context, claim Claim, steps []workers.Step, sequence int) (jobs.ExecutionStatus, error) {
	if len(steps) == 0 || len(steps) > MaxStepsPerCall {
		return "", invalid("steps", "must list from 1 to %d steps", MaxStepsPerCall)
	}
	var problems nodes.Problems
	for i := range steps {
		if wrong := checkStep(&steps[i]); wrong != nil {
			problems = append(problems, wrong.Under(nodes.Path("steps").Index(i))...)
		}
	}
	if len(problems) > 0 {
		return "", problems
	}
	execution, err := e.act(ctx, claim, func(ctx context.Context, r *runner) error {
		err := claim.say(ctx, r, &workers.Command{Verb: workers.Record, Steps: steps, Sequence: sequence})
		if r.process.Execution().Jobs > processor.MaxJobs {
			r.process.Abandon(fmt.Errorf("an execution may have at most %d jobs", processor.MaxJobs))
		}
		return err
	})
	return execution.Status, err
}

func checkStep(step *workers.Step) nodes.Problems {
	named := func(path nodes.Path, name string, longest int) nodes.Problems {
		if name == "" {
			return invalid(path, "is required")
		}
		return checkText(path, name, longest)
	}
	problems := named("name", step.Name, MaxStepNameLength)
	if len(step.Error) > MaxReasonLength {
		problems = append(problems, invalid("error", "longer than the limit of %d bytes", MaxReasonLength)...)
	}
	if step.Notify != nil {
		problems = append(problems, named("notify.name", step.Notify.Name, processor.MaxNoticeName)...)
	}
	switch wait := step.Wait; {
	case wait == nil:
	case wait.For == jobs.WaitSignal:
		problems = append(problems, named("signal", wait.Name, MaxIDLength)...)
	case wait.For == jobs.WaitChild:
		problems = append(problems, named("child.workflow", wait.Name, nodes.MaxKeyLength)...)
	case wait.For == jobs.WaitRequest:
		problems = append(problems, named("request.name", wait.Name, processor.MaxNoticeName)...)
		if wait.Value != nil {
			if _, err := variables.CompileSchema(wait.Value); err != nil {
				problems = append(problems, invalid("request.schema", "%v", err)...)
			}
		}
	}
	return problems
}

// Steps reads the steps that a claim's job has stored, among up to limit of the
// jobs after the given one. Their secrets are not masked, since the worker goes
// on with them. It gives where to go on reading, or 0 at the end.
func (e *Engine) Steps(ctx context.Context, claim Claim, after, limit int) (steps []jobs.Job, next int, err error) {
	owner, err := e.jobOf(ctx, claim.offer)
	if err != nil {
		return nil, 0, err
	}
	page, err := e.store.RealJobs(ctx, claim.offer.Execution, min(max(after, owner.ID), processor.MaxJobs), limit)
	if err != nil {
		return nil, 0, err
	}
	if page.More() {
		next = page.Jobs[len(page.Jobs)-1].ID
	}
	return slices.DeleteFunc(page.Jobs, func(job jobs.Job) bool {
		// What failed before the node's own retry is tried afresh.
		retried := job.Status != jobs.Resolved && job.Status != jobs.Pending && job.FinishedAt.UnixMicro() <= claim.retried
		return job.Step == "" || job.Node != owner.Node || !slices.Equal(job.Rounds, owner.Rounds) || retried
	}), next, nil
}
