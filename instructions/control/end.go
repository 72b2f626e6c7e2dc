package control

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// End is the node type that ends the execution.
func End() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "end",
		Title:   "End",
		Summary: "Ends the whole execution at once, from any depth. Pending jobs are cancelled, and no catch or finally branch runs.",
		Group:   instructions.GroupControl,
		Pure:    true,
	}, end{Status: jobs.Resolved})
}

type end struct {
	Status  jobs.Status           `json:"status" title:"Status" enum:"resolved,failed" doc:"resolved completes the execution; failed fails it."`
	Message string                `json:"message,omitzero" title:"Message" doc:"The error message, if it fails."`
	Value   instructions.Template `json:"value,omitzero" title:"Output" doc:"Sets the execution's output, if given and the status is resolved."`
}

func (e end) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := e.Value.Eval(call.Scope)
	return instructions.Outcome{Status: e.Status, Message: e.Message, Result: value, Output: e.Value.IsSet(), End: true}, err
}
