package branches

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Parallel is the node type that runs its branches side by side.
func Parallel() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "parallel",
		Title: "Parallel",
		Summary: "Starts its branches in order, each running until it ends or waits, and joins them. " +
			"Once the join is decided the other branches are withdrawn. Its result gives, by name, the status of each branch that ended.",
		Group:       instructions.GroupControl,
		Pure:        true,
		AnyBranches: true,
	}, parallel{Mode: joinAll})
}

const (
	joinAll        = "all"
	joinAny        = "any"
	joinRace       = "race"
	joinAllSettled = "allSettled"
)

type parallel struct {
	Mode string `json:"mode" title:"Join" enum:"all,any,race,allSettled" doc:"all: every branch must resolve. any: one must. race: the first to end decides. allSettled: wait for all, and resolve whatever they did."`

	branches []instructions.Branch
}

type parallelProgress struct {
	Ended map[string]any
}

func (p *parallel) Prepare(site instructions.Site) error {
	for _, branch := range site.Node.Branches {
		p.branches = append(p.branches, instructions.Branch{Name: branch.Name})
	}
	return nil
}

func (p parallel) Run(context.Context, *instructions.Call) (instructions.Outcome, error) {
	if len(p.branches) == 0 {
		return instructions.Resolve(map[string]any{}), nil
	}
	return instructions.Delegate(p.branches...), nil
}

func (p parallel) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	progress, err := instructions.Progress[parallelProgress](call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	if progress.Ended == nil {
		progress.Ended = make(map[string]any, len(p.branches))
	}
	failure := call.Event.Failure
	progress.Ended[call.Event.Branch.Name] = string(jobs.Resolved)
	if failure != nil {
		progress.Ended[call.Event.Branch.Name] = string(failure.Status)
	}

	var outcome instructions.Outcome
	switch {
	case failure != nil && (p.Mode == joinAll || p.Mode == joinRace):
		outcome = instructions.PassOn(failure)
	case failure == nil && (p.Mode == joinAny || p.Mode == joinRace):
		outcome = instructions.Resolve(nil)
	case len(progress.Ended) < len(p.branches):
		return instructions.Wait(), nil
	case p.Mode == joinAny:
		outcome = instructions.Fail("no branch resolved; the last stopped at %s: %s", failure.Node, failure.Message)
	default:
		outcome = instructions.Resolve(nil)
	}
	return outcome.WithResult(progress.Ended), nil
}
