package nocobase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

const (
	mainSource      = "main"
	defaultPageSize = 20
)

// table gives the settings that name a collection's table.
func (c *converter) table(config object) object {
	source, table, qualified := strings.Cut(config.text("collection"), ":")
	if !qualified {
		source, table = mainSource, source
	}
	if len(config.list("appends"))+len(config.object("params").list("appends")) > 0 {
		c.refuse("it loads associations, which only NocoBase's collections describe; read them with further query nodes")
	}
	return object{c.source(source), {"table", table}}
}

func (c *converter) source(name string) member {
	c.warnAt(nil, "it needs the data source "+name+", and reads its tables as they are: with hidden fields, and under the names of the columns")
	return member{"source", name}
}

// selection is table with the node's filter, if that has any condition.
func (c *converter) selection(n *node) object {
	config := c.table(n.config)
	if filter := c.filter(n.config.object("params").object("filter")); filter != nil {
		config.set("filter", filter)
	}
	return config
}

func convertRowQuery(c *converter, n *node) []nodes.Node {
	config, params := c.selection(n), n.config.object("params")
	var order []any
	for _, by := range c.entries(params, "sort") {
		if direction := map[string]string{"desc": "-"}[strings.ToLower(by.text("direction"))]; by.is("field") {
			order = append(order, direction+by.text("field"))
		}
	}
	if order != nil {
		config.set("sort", order)
	}
	count := func(name string, otherwise int) terms.Term {
		return terms.ToNumber(c.value(params.get(name)).OrElse(terms.Literal(otherwise))).WithoutGaps()
	}
	size, before := count("pageSize", defaultPageSize), count("page", 1).Offset(-1)
	if n.config.is("multiple") {
		config = append(config, member{"multiple", true}, member{"limit", c.placeholder(size)})
	}
	if !before.Same(terms.Literal(0)) {
		config.set("offset", c.placeholder(terms.Arithmetic(before, "*", size)))
	}
	if n.config.is("failOnEmpty") {
		config.set("failOnEmpty", true)
	}
	return []nodes.Node{emit(n, "query", config)}
}

// readRows finds NocoBase's list in Trellis's {rows, truncated}.
func readRows(c *converter, n *node, steps []string) terms.Term {
	if !n.config.is("multiple") {
		return c.result(n, steps)
	}
	value := c.result(n, slices.Concat([]string{"rows"}, steps))
	if len(steps) == 0 && c.certain[n] {
		return value.As(terms.ListOf(terms.Record))
	}
	return value
}

func convertCreate(c *converter, n *node) []nodes.Node {
	c.warn("only the table's own defaults are applied; set what NocoBase filled in, such as createdAt, updatedAt or a generated id")
	c.gives(n, terms.Record)
	return []nodes.Node{emit(n, "create", append(c.table(n.config), c.rowValues(n)))}
}

func convertUpdate(c *converter, n *node) []nodes.Node {
	config := c.selection(n)
	if !config.has("filter") {
		return c.calculation(n, c.broken("an update needs a filter"))
	}
	if c.warn("updatedAt changes only if it is among the values"); n.config.object("params").get("individualHooks") == false {
		c.warn("a bulk update now starts table triggers too")
	}
	c.gives(n, terms.Whole)
	return []nodes.Node{emit(n, "update", append(config, c.rowValues(n)))}
}

func (c *converter) rowValues(n *node) member {
	return member{"values", c.filled(n.config.object("params").object("values"))}
}

func convertDestroy(c *converter, n *node) []nodes.Node {
	config := c.selection(n)
	if !config.has("filter") {
		return c.calculation(n, terms.Literal(0))
	}
	c.gives(n, terms.Whole)
	return []nodes.Node{emit(n, "destroy", config)}
}

func convertAggregate(c *converter, n *node) []nodes.Node {
	if n.config.is("associated") {
		c.refuse("it goes through an association, which only NocoBase's collections describe; filter by the foreign key instead")
		return nil
	}
	function, params := cmp.Or(n.config.text("aggregator"), "count"), n.config.object("params")
	config := append(c.selection(n), member{"function", function})
	if params.is("field") {
		config.set("column", params.text("field"))
	}
	if params.is("distinct") {
		config.set("distinct", true)
	}
	if function == "count" {
		c.gives(n, terms.Whole)
		return []nodes.Node{emit(n, "aggregate", config)}
	}
	exact := c.helper(n, "exact", "", "aggregate", config)
	value := jobResults.Path(terms.Fraction.With(terms.Null), exact.Key).OrElse(terms.Literal(0))
	places := terms.ToNumber(c.value(n.config.get("precision")).OrElse(terms.Literal(2))).WithoutGaps()
	return append([]nodes.Node{exact}, c.calculation(n, terms.Round("round", value, places))...)
}
