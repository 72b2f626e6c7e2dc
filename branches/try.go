package branches

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Try is the node type that handles a failure in its body.
func Try() instructions.Instruction {
	failure := []instructions.Variable{{Value: "error", Label: "Error", Children: []instructions.Variable{
		{Value: "status", Label: "Status"},
		{Value: "node", Label: "Node"},
		{Value: "message", Label: "Message"},
		{Value: "result", Label: "Result of the failed job"},
	}}}
	return instructions.Define(instructions.Description{
		Type:    "try",
		Title:   "Try",
		Summary: "Runs its body, and handles a failure in it. Its result holds the error that was caught, or null.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Result:  failure,
		Scope:   failure,
		Branches: []instructions.BranchDescription{
			{Name: "body", Summary: "What is tried.", Required: true},
			{Name: "catch", Summary: "Runs if the body fails. Without it, the failure is passed on."},
			{Name: "finally", Summary: "Runs after the body and catch, however they ended."},
		},
	}, try{})
}

type try struct {
	catches bool
}

type tryProgress struct {
	// Caught is the body's failure, as the other branches see it.
	Caught any
	// Unhandled is the failure to pass on after finally.
	Unhandled       *jobs.Failure
	UnhandledResult any
}

func (t *try) Prepare(site instructions.Site) error {
	t.catches = slices.ContainsFunc(site.Node.Branches, func(b nodes.Branch) bool { return b.Name == "catch" })
	return nil
}

func (try) Run(context.Context, *instructions.Call) (instructions.Outcome, error) {
	return instructions.Delegate(instructions.Branch{Name: "body"}), nil
}

func (t try) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	progress, err := instructions.Progress[tryProgress](call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	ended, failure := call.Event.Branch.Name, call.Event.Failure
	next := "finally"
	if failure != nil && ended == "body" {
		caught := failureValue(failure)
		caught["result"] = failure.Result
		progress.Caught = caught
		if t.catches {
			next, failure = "catch", nil
		}
	}
	if failure != nil {
		progress.Unhandled, progress.UnhandledResult = new(*failure), failure.Result
	}

	caught := map[string]any{"error": progress.Caught}
	switch {
	case ended != "finally":
		return instructions.Delegate(instructions.Branch{Name: next, Scope: caught}), nil
	case progress.Unhandled != nil:
		progress.Unhandled.Result = progress.UnhandledResult
		return instructions.PassOn(progress.Unhandled), nil
	}
	return instructions.Resolve(caught), nil
}
