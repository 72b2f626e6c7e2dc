package control

import (
	"context"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// Subflow is the node type that runs another workflow.
func Subflow() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "subflow",
		Title: "Call a workflow",
		Summary: "Starts the current version of another workflow and waits for it. Its result is the child's output; " +
			"it fails as the child does, and the child is cancelled if this job ends first.",
		Group:  instructions.GroupControl,
		Pure:   true,
		Awaits: jobs.WaitChild,
	}, subflow{})
}

type subflow struct {
	Workflow string                `json:"workflow" title:"Workflow" widget:"workflow" doc:"The key of the workflow to run."`
	Input    instructions.Template `json:"input,omitzero" title:"Input" doc:"The child's input."`
}

func (s subflow) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	input, err := s.Input.Eval(call.Scope)
	if err == nil {
		input, err = variables.Normalize(input)
	}
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("input: %w", err)
	}
	if input == nil {
		input = map[string]any{}
	}
	return instructions.Outcome{Child: &instructions.Child{Workflow: s.Workflow, Input: input}}, nil
}

func (s subflow) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	failure := call.Event.Failure
	if failure == nil {
		return instructions.Resolve(call.Event.Value), nil
	}
	where := ""
	if failure.Node != "" {
		where = " at " + failure.Node
	}
	return instructions.Outcome{
		Status:  failure.Status,
		Message: fmt.Sprintf("workflow %s stopped%s: %s", s.Workflow, where, failure.Message),
		Result:  map[string]any{"error": failure, "output": call.Event.Value},
	}, nil
}
