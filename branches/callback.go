package branches

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
)

// Callback is the node type that waits for a POST to a URL of its own.
func Callback() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:     "callback",
		Title:    "Wait for a callback",
		Summary:  "Waits for a POST to a URL of its own. Its result is the body that was posted.",
		Group:    instructions.GroupControl,
		Pure:     true,
		Callback: true,
		Scope:    []instructions.Variable{{Value: "url", Label: "Callback URL"}},
		Branches: []instructions.BranchDescription{
			{Name: "register", Summary: "Hands the URL out. It runs once the wait is stored, so the answer cannot come too early."},
		},
	}, callback{})
}

type callback struct {
	Schema instructions.Schema `json:"schema,omitzero" title:"Schema" doc:"A JSON Schema for the answer. One that fails it is refused, and the node goes on waiting."`
}

func (callback) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	if len(call.Node.Branches) == 0 {
		return instructions.Wait(), nil
	}
	return instructions.Delegate(instructions.Branch{Name: "register", Scope: map[string]any{"url": call.CallbackURL()}}), nil
}

func (c callback) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	event := call.Event
	switch {
	case event.Failure != nil:
		return instructions.PassOn(event.Failure), nil
	case event.Kind != instructions.Answered:
		return instructions.Wait(), nil
	}
	if c.Schema.Schema != nil {
		if problems := c.Schema.Check(event.Value); len(problems) > 0 {
			return instructions.Outcome{}, &instructions.RefusedError{Problems: problems}
		}
	}
	// The call that handed the URL out may still be waiting for its reply.
	outcome := instructions.Resolve(event.Value)
	outcome.Linger = true
	return outcome, nil
}
