package calculate

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/dates"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// DateCalculation is the node type that takes a date through a series of steps.
func DateCalculation() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "date-calculation",
		Title: "Date calculation",
		Summary: "Takes a date through steps that move, compare or format it. Its result is what the last step gives; " +
			"a date is given in UTC, as in 2026-03-01T10:00:00.000Z.",
		Group: instructions.GroupCalculation,
		Pure:  true,
	}, dateCalculation{})
}

type dateCalculation struct {
	Input    instructions.Template `json:"input,omitzero" title:"Input" doc:"A date such as 2026-03-01 or 2026-03-01T10:00:00Z, or a number if the first step takes one. Left out, it is the present time."`
	Timezone instructions.Template `json:"timezone,omitzero" title:"Time zone" widget:"timezone" doc:"The zone whose calendar the steps follow, and in which a date without an offset is read: a name such as Europe/Paris, or an offset such as +02:00. The default is UTC."`
	Steps    []dateStep            `json:"steps,omitzero" title:"Steps" doc:"Each takes what the one before gave. For example: [{function: add, amount: 1, unit: month}, {function: endOf, unit: day}]"`
}

func (d *dateCalculation) Prepare(instructions.Site) error {
	var problems nodes.Problems
	for i := range d.Steps {
		at := instructions.ConfigPath.Field("steps").Index(i)
		problems = append(problems, d.Steps[i].check(d.given(i)).Under(at)...)
	}
	problems = append(problems, checkConstant("timezone", d.Timezone, dates.ParseZone).Under(instructions.ConfigPath)...)
	problems = append(problems, checkConstant("input", d.Input, func(value any) (any, error) {
		return d.read(value, "UTC")
	}).Under(instructions.ConfigPath)...)
	return problems.Err()
}

// given says what kind of value a step is given.
func (d *dateCalculation) given(step int) valueKind {
	switch {
	case step > 0:
		return d.Steps[step-1].function().gives
	case d.Input.IsSet() && len(d.Steps) > 0:
		return d.Steps[0].function().takes
	}
	return aDate
}

func (d *dateCalculation) read(input any, zone dates.Zone) (value dateValue, err error) {
	if value.date.Zone = zone; d.given(0) == aNumber {
		value.number, err = asNumber(input)
	} else {
		value.date, err = dates.Parse(input, zone)
	}
	return value, err
}

func (d *dateCalculation) start(call *instructions.Call) (_ dateValue, err error) {
	zone := dates.Zone("UTC")
	if d.Timezone.IsSet() {
		if zone, err = fill(call.Scope, "timezone", d.Timezone, dates.ParseZone); err != nil {
			return dateValue{}, err
		}
	}
	if !d.Input.IsSet() {
		return dateValue{date: dates.Date{At: call.Now.Truncate(time.Millisecond), Zone: zone}}, nil
	}
	return fill(call.Scope, "input", d.Input, func(input any) (dateValue, error) { return d.read(input, zone) })
}

func (d dateCalculation) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := d.start(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	for i := range d.Steps {
		step := &d.Steps[i]
		if err := step.function().apply(step, &value, call.Scope); err != nil {
			return instructions.Outcome{}, fmt.Errorf("step %d, %s: %w", i+1, step.Function, err)
		}
	}
	switch d.given(len(d.Steps)) {
	case aDate:
		return instructions.Resolve(value.date.String()), nil
	case aNumber:
		return instructions.Resolve(formula.Number(value.number)), nil
	}
	return instructions.Resolve(value.other), nil
}

// checkConstant reads, on save, a field that has no placeholders.
func checkConstant[T any](field nodes.Path, template instructions.Template, read func(any) (T, error)) nodes.Problems {
	value, constant := template.Constant()
	if !constant {
		return nil
	}
	_, err := read(value)
	return instructions.ProblemsOf(err).Under(field)
}

// asNumber takes a number, or text that is one, as forms send it.
func asNumber(value any) (float64, error) {
	number, err := toNumber.Of(value)
	if err != nil || value == nil {
		return 0, fmt.Errorf("want a number, got %s", variables.Kind(value))
	}
	return strconv.ParseFloat(variables.Text(number), 64)
}

var toNumber = formula.Must(`number(input)`)
