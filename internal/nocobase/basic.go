package nocobase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var calculatorSigns = map[string]string{
	"equal": "==", "notEqual": "!=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=",
	"==": "==", "!=": "!=", ">": ">", ">=": ">=", "<": "<", "<=": "<=",
}

// basic translates a calculation of the basic engine. An unfinished one is true.
func (c *converter) basic(calculation object) terms.Term {
	if calculation.is("group") {
		group := calculation.object("group")
		var tests []terms.Term
		for _, inner := range group.objects("calculations") {
			tests = append(tests, c.basic(inner))
		}
		if group.text("type") == "and" {
			return terms.And(tests...)
		}
		return terms.Or(tests...)
	}
	if !calculation.is("calculator") || !calculation.is("operands") {
		return terms.True
	}
	operands := slices.Concat(calculation.list("operands"), []any{absent{}, absent{}})
	return c.calculator(calculation.text("calculator"), c.value(operands[0]), c.value(operands[1]))
}

func (c *converter) calculator(name string, a, b terms.Term) terms.Term {
	switch name {
	case "includes":
		return terms.Includes(a, b)
	case "startsWith", "endsWith":
		return terms.Infix(terms.ToText(a.NotNull()), name, terms.ToText(b.NotNull()))
	case "notIncludes", "notStartsWith", "notEndsWith":
		return terms.Not(c.calculator(strings.ToLower(name[3:4])+name[4:], a, b))
	}
	switch sign := calculatorSigns[name]; {
	case sign == "":
		return c.broken(fmt.Sprintf("there is no calculator %.40q", name))
	case sign == "!=":
		return terms.Not(c.calculator("==", a, b))
	case a.May(terms.Date) || b.May(terms.Date):
		return terms.Infix(instant(a), sign, instant(b)).CloseWith(terms.False)
	case sign == "==":
		return terms.LooseEqual(a, b)
	default:
		return terms.Order(a, sign, b)
	}
}

// instant reads an operand that is compared with a date.
func instant(t terms.Term) terms.Term {
	if t.Is(terms.Date) {
		return terms.Call(terms.Instant, "date", t)
	}
	return terms.ToDate(t, terms.FromMillis, terms.NaN)
}
