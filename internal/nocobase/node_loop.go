package nocobase

import (
	"cmp"
	"math"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// loopScope is what the nodes inside a loop need to know of it.
type loopScope struct {
	target terms.Term
	// live is set if the target can change while the loop runs. NocoBase reads it
	// anew each time, and Trellis once, so such a loop goes by a condition instead.
	live bool
}

func convertLoop(c *converter, n *node) []nodes.Node {
	var scope loopScope
	changed := map[*node]bool{}
	c.noteChanges(n, changed)
	c.onRead = func(read *node) { scope.live = scope.live || changed[read] }
	scope.target = c.value(n.config.get("target"))
	c.onRead = nil

	rounds := rounds(scope.target)
	if count, known := terms.Const[float64](rounds); known && count < 0 {
		return failing(n, "a loop cannot make a negative number of rounds")
	}
	c.loops[n] = scope
	defer delete(c.loops, n)

	config, goesOn := object{{"target", c.placeholder(rounds)}}, terms.True
	if scope.live {
		config, goesOn = nil, terms.Infix(c.readLoop(n, "index"), "<", c.readLoop(n, "length"))
	} else if list, isList := n.config.get("target").([]any); isList {
		config.set("target", c.filled(list))
	}
	if len(n.branches) == 0 {
		return []nodes.Node{emit(n, "loop", config)}
	}

	condition := n.config.object("condition")
	if holds := c.loopTest(n, condition); !condition.is("continueOnFalse") {
		goesOn = terms.And(goesOn, holds)
	} else if !holds.Same(terms.True) {
		config.set("skip", c.code(terms.Not(holds)))
	}
	if !goesOn.Same(terms.True) {
		config.set("while", c.code(goesOn))
	}
	if onError := map[float64]string{1: "break", 2: "continue"}[n.config.number("exit")]; onError != "" {
		config.set("onError", onError)
	}
	return []nodes.Node{emit(n, "loop", config, c.branch("body", n.branches[0].nodes)...)}
}

// noteChanges adds the nodes that an opener's branches run or assign to.
func (c *converter) noteChanges(opener *node, changed map[*node]bool) {
	for _, b := range opener.branches {
		for _, n := range b.nodes {
			if changed[n] = true; n.kind == variableType {
				changed[c.byKey[n.config.text("target")]] = true
			}
			c.noteChanges(n, changed)
		}
	}
}

// rounds gives a count or a list. Text or an object makes one round.
func rounds(target terms.Term) terms.Term {
	count := target.As(target.Only(terms.Number))
	if n, known := terms.Const[float64](target); known {
		return terms.Literal(math.Floor(n))
	}
	list := target.As(target.Without(terms.Number))
	switch {
	case target.Is(terms.Nothing):
		return terms.Literal(0)
	case target.Is(terms.Number|terms.Nothing) && target.Places == 0:
		return target
	case list.May(^(terms.List | terms.Nothing)):
		list = terms.Call(terms.ListOf(terms.Anything), "toList", target)
	}
	return terms.If(target.IsOfKind(terms.Number), terms.Round("floor", count, terms.Literal(0)), list)
}

// loopTest is tested before each round, or with a checkpoint before all but the first.
func (c *converter) loopTest(n *node, condition object) terms.Term {
	if !condition.is("calculation") && !condition.is("expression") {
		return terms.True
	}
	holds := terms.Truthy(c.test(condition))
	if condition.is("checkpoint") && !holds.Same(terms.True) {
		return terms.Or(terms.Infix(c.readLoop(n, "index"), "==", terms.Literal(0)), holds)
	}
	return holds
}

// readScope reads from a loop that is named by its key or its id.
func (c *converter) readScope(name string, steps []string) terms.Term {
	n := cmp.Or(c.byKey[name], c.byID[name])
	if _, encloses := c.loops[n]; !encloses {
		return terms.Undefined
	}
	if len(steps) > 0 {
		return c.readLoop(n, steps[0], steps[1:]...)
	}
	return recordOf([]string{"item", "index", "sequence", "length"}, func(field string) terms.Term { return c.readLoop(n, field) })
}

func (c *converter) readLoop(n *node, field string, steps ...string) terms.Term {
	scopes, target := terms.Name(terms.Record, string(variables.Scopes)), c.loops[n].target
	list, isCount := terms.Call(terms.ListOf(terms.Anything), "toList", target), target.IsOfKind(terms.Number)
	switch live := c.loops[n].live; {
	case field == "item" && live:
		index := c.readLoop(n, "index")
		item := terms.If(isCount, index, list.Index(terms.Anything, index))
		return follow(item, item.Shape, nil, steps)
	case field == "item":
		return follow(scopes, itemShape(target.Shape), []string{n.key, field}, steps)
	case field == "length" && live:
		return terms.If(isCount, rounds(target.As(target.Only(terms.Number))), terms.Call(terms.Whole, "len", list))
	case field == "index" || field == "sequence" || field == "length":
		return follow(scopes, terms.Whole, []string{n.key, field}, steps)
	}
	return terms.Undefined
}

func itemShape(target terms.Shape) terms.Shape {
	item := target.Without(terms.Number | terms.List | terms.Nothing)
	if item.Places = 0; target.May(terms.Number) {
		item = item.Or(terms.Whole)
	}
	if target.May(terms.List) {
		item = item.Or(target.Item())
	}
	if item.Kinds == 0 { // There is never a round.
		return terms.Anything
	}
	return item
}
