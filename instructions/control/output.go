package control

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
)

// Output is the node type that sets the execution's output.
func Output() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "output",
		Title:   "Output",
		Summary: "Sets the execution's output, and goes on. The last one to run wins. Its result is the value.",
		Group:   instructions.GroupControl,
		Pure:    true,
	}, output{})
}

type output struct {
	Value instructions.Template `json:"value,omitzero" title:"Value" doc:"Any value."`
}

func (o output) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := o.Value.Eval(call.Scope)
	outcome := instructions.Resolve(value)
	outcome.Output = true
	return outcome, err
}
