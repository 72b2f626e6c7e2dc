package control

import (
	"context"
	"errors"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Signal is the node type that waits for a named signal.
func Signal() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "signal",
		Title: "Wait for a signal",
		Summary: "Waits for a signal of the given name to be sent to this execution. One that came early is kept, " +
			"and each is taken once, in the order sent. Its result is the signal's body.",
		Group:  instructions.GroupControl,
		Pure:   true,
		Waits:  true,
		Awaits: jobs.WaitSignal,
	}, signal{})
}

type signal struct {
	Name string `json:"name" title:"Name" doc:"The signal's name."`
}

func (s signal) Run(_ context.Context, _ *instructions.Call) (instructions.Outcome, error) {
	if s.Name == "" {
		return instructions.Outcome{}, errors.New("the signal's name is empty")
	}
	return instructions.Outcome{Signal: s.Name}, nil
}
