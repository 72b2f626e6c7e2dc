package nocobase

import (
	"strings"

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
	if input := context.or("data", context.get("params")); input != (absent{}) {
		config.set("input", c.filled(input))
	}
	var lost []string
	for _, part := range context {
		if part.name != "data" && part.name != "params" && part.value != nil {
			lost = append(lost, part.name)
		}
	}
	if lost != nil {
		c.warn("the called workflow gets only its input, and not the %.100s of its context", strings.Join(lost, ", "))
	}
	return []nodes.Node{emit(n, "subflow", config)}
}
