package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/functions"

	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/variables"
)

// Calls that only the rewritten tree makes. No query can spell their names.
const (
	passed    = " passed"
	made      = " made"
	toFlatten = " flatten"
	membersOf = " members"
)

// jmesRun answers the calls of one run of a query.
type jmesRun struct{ meter }

// CallFunction implements interpreter.FunctionCaller.
func (r *jmesRun) CallFunction(name string, arguments []any) (any, error) {
	var result any
	if r.spend(0) {
		result = r.call(name, arguments)
	}
	return result, r.err
}

func (r *jmesRun) call(name string, arguments []any) any {
	switch name {
	case passed:
		return arguments[0]
	case made:
		r.spend(sizeOf(arguments[0]))
		return arguments[0]
	case toFlatten:
		for _, item := range asType[[]any](arguments[0]) {
			r.spend(itemBytes * len(asType[[]any](item)))
		}
		return arguments[0]
	case membersOf:
		if _, isObject := arguments[0].(map[string]any); isObject {
			return children(arguments[0])
		}
		return nil
	case "==", "!=", "<", "<=", ">", ">=":
		if holds, applies := r.compare(arguments[0], name, arguments[1]); applies {
			return holds
		}
		return nil
	}
	if operator, ok := arithmetic[name]; ok {
		if !isNumber(arguments[0]) || !isNumber(arguments[1]) {
			return nil
		}
		return r.compute(name, operator, arguments)
	}
	function := jmesFunctions[name]
	if r.fail(checkArguments(function, arguments)); r.err != nil {
		return nil
	}
	result := r.apply(function, arguments)
	r.spend(sizeOf(result))
	return result
}

// Arithmetic is that of expressions, which is exact.
var (
	arithmetic = map[string]formula.Formula{
		"+": formula.Must(`input[0] + input[1]`), "-": formula.Must(`input[0] - input[1]`),
		"*": formula.Must(`input[0] * input[1]`), "/": formula.Must(`input[0] / input[1]`),
		"%": formula.Must(`input[0] % input[1]`), "//": formula.Must(`floor(input[0] / input[1])`),
	}
	exactFunctions = map[string]formula.Formula{
		"abs": formula.Must(`abs(input[0])`), "ceil": formula.Must(`ceil(input[0])`), "floor": formula.Must(`floor(input[0])`),
		"sum": formula.Must(`sum(input[0])`), "avg": formula.Must(`mean(input[0])`),
		"to_string": formula.Must(`type(input[0]) == "string" ? input[0] : toJSON(input[0])`),
		"compare":   orderLoosely,
	}
	toNumber = formula.Must(`number(input)`)
)

func (r *jmesRun) compute(name string, f formula.Formula, arguments []any) any {
	result, err := f.Of(arguments)
	if err != nil {
		r.fail(fmt.Errorf("%s: %w", name, formula.Cause(err)))
	}
	return result
}

// apply calls a function. The library's own serves unless it would round a
// number, change its argument or walk an object in no fixed order.
func (r *jmesRun) apply(function *functions.FunctionEntry, arguments []any) any {
	first := arguments[0]
	if f, ok := exactFunctions[function.Name]; ok {
		return r.compute(function.Name, f, arguments)
	}
	switch function.Name {
	case "sort", "sort_by", "min", "min_by", "max", "max_by":
		return r.rank(function.Name, arguments)
	case "keys", "values", "items":
		return listMembers(function.Name, asType[map[string]any](first))
	case "to_number":
		if _, isText := first.(string); !isText && !isNumber(first) {
			return nil
		}
		number, _ := toNumber.Of(first) // Text that is no number gives null.
		return number
	case "type":
		if isNumber(first) {
			return "number"
		}
	case "contains":
		if list, ok := first.([]any); ok {
			return slices.ContainsFunc(list, func(item any) bool { return !r.spend(0) || r.equal(item, arguments[1]) })
		}
	case "join":
		for _, item := range asType[[]any](arguments[1]) {
			if !r.spend(sizeOf(item) + sizeOf(first)) {
				return nil
			}
		}
	case "group_by":
		r.spend(sizeOf(first))
	}
	result, err := function.Handler(arguments)
	if err != nil && r.err == nil {
		r.fail(fmt.Errorf("%s: %w", function.Name, err))
	}
	if length, ok := result.(float64); ok {
		return formula.Number(length)
	}
	return result
}

// rank sorts a list, or finds its least or greatest item.
func (r *jmesRun) rank(name string, arguments []any) any {
	type ranked struct{ key, item any }
	list := asType[[]any](arguments[0])
	entries := make([]ranked, len(list))
	for i, item := range list {
		entries[i] = ranked{item, item}
		if len(arguments) > 1 {
			key, err := asType[functions.ExpRef](arguments[1])(item)
			r.fail(err)
			entries[i].key = key
		}
		if _, ordered := r.order(entries[i].key, entries[0].key); !ordered {
			r.fail(fmt.Errorf("%s: want all numbers or all text, got %s", name, variables.Kind(entries[i].key)))
		}
		// Paying for a key's text bounds the time that comparing it takes.
		if !r.spend(sizeOf(entries[i].key)) {
			return nil
		}
	}
	byKey := func(a, b ranked) (sign int) {
		if r.spend(0) {
			sign, _ = r.order(a.key, b.key)
		}
		return sign
	}
	switch {
	case strings.HasPrefix(name, "sort"):
		slices.SortStableFunc(entries, byKey)
		sorted := make([]any, len(entries))
		for i, entry := range entries {
			sorted[i] = entry.item
		}
		return sorted
	case len(entries) == 0:
		return nil
	case strings.HasPrefix(name, "min"):
		return slices.MinFunc(entries, byKey).item
	}
	return slices.MaxFunc(entries, byKey).item
}

func listMembers(function string, object map[string]any) []any {
	list := make([]any, len(object))
	for i, name := range namesOf(object) {
		switch function {
		case "keys":
			list[i] = name
		case "values":
			list[i] = object[name]
		default:
			list[i] = []any{name, object[name]}
		}
	}
	return list
}

// sizeOf is about the memory that a value takes, without what its parts do.
func sizeOf(value any) int {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		return itemBytes * (2 + len(value))
	case map[string]any:
		return memberBytes * (4 + len(value))
	}
	return 0
}
