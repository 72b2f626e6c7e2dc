package nocobase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

const defaultRequestTimeout = 5000 // milliseconds

func convertRequest(c *converter, n *node) []nodes.Node {
	method, contentType := cmp.Or(n.config.text("method"), "POST"), cmp.Or(n.config.text("contentType"), "application/json")
	config := object{{"method", c.filled(method)}, {"url", c.address(n.config.text("url"))}}
	headers := slices.DeleteFunc(c.pairs(c.entries(n.config, "headers")), func(m member) bool { return strings.EqualFold(m.name, "Content-Type") })
	if query := c.pairs(c.entries(n.config, "params")); query != nil {
		config.set("query", query)
	}
	if !strings.EqualFold(method, "GET") && n.config.has("data") {
		bodyType, body := c.requestBody(contentType, n.config)
		if config = append(config, member{"bodyType", bodyType}, member{"body", body}); bodyType == "text" {
			headers.set("Content-Type", contentType)
		}
	}
	if len(headers) > 0 {
		config.set("headers", headers)
	}

	request := emit(n, "request", config)
	request.Timeout = milliseconds(cmp.Or(n.config.number("timeout"), defaultRequestTimeout))
	return c.ignoringFailure(n, request)
}

// address keeps a leading placeholder plain, so that one from env counts as the author's.
func (c *converter) address(url string) string {
	parts, _ := c.parts(strings.TrimSpace(url))
	if len(parts) == 1 {
		parts = slices.Insert(parts, 0, terms.Literal(""))
	}
	if parts[0].Same(terms.Literal("")) && !parts[1].Is(terms.Nothing) {
		parts[1] = parts[1].As(terms.String)
	}
	return c.text(parts)
}

// pairs turns a list of names and values into an object. The last of a name wins.
func (c *converter) pairs(list []object) (pairs object) {
	for _, pair := range list {
		name, value := strings.TrimSpace(pair.text("name")), pair.get("value")
		if text, isText := value.(string); isText {
			value = strings.TrimSpace(text)
		}
		if name != "" {
			pairs.set(c.textTemplate(name), c.filled(value))
		}
	}
	return pairs
}

func (c *converter) requestBody(contentType string, config object) (bodyType string, body any) {
	switch contentType {
	case "application/json":
		return "json", c.filled(config.get("data"))
	case "application/x-www-form-urlencoded":
		return "form", c.pairs(c.entries(config, "data"))
	case "multipart/form-data":
		var fields []object
		for _, field := range c.entries(config, "data") {
			if field.text("valueType") == "file" {
				c.refuse("it sends a file from NocoBase's storage")
			}
			fields = append(fields, object{{"name", field.get("name")}, {"value", field.get("text")}})
		}
		return "multipart", c.pairs(fields)
	}
	return "text", c.filled(config.get("data"))
}

// readReply finds in Trellis's {status, headers, body} what NocoBase called data.
func readReply(c *converter, n *node, steps []string) terms.Term {
	if n.config.is("ignoreFail") {
		c.warn("if the request %s fails, its result has no message or code, and only the reply if there was one", n.key)
	}
	switch {
	case n.config.is("onlyData"):
		return c.result(n, slices.Concat([]string{"body"}, steps))
	case len(steps) == 0:
		c.warn("the result of the request %s has no statusText", n.key)
		return recordOf([]string{"status", "headers", "data"}, func(name string) terms.Term { return readReply(c, n, []string{name}) })
	case steps[0] == "data":
		return c.result(n, slices.Concat([]string{"body"}, steps[1:]))
	case steps[0] == "statusText":
		c.warn("the result of the request %s has no statusText", n.key)
	}
	return c.result(n, steps)
}
