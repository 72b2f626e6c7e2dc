package control

import (
	"cmp"
	"context"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Ask is the node type that puts a question to whoever started the execution.
func Ask() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "ask",
		Title:   "Ask the starter",
		Summary: "Sends a request to whoever started the execution, and waits. Its result is their answer.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Waits:   true,
		Awaits:  jobs.WaitRequest,
	}, ask{})
}

type ask struct {
	Message string              `json:"message" title:"Message" widget:"textarea" doc:"The question."`
	Schema  instructions.Schema `json:"schema,omitzero" title:"Schema" doc:"A JSON Schema for the answer. One that fails it is refused, and the node goes on waiting."`
	Name    string              `json:"name,omitzero" title:"Name" doc:"The request's name; by default the node's key."`
}

func (a ask) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	request := instructions.Request{Name: cmp.Or(a.Name, call.Node.Key), Message: a.Message}
	if a.Schema.Schema != nil {
		request.Schema = a.Schema.Document()
	}
	return instructions.Outcome{Ask: []instructions.Request{request}}, nil
}

func (ask) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	return instructions.Resolve(call.Event.Value), nil
}

// Tell is the node type that notifies whoever started the execution.
func Tell() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "tell",
		Title:   "Tell the starter",
		Summary: "Sends a notification to the conversation or webhook that the start named, and goes on. Its result is the value.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Tells:   true,
	}, tell{})
}

type tell struct {
	Value instructions.Template `json:"value,omitzero" title:"Value" doc:"What the notification says."`
	Name  string                `json:"name,omitzero" title:"Name" doc:"The notification's name; by default the node's key."`
}

func (t tell) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := t.Value.Eval(call.Scope)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("value: %w", err)
	}
	outcome := instructions.Resolve(value)
	outcome.Tell = []instructions.Notification{{Name: cmp.Or(t.Name, call.Node.Key), Value: value}}
	return outcome, nil
}
