package calculate

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
)

// Calculation is the node type that evaluates an expression.
func Calculation() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "calculation",
		Title:   "Calculation",
		Summary: "Evaluates an expression. Its result is the value.",
		Group:   instructions.GroupCalculation,
		Pure:    true,
	}, calculation{})
}

type calculation struct {
	Expression instructions.Expression `json:"expression" title:"Expression" doc:"For example: input.price * input.qty"`
}

func (c calculation) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := c.Expression.Eval(call.Scope)
	return instructions.Resolve(value), err
}
