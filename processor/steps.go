package processor

import (
	"cmp"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// chainOf gives the nodes that a branch of s runs. A step of a job is one visit
// to the same node, without the node's timeout and retries.
func (s *step) chainOf(branch instructions.Branch) []*step {
	if branch.Step == "" {
		return s.branches[branch.Name]
	}
	node := *s.node
	node.Timeout, node.Retry = 0, nil
	return []*step{{
		node: &node, config: &instructions.Config{}, action: s.action, opener: s,
		description: &instructions.Description{Type: s.description.Type, Pure: true, Waits: true, Awaits: branch.Awaits},
	}}
}

// splitSteps takes the steps out of a history, and gives them
// by the id of the job that they belong to.
func splitSteps(history []jobs.Job) (rest []jobs.Job, steps map[int][]jobs.Job) {
	steps = map[int][]jobs.Job{}
	owners := map[address]int{}
	for _, job := range history {
		if at := addressOf(job.Node, job.Rounds); job.Step == "" {
			rest, owners[at] = append(rest, job), job.ID
		} else {
			steps[owners[at]] = append(steps[owners[at]], job)
		}
	}
	return rest, steps
}

// finishedSteps gives those of a job's steps that need not run again.
func finishedSteps(steps []jobs.Job) []jobs.Job {
	return slices.DeleteFunc(slices.Clone(steps), func(job jobs.Job) bool { return job.Status != jobs.Resolved })
}

// SetOutput gives an unfinished execution an interim output, which a node's
// output replaces and a cancel discards.
func (p *Process) SetOutput(output any) {
	if !p.execution.Status.Final() {
		p.now, p.execution.Output, p.outputNode, p.changed = p.host.Now(), output, "", true
	}
}

// Beget has a new execution stored in the same commit. Nothing waits for it.
func (p *Process) Beget(successor Child) {
	p.effects.Children, p.changed = append(p.effects.Children, successor), true
}

// shownBy gives the status that the job's stance gives its execution, given what
// the jobs before it have made of that.
func (f *frame) shownBy(before jobs.ExecutionStatus) jobs.ExecutionStatus {
	switch {
	case f.stance == instructions.Underway:
		return jobs.ExecutionInProgress
	case f.stance == instructions.Unbegun && f.job.ID == 1 && f.ticket == 1:
		return cmp.Or(before, jobs.ExecutionPending)
	}
	return before
}
