package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// convertSubflow passes on the part of the context that the child reads as its input.
func convertSubflow(c *converter, n *node) []nodes.Node {
	if !n.config.is("workflow") {
		return failing(n, "no workflow is chosen")
	}
	config := object{{"workflow", workflowKey(object{{"key", n.config.text("workflow")}})}}
	context, isWritten := n.config.or("context", object{}).(object)
	if !isWritten {
		config.set("input", c.placeholder(c.value(n.config.get("context")).Path(terms.Anything, "data")))
	}
	for _, part := range context {
		switch {
		case part.name == "data" || part.name == "params" && !context.has("data"):
			config.set("input", c.filled(part.value))
		case context.is(part.name):
			c.warn("the called workflow gets only its input, and not the %.40s of its context", part.name)
		}
	}
	return []nodes.Node{emit(n, "subflow", config)}
}
