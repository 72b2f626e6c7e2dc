package nocobase

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// sqlInsertion finds SQL's quoted text, which may hold placeholders, and those outside it.
var sqlInsertion = regexp.MustCompile(`'(?:''|[^'])*'|"[^"]*"|` + placeholder.String())

func convertSQL(c *converter, n *node) []nodes.Node {
	statement := strings.TrimSpace(n.config.text("sql"))
	if statement == "" {
		return c.calculation(n, terms.Nil)
	}
	var params object
	for _, variable := range c.entries(n.config, "variables") {
		params.set(variable.text("name"), c.filled(variable.get("value")))
	}
	if n.config.is("unsafeInjection") {
		statement = c.bindInsertions(statement, &params)
	}
	config := object{c.source(cmp.Or(n.config.text("dataSource"), mainSource)), {"sql", statement}}
	if params != nil {
		config.set("params", params)
	}
	return []nodes.Node{emit(n, "sql", config)}
}

// bindInsertions turns what NocoBase pasted into parameters, where it stands for a value.
func (c *converter) bindInsertions(statement string, params *object) string {
	var bound strings.Builder
	from := 0
	for _, at := range sqlInsertion.FindAllStringIndex(statement, -1) {
		found, before := statement[at[0]:at[1]], strings.TrimSpace(statement[:at[0]])
		var value any
		switch {
		case !placeholder.MatchString(found):
			continue
		case found[0] == '\'':
			value = c.textTemplate(strings.ReplaceAll(found[1:len(found)-1], "''", "'"))
		case found[0] == '{' && before != "" && strings.ContainsAny(before[len(before)-1:], "=<>+-*/"):
			value = c.filled(found)
		default:
			c.refuse("a placeholder in its SQL may stand for a name or a part of the statement; pass it as a variable, written :name")
			return statement
		}
		name := "inserted" + strconv.Itoa(len(*params)+1)
		*params = append(*params, member{name, value})
		bound.WriteString(statement[from:at[0]] + ":" + name)
		from = at[1]
	}
	return bound.String() + statement[from:]
}

// readSQL finds the rows of NocoBase's [rows, meta].
func readSQL(c *converter, n *node, steps []string) terms.Term {
	switch {
	case !n.config.is("withMeta"):
		return c.result(n, steps)
	case len(steps) > 0 && steps[0] == "0":
		return c.result(n, steps[1:])
	}
	c.refuse("it reads the driver's report from the sql node %s, which has no translation", n.key)
	return terms.Undefined
}
