package nocobase

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

var queryEngines = map[string]string{"jmespath": "jmespath", "jsonata": "jsonata", "jsonpathplus": "jsonpath"}

var (
	quotedText = regexp.MustCompile(`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|` + "`[^`]*`")
	// queryInsertion finds quoted text, which may hold placeholders, and those outside it.
	queryInsertion = regexp.MustCompile(quotedText.String() + "|" + placeholder.String())
	// memberOrder finds what lists an object's members, unless their order is lost at once.
	memberOrder  = regexp.MustCompile(`(\w*\(\s*)?(\$?\b(?:keys|values|each|spread)\(|(?:^|\.)\*|\.\.[A-Za-z_\[])`)
	ignoresOrder = regexp.MustCompile(`^(sort|length|count|sum|avg|average|min|max|contains)\(`)
)

func convertQuery(c *converter, n *node) []nodes.Node {
	engine, query := queryEngines[textOf(n.config.or("engine", "jmespath"))], n.config.text("expression")
	if engine == "" { // The source is passed through.
		engine, query = "jmespath", "@"
	}
	if len(query) > terms.MaxSource {
		c.refuse("the query is longer than %d KiB", terms.MaxSource>>10)
		return nil
	}
	query, variables := c.queryVariables(engine, query)
	if engine == "jmespath" {
		query = standardJMESPath(query)
	}
	for _, use := range memberOrder.FindAllString(quotedText.ReplaceAllString(query, ""), -1) {
		if !ignoresOrder.MatchString(use) && (engine == "jsonpath" || !strings.Contains(use, "..")) { // In JSONata that is a range.
			c.warn("the query meets an object's members in the order of their names, and not as they were written")
		}
	}

	config := object{{"source", c.filled(n.config.or("source", ""))}, {"engine", engine}, {"expression", query}}
	if engine == "jsonpath" {
		if steps, isLength := lengthPath(query); isLength {
			source := c.value(n.config.or("source", ""))
			return c.calculation(n, follow(source, source.Shape, nil, steps))
		}
		if nonStandard.MatchString(quotedText.ReplaceAllString(query, "")) {
			c.warn("in standard JSONPath a negative index counts from the end, and length is a name like any other")
		}
		query = standardPath(query)
		config.set("expression", query)
		if manyMatches.MatchString(quotedText.ReplaceAllString(query, "")) {
			config.set("nullIfEmpty", true)
		} else {
			config.set("unwrap", true)
		}
	}
	if variables != nil {
		config.set("variables", variables)
	}
	if fields := c.queryFields(c.entries(n.config, "model")); fields != nil {
		config = append(config, member{"fields", fields}, member{"omitMissing", true})
	}
	// A query in a standard language, left as it was, is invalid for NocoBase too.
	c.failsIfInvalid[n.key] = engine != "jsonpath" && variables == nil
	return []nodes.Node{emit(n, "json-query", config)}
}

func (c *converter) queryFields(model []object) (fields []any) {
	var paths object
	for _, field := range model {
		paths.set(cmp.Or(field.text("alias"), strings.ReplaceAll(field.text("path"), ".", "_")), field.text("path"))
	}
	for _, field := range paths {
		fields = append(fields, object{{"path", c.segments(splitPath(textOf(field.value)))}, {"as", field.name}})
	}
	return fields
}

// queryVariables turns the placeholders in a query into variables, so that data
// cannot change the query. That is possible only where they stand for values.
func (c *converter) queryVariables(engine, query string) (_ string, variables object) {
	var rewritten strings.Builder
	from := 0
	for _, at := range queryInsertion.FindAllStringIndex(query, -1) {
		found, before := query[at[0]:at[1]], strings.TrimSpace(query[:at[0]])
		if !placeholder.MatchString(found) {
			continue
		}
		var value terms.Term
		switch quote, inside := found[0], found[1:len(found)-1]; {
		case quote == '\'' || quote == '"' && engine != "jmespath":
			value = inText(c.value(inside))
		case quote == '`' && engine == "jmespath":
			value = terms.Call(terms.Anything, "fromJSON", inText(c.value(inside)))
		case quote == '{' && engine != "jmespath" && before != "" && strings.ContainsAny(before[len(before)-1:], "=<>+-*/%(,["):
			value = terms.Call(terms.Anything, "fromJSON", inText(c.value(found)))
		default:
			c.refuse("a placeholder in its query stands for a name or a part of the query, and in Trellis data can only be a value")
			return query, nil
		}
		name := "v" + strconv.Itoa(len(variables)+1)
		variables = append(variables, member{name, c.placeholder(value)})
		if rewritten.WriteString(query[from:at[0]]); engine == "jsonpath" {
			rewritten.WriteString("var('" + name + "')")
		} else {
			rewritten.WriteString("$" + name)
		}
		from = at[1]
	}
	return rewritten.String() + query[from:], variables
}
