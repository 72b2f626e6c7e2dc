package nocobase

import (
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/variables"
)

// filter gives a filter without its empty groups, or nil if nothing is left.
// Trellis has NocoBase's operators, and reports any that it lacks.
func (c *converter) filter(filter object) (kept object) {
	for _, m := range filter {
		if m.name != "$and" && m.name != "$or" {
			var tests object
			for _, test := range c.tests(m) {
				tests = append(tests, member{test.name, c.filled(test.value)})
			}
			if tests != nil {
				kept = append(kept, member{m.name, tests})
			}
			continue
		}
		var parts []any
		for _, inner := range (object{m}).objects(m.name) {
			if part := c.filter(inner); part != nil {
				parts = append(parts, part)
			}
		}
		switch {
		case len(parts) == 1 && len(filter) == 1:
			return parts[0].(object)
		case parts != nil:
			kept = append(kept, member{m.name, parts})
		}
	}
	return kept
}

// tests gives the operators and operands that a filter has for a field.
func (c *converter) tests(field member) object {
	tests, hasOperators := field.value.(object)
	if !hasOperators {
		tests = object{{"$eq", field.value}}
	}
	for _, test := range tests {
		if _, isObject := test.value.(object); strings.Contains(field.name, ".") || !strings.HasPrefix(test.name, "$") {
			c.refuse("its filter goes through the association %.80s, which only NocoBase's collections describe", field.name)
		} else if isObject {
			c.refuse("the filter %.40s of %.80s has no translation with an object", test.name, field.name)
		}
	}
	return tests
}

// matches tests the input as a database would test a row against the filter.
func (c *converter) matches(filter object) terms.Term {
	var all []terms.Term
	for _, m := range filter {
		if m.name != "$and" && m.name != "$or" {
			for _, test := range c.tests(m) {
				all = append(all, c.holds(path(variables.Input, terms.Anything, m.name).As(terms.Anything), test.name, test.value))
			}
			continue
		}
		var parts []terms.Term
		for _, inner := range (object{m}).objects(m.name) {
			if part := c.matches(inner); !part.Same(terms.True) { // An empty group is left out.
				parts = append(parts, part)
			}
		}
		if m.name == "$or" && parts != nil {
			parts = []terms.Term{terms.Or(parts...)}
		}
		all = append(all, parts...)
	}
	return terms.And(all...)
}

var (
	negatedOperators = map[string]string{"$ne": "$eq", "$notIn": "$in", "$notEmpty": "$empty", "$isFalsy": "$isTruly"}
	orderOperators   = map[string]string{"$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}
	textOperators    = map[string]string{"$includes": "contains", "$startsWith": "startsWith", "$endWith": "endsWith"}
)

func (c *converter) holds(field terms.Term, operator string, operand any) terms.Term {
	list, isList := operand.([]any)
	switch {
	case negatedOperators[operator] != "":
		return terms.Not(c.holds(field, negatedOperators[operator], operand))
	case isList && (operator == "$eq" || operator == "$in" || textOperators[operator] != ""):
		var tests []terms.Term
		for _, item := range list {
			tests = append(tests, c.holds(field, operator, item))
		}
		return terms.Or(tests...)
	case operator == "$eq" || operator == "$in":
		return terms.LooseEqual(field, c.value(operand))
	case orderOperators[operator] != "":
		return terms.And(terms.Not(field.IsNull()), terms.Order(field.As(field.Without(terms.Null)), orderOperators[operator], c.value(operand)))
	case textOperators[operator] != "":
		lower := func(t terms.Term) terms.Term { return terms.Call(terms.String, "lower", terms.ToText(t)) }
		return terms.Infix(lower(field), textOperators[operator], lower(c.value(operand)))
	case operator == "$empty":
		return terms.Infix(field, "in", terms.Array(terms.Nil, terms.Literal(""), terms.Array()))
	case operator == "$isTruly" && operand == false:
		return terms.Not(terms.Truthy(field))
	case operator == "$isTruly":
		return terms.Truthy(field)
	}
	c.refuse("the operator %.40s has no translation in a trigger's condition; test it in a condition node", operator)
	return terms.True
}
