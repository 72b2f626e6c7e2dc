package nocobase

import (
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// eachItem is the segment that reads the rest of a path from each item of a list.
const eachItem = "___arr$___"

func convertMapping(c *converter, n *node) []nodes.Node {
	source := c.value(n.config.get("dataSource"))
	var paths object
	var columns []terms.Member
	for _, variable := range c.entries(n.config, "variables") {
		var segments []string
		for _, segment := range variable.list("paths") {
			if segment := textOf(segment); segment != eachItem || !n.config.is("parseArray") {
				segments = append(segments, segment)
			}
		}
		if len(segments) > maxSteps || len(variable.list("children")) > 0 {
			c.refuse("the variable %.40s has a path that is too long, or variables inside it", variable.text("key"))
			return nil
		}
		if paths.set(variable.text("key"), segments); slices.Contains(segments, eachItem) {
			columns = append(columns, terms.Member{Name: terms.Literal(variable.text("key")), Value: column(source, segments)})
		}
	}

	// Trellis's * keeps the empty values that NocoBase drops, so columns are made
	// beforehand and set beside the source.
	config := object{{"source", c.filled(n.config.get("dataSource"))}}
	if columns != nil {
		beside := terms.Map(terms.Member{Name: terms.Literal("data"), Value: source}, terms.Member{Name: terms.Literal("columns"), Value: terms.Map(columns...)})
		config.set("source", c.placeholder(terms.If(terms.Or(source.IsOfKind(terms.Object), source.IsOfKind(terms.List)), beside, source)))
	}
	variables := []any{}
	for _, variable := range paths {
		segments, _ := variable.value.([]string)
		switch {
		case slices.Contains(segments, eachItem):
			segments = []string{"columns", variable.name}
		case columns != nil:
			segments = slices.Insert(segments, 0, "data")
		}
		variables = append(variables, object{{"name", variable.name}, {"path", c.segments(segments)}})
	}
	c.gives(n, terms.Record)
	return []nodes.Node{emit(n, "json-variable-mapping", append(config, member{"variables", variables}, member{"omitMissing", true}))}
}

// column reads a path that goes through lists, and keeps the values that are truthy.
func column(from terms.Term, segments []string) terms.Term {
	at := slices.Index(segments, eachItem)
	if at < 0 {
		return from.Path(terms.Anything, segments...)
	}
	list, item, anyList := from.Path(terms.Anything, segments[:at]...), terms.Name(terms.Anything, "#"), terms.ListOf(terms.Anything)
	kept := terms.Call(anyList, "filter", terms.Call(anyList, "map", list, column(item, segments[at+1:])), terms.Truthy(item))
	if at == len(segments)-1 {
		kept = terms.Array()
	}
	return terms.If(list.IsOfKind(terms.List), kept, terms.If(terms.Truthy(list), terms.Array(), list))
}

// segments writes a path with dots, or as a list if a name needs that.
func (c *converter) segments(names []string) any {
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !allowedKey(name) }) {
		return strings.Join(names, ".")
	}
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = c.placeholder(terms.Literal(name))
	}
	return list
}
