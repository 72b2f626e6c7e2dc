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
	count := c.value(n.config.or("duration", 1))
	count = terms.If(count.IsNull(), terms.Literal(1), count.As(count.Without(terms.Nothing)))
	count = terms.ToNumber(count)
	tooShort := terms.Fail("the duration must be a number from 1")
	count = terms.If(terms.Relate(count, ">=", terms.Literal(1)), count, tooShort).CloseWith(tooShort)
	if count.Kinds == 0 || delayUnits[unit] == "" {
		return failing(n, "the duration must be a number from 1, with a known unit")
	}

	config := object{{"duration", c.text([]terms.Term{count, terms.Literal(delayUnits[unit])})}}
	if n.config.number("endStatus") >= 0 {
		return []nodes.Node{emit(n, delayType, config)}
	}
	body := []nodes.Node{c.helper(n, "wait", "", delayType, config), c.guard(n, terms.False, "Fail once the time is up")}
	return []nodes.Node{emit(n, "try", nil, nodes.Branch{Name: "body", Nodes: body})}
}
