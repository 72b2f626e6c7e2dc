package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Delay is the node type that waits for a time.
func Delay() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "delay",
		Title:   "Delay",
		Summary: "Waits for a duration, or until a time. The timer is stored, so it outlasts restarts.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Waits:   true,
	}, delay{})
}

type delay struct {
	Duration instructions.Template `json:"duration,omitzero" title:"Duration" widget:"duration" doc:"How long to wait, such as 90s, 2h30m or 30d."`
	Until    instructions.Template `json:"until,omitzero" title:"Until" widget:"datetime" doc:"When to go on, such as 2030-01-31T09:00:00Z. A time in the past does not wait."`
}

func (d *delay) Prepare(instructions.Site) error {
	if d.Duration.IsSet() == d.Until.IsSet() {
		return instructions.Invalid("", "a delay needs either a duration or an until time")
	}
	field, template := d.field()
	if value, constant := template.Constant(); constant {
		if _, err := d.due(value, time.Time{}); err != nil {
			return instructions.Invalid(field, "%v", err)
		}
	}
	return nil
}

func (d delay) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	field, template := d.field()
	value, err := template.Eval(call.Scope)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("%s: %w", field, err)
	}
	due, err := d.due(value, call.Now)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("%s: %w", field, err)
	}
	if !due.After(call.Now) {
		return instructions.Resolve(nil), nil
	}
	return instructions.WaitUntil(due), nil
}

func (d *delay) field() (string, instructions.Template) {
	if d.Until.IsSet() {
		return "until", d.Until
	}
	return "duration", d.Duration
}

func (d *delay) due(value any, now time.Time) (time.Time, error) {
	if value == nil {
		return time.Time{}, errors.New("the value is missing")
	}
	text := variables.Text(value)
	if !d.Until.IsSet() {
		duration, err := nodes.ParseDuration(text)
		return now.Add(duration), err
	}
	due, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return due, fmt.Errorf("want a time with its zone, such as 2030-01-31T09:00:00Z, got %.60q", text)
	}
	return due, nil
}
