package nocobase

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// placeholder matches one in a node's config.
var placeholder = regexp.MustCompile(`\{\{[\w\s$+.,:@/()?=*-]+\}\}`)

// parts splits text into literals and the values of its placeholders. It reports
// whether the text is one placeholder, whose value keeps its kind.
func (c *converter) parts(text string) (parts []terms.Term, whole bool) {
	matches, from := placeholder.FindAllStringIndex(text, -1), 0
	for _, at := range matches {
		name, fallback, hasFallback := strings.Cut(strings.TrimSpace(text[at[0]+2:at[1]-2]), ":")
		value := c.Read(name)
		if hasFallback {
			value = terms.If(value.Present(), value.As(value.Without(terms.Missing)), terms.Literal(fallback))
		}
		parts, from = append(parts, terms.Literal(text[from:at[0]]), value), at[1]
	}
	if len(matches) == 1 && matches[0][0] == 0 && from == len(text) {
		return parts[1:], true
	}
	return append(parts, terms.Literal(text[from:])), false
}

// inText is a value as it stands inside longer text, where a date is as it is stored.
func inText(value terms.Term) terms.Term {
	if value.May(terms.Date) {
		value = value.As(value.Without(terms.Date).With(terms.Text))
	}
	return terms.ToText(value)
}

// value translates a part of a config into an expression.
func (c *converter) value(config any) terms.Term {
	switch v := config.(type) {
	case absent:
		return terms.Undefined
	case string:
		parts, whole := c.parts(v)
		if whole {
			return parts[0]
		}
		return terms.Concat(terms.Each(parts, inText)...)
	case []any:
		items := make([]terms.Term, len(v))
		for i, item := range v {
			items[i] = c.value(item)
		}
		return terms.Array(items...)
	case object:
		members := make([]terms.Member, len(v))
		for i, m := range v {
			members[i] = terms.Member{Name: terms.ToString(c.value(m.name)), Value: c.value(m.value)}
		}
		return terms.MapOfPresent(members...)
	}
	return terms.Literal(config)
}

// template translates a part of a config into a template, and gives its shape.
func (c *converter) template(config any) (any, terms.Shape) {
	switch v := config.(type) {
	case absent:
		return nil, terms.Undefined.Shape
	case string:
		parts, whole := c.parts(v)
		if whole {
			return c.placeholder(parts[0]), parts[0].Shape
		}
		return c.text(parts), terms.String
	case []any:
		items, shape := make([]any, len(v)), terms.Shape{}
		for i, item := range v {
			var one terms.Shape
			items[i], one = c.template(item)
			shape = shape.Or(one.Stored())
		}
		if len(v) == 0 {
			shape = terms.Anything
		}
		return items, terms.ListOf(shape)
	case object:
		return c.objectTemplate(v), terms.Record
	}
	return config, terms.Literal(config).Shape
}

// filled is template without the shape.
func (c *converter) filled(config any) any {
	template, _ := c.template(config)
	return template
}

// textTemplate is a template that always gives text.
func (c *converter) textTemplate(text string) string {
	parts, _ := c.parts(text)
	return c.text(parts)
}

// objectTemplate leaves out the members whose value is missing. A template would
// make them null, so an object that can have one becomes an expression.
func (c *converter) objectTemplate(config object) any {
	shapes := make([]terms.Shape, len(config))
	for i, m := range config {
		if _, isText := m.value.(string); isText {
			shapes[i] = c.value(m.value).Shape
		}
	}
	if slices.ContainsFunc(shapes, func(s terms.Shape) bool { return s.May(terms.Missing) && !s.Is(terms.Missing) }) {
		return c.placeholder(c.value(config))
	}
	template := object{}
	for i, m := range config {
		if parts, whole := c.parts(m.name); !shapes[i].Is(terms.Missing) {
			if whole {
				parts[0] = terms.ToString(parts[0])
			}
			template = append(template, member{c.text(parts), c.filled(m.value)})
		}
	}
	return template
}

// placeholder is a template that gives the value.
func (c *converter) placeholder(value terms.Term) any {
	literal, isLiteral := value.Value()
	if text, isText := literal.(string); isText && isLiteral {
		return c.text([]terms.Term{terms.Literal(text)})
	}
	if isLiteral {
		return literal
	}
	return "<<" + c.code(value.Plain()) + ">>"
}

// text is a template that joins the parts.
func (c *converter) text(parts []terms.Term) string {
	var literals []string
	var values []terms.Term
	var pending strings.Builder
	for _, part := range parts {
		if text, isLiteral := terms.Const[string](inText(part)); isLiteral {
			pending.WriteString(text)
		} else {
			literals, values = append(literals, pending.String()), append(values, part)
			pending.Reset()
		}
	}
	if literals = append(literals, pending.String()); len(values) == 0 && staysText(literals[0]) {
		return literals[0]
	}
	// A placeholder that stands alone would keep its value's kind.
	alone := len(values) == 1 && literals[0]+literals[1] == ""
	var template strings.Builder
	for i, value := range values {
		if alone || value.May(terms.Container) {
			value = inText(value)
		}
		before := escape(literals[i])
		if rest, found := strings.CutSuffix(before, "<"); found { // It would run into the brackets.
			before = rest + `<<string("<")>>`
		}
		template.WriteString(before + "<<" + c.code(value.OrElse(terms.Literal(""))) + ">>")
	}
	return template.String() + escape(literals[len(values)])
}

var brackets = regexp.MustCompile(`<?\{\{+|<<+`)

// escape writes text so that no part of it is taken for a placeholder.
func escape(text string) string { return brackets.ReplaceAllString(text, `<<"$0">>`) }

// staysText reports whether Trellis finds no placeholder in the text.
func staysText(text string) bool {
	template, err := variables.CompileTemplate(text)
	if err != nil {
		return false
	}
	value, constant := template.Constant()
	return constant && value == text
}

// code gives a term's text, or refuses the node.
func (c *converter) code(value terms.Term) string {
	code, fits := value.Code()
	if !fits {
		c.refuse("an expression is too large once it is translated; split it over several nodes")
		return "null"
	}
	if c.written += len(code); c.written > nodes.MaxFileSize {
		c.refuseAt(nil, fmt.Sprintf("its expressions are larger than the limit of %d MiB once they are translated", nodes.MaxFileSize>>20))
	}
	return code
}
