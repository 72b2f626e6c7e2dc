package nocobase

import (
	"cmp"
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

func convertDateCalculation(c *converter, n *node) []nodes.Node {
	input, shape, invalid := c.value(n.config.get("input")), terms.Instant, terms.Fail("the input is not valid")
	if n.config.text("inputType") == "number" {
		input, shape = terms.If(input.IsOfKind(terms.Number), input, invalid), terms.Fraction
		if len(n.config.list("steps")) == 0 {
			return c.calculation(n, input)
		}
	} else {
		input = terms.If(input.Present(), dateOrFail(input.As(input.Without(terms.Missing))), terms.Call(terms.String, "now"))
	}
	var config object
	if n.config.has("input") || shape.Is(terms.Number) {
		config.set("input", c.placeholder(input))
	}

	var steps []any
	for _, step := range n.config.objects("steps") {
		var converted object
		if converted, shape = c.dateStep(step.text("function"), step.object("arguments")); converted == nil {
			reason := fmt.Sprintf("there is no date function %.40q", step.text("function"))
			return c.calculation(n, c.broken(reason))
		}
		steps = append(steps, converted)
	}
	if steps != nil {
		config.set("steps", steps)
	}
	c.gives(n, shape)
	c.failsIfInvalid[n.key] = true
	return []nodes.Node{emit(n, "date-calculation", config)}
}

// dateOrFail reads a date as JavaScript does. It leaves the node to write the date,
// and to fail on the null that anything else gives.
func dateOrFail(value terms.Term) terms.Term {
	text, _ := terms.Const[string](value)
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return value
	}
	return terms.ToDate(value, terms.FromMillis, terms.NaN).WithoutGaps().As(terms.String)
}

var roundings = map[int]string{-1: "down", 0: "nearest", 1: "up"}

// dateStep gives a step and the shape of its value, or nil for an unknown function.
func (c *converter) dateStep(function string, arguments object) (object, terms.Shape) {
	unit := cmp.Or(arguments.text("unit"), "millisecond")
	rounded := func(step object) (object, terms.Shape) {
		if direction, isWhole := arguments.get("round").(int); isWhole && roundings[direction] != "" {
			return append(step, member{"round", roundings[direction]}), terms.Whole
		}
		return step, terms.Fraction
	}
	switch function {
	case "add", "subtract":
		return c.dateShift(function, c.value(arguments.get("number")), unit), terms.Instant
	case "diff":
		step := object{{"function", "diff"}, {"date", c.placeholder(dateOrFail(c.value(arguments.get("date"))))}, {"unit", unit}}
		if arguments.is("isAbs") {
			step.set("abs", c.placeholder(terms.Truthy(c.value(arguments.get("isAbs")))))
		}
		return rounded(step)
	case "get":
		if unit == "week" {
			unit = "weekday"
		}
		return object{{"function", "get"}, {"unit", unit}}, terms.Whole
	case "startOfTime":
		return object{{"function", "startOf"}, {"unit", unit}}, terms.Instant
	case "endOfTime":
		return object{{"function", "endOf"}, {"unit", unit}}, terms.Instant
	case "isLeapYear":
		return object{{"function", function}}, terms.Boolean
	case "format":
		if !arguments.is("format") {
			return object{{"function", function}}, terms.String
		}
		return object{{"function", function}, {"format", c.filled(arguments.get("format"))}}, terms.String
	case "changeTimezone":
		return object{{"function", "timezone"}, {"timezone", c.filled(arguments.or("timezone", "UTC"))}}, terms.Instant
	case "toTimestamp":
		return object{{"function", function}, {"unit", cmp.Or(arguments.text("unit"), "second")}}, terms.Whole
	case "tsToDate":
		return object{{"function", "fromTimestamp"}, {"unit", cmp.Or(arguments.text("unit"), "second")}}, terms.Instant
	case "transDuration":
		return rounded(object{{"function", "convertDuration"}, {"from", arguments.text("unitBefore")}, {"to", arguments.text("unitAfter")}})
	}
	return nil, terms.Shape{}
}

// dateShift rounds an amount of days to the nearest, and one of months down.
func (c *converter) dateShift(function string, amount terms.Term, unit string) object {
	amount = terms.NumberOr(amount, terms.NaN)
	rounding := map[string]string{"day": "roundHalfUp", "week": "roundHalfUp", "month": "floor", "quarter": "floor", "year": "floor"}[unit]
	if rounding != "" && amount.Places > 0 {
		if function == "subtract" {
			function, amount = "add", terms.Negate(amount)
		}
		switch unit {
		case "week":
			amount, unit = terms.Arithmetic(amount, "*", terms.Literal(7)), "day"
		case "quarter":
			amount, unit = terms.Arithmetic(amount, "*", terms.Literal(3)), "month"
		}
		amount = terms.Round(rounding, amount, terms.Literal(0))
	}
	return object{{"function", function}, {"amount", c.placeholder(amount.WithoutGaps())}, {"unit", unit}}
}
