package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

const delayType = "delay"

func convertEnd(_ *converter, n *node) []nodes.Node {
	if n.config.number("endStatus") < 0 {
		return []nodes.Node{emit(n, "end", object{{"status", "failed"}})}
	}
	return []nodes.Node{emit(n, "end", nil)}
}

var delayUnits = map[float64]string{1: "ms", 1000: "s", 60_000: "m", 3_600_000: "h", 86_400_000: "d", 604_800_000: "w"}

func convertDelay(c *converter, n *node) []nodes.Node {
	unit := 1000.0
	if n.config.is("unit") {
		unit = n.config.number("unit")
	}
	const tooShort = "the duration must be a number from 1"
	given := c.value(n.config.get("duration")).OrElse(terms.Literal(1))
	count := terms.ToNumber(given).CloseWith(terms.Literal(0))
	if known, isKnown := terms.Const[float64](count); isKnown && known < 1 || delayUnits[unit] == "" {
		return failing(n, tooShort+", with a known unit")
	} else if !isKnown {
		name := terms.Name(terms.Fraction, "units")
		checked := terms.If(terms.Relate(name, ">=", terms.Literal(1)), name, terms.Fail(tooShort))
		count = terms.Let("units", terms.Call(terms.Fraction, "toNumber", given), checked)
	}

	config := object{{"duration", c.text([]terms.Term{count, terms.Literal(delayUnits[unit])})}}
	if n.config.number("endStatus") >= 0 {
		return []nodes.Node{emit(n, delayType, config)}
	}
	body := []nodes.Node{c.helper(n, "wait", "", delayType, config), c.guard(n, terms.False, "Fail once the time is up")}
	return []nodes.Node{emit(n, "try", nil, nodes.Branch{Name: "body", Nodes: body})}
}
