package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
	"github.com/trellis-workflow/trellis/variables"
)

// The libraries compare numbers as floats. These do so exactly.
var (
	equalExactly = formula.Must(`input[0] == input[1]`)
	orderExactly = formula.Must(`input[0] < input[1] ? -1 : (input[0] > input[1] ? 1 : 0)`)
)

// These convert between kinds, as the functions of expressions do.
var (
	equalLoosely = formula.Must(`looseEqual(input[0], input[1])`)
	orderLoosely = formula.Must(`compare(input[0], input[1])`)
)

// order compares two numbers or two texts. Nothing else has an order.
func (m *meter) order(a, b any) (sign int, ordered bool) {
	if a, ok := a.(string); ok {
		b, ok := b.(string)
		return cmp.Compare(a, b), ok
	}
	if !isNumber(a) || !isNumber(b) {
		return 0, false
	}
	if x, ok := exactFloat(a); ok {
		if y, ok := exactFloat(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	result, err := orderExactly.With(a, b)
	m.fail(err)
	return asType[int](result), true
}

func (m *meter) equal(a, b any) bool {
	switch a.(type) {
	case nil, bool, string:
		return a == b
	case []any, map[string]any:
		result, err := equalExactly.With(a, b)
		m.fail(err)
		return result == true
	}
	sign, ordered := m.order(a, b)
	return ordered && sign == 0
}

// compare applies one of == != < <= > >=, and reports whether it applies to such values.
func (m *meter) compare(a any, operator string, b any) (holds, applies bool) {
	if operator == "==" || operator == "!=" {
		return m.equal(a, b) == (operator == "=="), true
	}
	sign, ordered := m.order(a, b)
	if !ordered {
		return false, false
	}
	if sign == 0 {
		return operator == "<=" || operator == ">=", true
	}
	return (sign < 0) == (operator[0] == '<'), true
}

func isNumber(value any) bool {
	switch value.(type) {
	case int, float64, variables.Number:
		return true
	}
	return false
}

func exactFloat(value any) (float64, bool) {
	if n, ok := value.(int); ok {
		return float64(n), !sandbox.IsWide(value)
	}
	f, ok := value.(float64)
	return f, ok
}

// children gives a list's items, or an object's members in the order of their names.
func children(value any) []any {
	object, ok := value.(map[string]any)
	if !ok {
		return asType[[]any](value)
	}
	members := make([]any, len(object))
	for i, name := range namesOf(object) {
		members[i] = object[name]
	}
	return members
}

func namesOf(object map[string]any) []string {
	names := slices.AppendSeq(make([]string, 0, len(object)), maps.Keys(object))
	slices.Sort(names)
	return names
}

// asType gives the zero value for anything that is not a T.
func asType[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
