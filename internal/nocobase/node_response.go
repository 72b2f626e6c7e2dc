package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

func convertResponse(c *converter, n *node) []nodes.Node {
	var config object
	if n.config.is("statusCode") {
		config.set("status", c.placeholder(terms.ToNumber(c.value(n.config.get("statusCode")))))
	}
	headers, body := c.pairs(c.entries(n.config, "headers")), n.config.or("body", object{})
	if len(headers) > 0 {
		config.set("headers", headers)
	}
	config.set("body", c.filled(body))
	return []nodes.Node{emit(n, "response", config)}
}

func convertResponseMessage(c *converter, n *node) []nodes.Node {
	if !c.sync { // There is no request left to answer.
		return c.calculation(n, terms.Nil)
	}
	if c.settings.text("type") == "custom-action" {
		c.warn("a start through the API has the message in this node's job, and not in its reply; an event trigger's reply has it")
	}
	c.gives(n, terms.String.With(terms.Null))
	return []nodes.Node{emit(n, "response-message", object{{"message", c.filled(n.config.or("message", ""))}})}
}
