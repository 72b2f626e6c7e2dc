package respond

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

// Message is the node type that adds a message to the answer.
func Message() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:     messageType,
		Title:    "Response message",
		Summary:  "Adds a message for whoever posted the event, or whose event or webhook is refused, and goes on. Its result is the text.",
		Group:    instructions.GroupControl,
		Pure:     true,
		SyncOnly: true,
	}, message{})
}

type message struct {
	Message instructions.Template `json:"message" title:"Message" widget:"textarea" doc:"Text for the caller. Null adds nothing."`
}

func (m message) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := m.Message.Eval(call.Scope)
	if value == nil {
		return instructions.Resolve(nil), err
	}
	return instructions.Resolve(variables.Text(value)), err
}
