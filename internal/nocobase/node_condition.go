package nocobase

import (
	"slices"
	"strconv"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	conditionType       = "condition"
	multiConditionsType = "multi-conditions"
)

func convertCondition(c *converter, n *node) []nodes.Node {
	value, guards := c.test(n.config), n.config.is("rejectOnFalse")
	c.gives(n, value.Shape)
	c.certain[n] = true
	branches := c.branch("then", n.branch(1))
	if !guards {
		branches = append(branches, c.branch("else", n.branch(0))...)
	}

	// Trellis's condition takes only a boolean. A guard can do with the value's
	// truth, if nothing else depends on the value.
	onlyTruth := guards && value.May(terms.Bool) && branches == nil && (c.earlier == nil || !c.earlier.read[n])
	if value.Is(terms.Bool) || value.Kinds == 0 || onlyTruth {
		config := object{{"expression", c.code(terms.Truthy(value))}}
		if guards {
			config.set("rejectOnFalse", true)
		}
		if value.May(terms.Number | terms.Text) {
			c.warn("its job's result is now always true or false, where NocoBase kept a number or text as it was")
		}
		return []nodes.Node{emit(n, conditionType, config, branches...)}
	}

	converted, result := []nodes.Node{emit(n, calculationType, object{{"expression", c.code(value)}})}, c.result(n, nil)
	if guards && !terms.Truthy(value).Same(terms.True) {
		c.warn("its value need not be true or false, so a node after it fails in its place")
		converted = append(converted, c.guard(n, terms.Truthy(result), "Stop unless it holds"))
	}
	if branches == nil {
		return converted
	}
	var conditions []any
	for _, b := range branches {
		conditions = append(conditions, object{{"branch", b.Name}, {"expression", c.code(terms.Infix(result, "==", terms.Literal(b.Name == "then")))}})
	}
	config := object{{"conditions", conditions}, {"continueOnNoMatch", true}}
	return append(converted, c.helper(n, "branch", "Branch only on true or false", multiConditionsType, config, branches...))
}

// guard is a helper that fails unless the test holds.
func (c *converter) guard(n *node, test terms.Term, title string) nodes.Node {
	return c.helper(n, "check", title, conditionType, object{{"expression", c.code(test)}, {"rejectOnFalse", true}})
}

func convertMultiConditions(c *converter, n *node) []nodes.Node {
	conditions, branches := []any{}, []nodes.Branch{}
	for i, condition := range c.entries(n.config, "conditions") {
		name, value := "case-"+strconv.Itoa(i+1), c.test(condition)
		if title := stem(condition.text("title")); title != "" {
			name += "-" + title
		}
		if !value.Is(terms.Bool) && value.Kinds != 0 { // Only true matches.
			value = terms.If(value.IsOfKind(terms.Text), terms.Fail("the condition gave text"), terms.Infix(value, "==", terms.True))
		}
		conditions = append(conditions, object{{"branch", name}, {"expression", c.code(value)}})
		branches = append(branches, c.branch(name, n.branch(i+1))...)
	}
	config, otherwise := object{{"conditions", conditions}}, c.branch("otherwise", n.branch(0))
	if n.config.is("continueOnNoMatch") {
		config.set("continueOnNoMatch", true)
		return []nodes.Node{emit(n, multiConditionsType, config, slices.Concat(branches, otherwise)...)}
	}
	choice := emit(n, multiConditionsType, config, branches...)
	if otherwise == nil {
		return []nodes.Node{choice}
	}

	// Without a match NocoBase's node fails, and yet its otherwise branch runs.
	attempt := c.helper(n, "try", "With no match, run the otherwise branch and then fail", "try", nil)
	failure := func(field string) terms.Term {
		return terms.Name(terms.Record, string(variables.Scopes)).Path(terms.String, attempt.Key, "error", field)
	}
	unmatched := terms.And(terms.Infix(failure("node"), "==", terms.Literal(n.key)), terms.Infix(failure("status"), "==", terms.Literal("failed")))
	fallback := c.helper(n, "otherwise", "No condition was true", conditionType, object{{"expression", c.code(unmatched)}},
		nodes.Branch{Name: "then", Nodes: otherwise[0].Nodes})
	attempt.Branches = []nodes.Branch{{Name: "body", Nodes: []nodes.Node{choice}}, {Name: "finally", Nodes: []nodes.Node{fallback}}}
	return []nodes.Node{attempt}
}
