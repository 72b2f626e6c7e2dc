package branches

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
)

// Condition is the node type that chooses between two branches.
func Condition() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "condition",
		Title:   "Condition",
		Summary: "Runs one of two branches, by whether an expression is true. Its result is true or false.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Branches: []instructions.BranchDescription{
			{Name: "then", Summary: "Runs if the expression is true."},
			{Name: "else", Summary: "Runs if it is false."},
		},
	}, condition{})
}

type condition struct {
	Expression    instructions.Expression `json:"expression" title:"Condition" doc:"Must give true or false."`
	RejectOnFalse bool                    `json:"rejectOnFalse,omitzero" title:"Fail if false" doc:"Fail the job instead of running the else branch."`
}

func (c condition) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	holds, err := c.Expression.Test(call.Scope)
	if err != nil {
		return instructions.Outcome{}, err
	}
	if !holds && c.RejectOnFalse {
		return instructions.Fail("the condition is false: %s", c.Expression).WithResult(false), nil
	}
	outcome := instructions.Resolve(holds)
	outcome.Branches = []instructions.Branch{{Name: "else"}}
	if holds {
		outcome.Branches[0].Name = "then"
	}
	return outcome, nil
}
