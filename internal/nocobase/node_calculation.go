package nocobase

import (
	"fmt"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

const (
	calculationType = "calculation"
	variableType    = "variable"
)

func convertCalculation(c *converter, n *node) []nodes.Node {
	return c.calculation(n, c.expression(textOf(n.config.or("engine", "math.js")), n.config.text("expression"), c))
}

// calculation stands for a node whose result is the value.
func (c *converter) calculation(n *node, value terms.Term) []nodes.Node {
	c.gives(n, value.Shape)
	return []nodes.Node{emit(n, calculationType, object{{"expression", c.code(value)}})}
}

func convertOutput(c *converter, n *node) []nodes.Node {
	value, shape := c.template(n.config.get("value"))
	c.gives(n, shape)
	return []nodes.Node{emit(n, "output", object{{"value", value}})}
}

func convertVariable(c *converter, n *node) []nodes.Node {
	value, shape := c.template(n.config.get("value"))
	c.gives(n, shape)
	if !n.config.is("target") {
		return []nodes.Node{emit(n, variableType, object{{"value", value}})}
	}
	target := c.byKey[n.config.text("target")]
	if target == nil {
		return failing(n, fmt.Sprintf("no node has the key %.128s", n.config.text("target")))
	}
	c.assigned[target] = true
	c.gives(target, shape)
	return []nodes.Node{emit(n, variableType, object{{"target", target.key}, {"value", value}})}
}

// convertDynamicCalculation translates the expression if it is known now.
func convertDynamicCalculation(c *converter, n *node) []nodes.Node {
	if record, known := c.constantRecord(n.config.get("expression")); known {
		engine, isFixed := terms.Const[string](c.value(record.or("engine", "math.js")))
		source, isFixedToo := terms.Const[string](c.value(record.or("expression", "")))
		if isFixed && isFixedToo {
			return c.calculation(n, c.expression(engine, source, ownScope{c, c.value(n.config.get("scope"))}))
		}
	}
	c.warn("its expression comes from data, and is now read as a Trellis expression; " +
		"plain arithmetic carries over, but check the functions and conversions in each stored one")
	source := c.value(n.config.get("expression")).Path(terms.String, "expression")
	for _, pair := range [][2]string{{"{{", "("}, {"}}", ")"}} {
		source = terms.Call(terms.String, "replace", source, terms.Literal(pair[0]), terms.Literal(pair[1]))
	}
	config := object{{"expression", c.placeholder(source)}}
	if n.config.is("scope") {
		config.set("scope", c.filled(n.config.get("scope")))
	}
	return []nodes.Node{emit(n, "dynamic-calculation", config)}
}

// constantRecord finds the object that is written in a setting, or in the variable
// that the setting reads.
func (c *converter) constantRecord(setting any) (object, bool) {
	text, _ := setting.(string)
	name, isJob := strings.CutPrefix(strings.Trim(text, "{ }"), "$jobsMapByNodeKey.")
	steps := strings.Split(name, ".")
	if variable := c.byKey[steps[0]]; isJob && c.certain[variable] && variable.kind == variableType && (c.earlier == nil || !c.earlier.assigned[variable]) {
		setting = variable.config.get("value")
		for _, step := range steps[1:] {
			record, _ := setting.(object)
			setting = record.get(step)
		}
	}
	record, known := setting.(object)
	return record, known
}

// ownScope has placeholders read from one value instead of the workflow's variables.
type ownScope struct {
	*converter
	value terms.Term
}

func (s ownScope) Read(path string) terms.Term {
	return follow(s.value, s.value.Shape, nil, strings.Split(path, "."))
}
