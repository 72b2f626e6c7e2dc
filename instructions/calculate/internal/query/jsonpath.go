package query

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/registry"
	"github.com/theory/jsonpath/spec"
)

// pathQuery is a JSONPath query. The library parses it, and applies names,
// indexes and slices. The walk is our own, because the library's cannot be
// stopped, meets an object's members in no fixed order, and compares in floats.
type pathQuery struct {
	selects   selector
	variables []string
}

// pathRun is one run of a query.
type pathRun struct {
	meter
	root      any
	variables map[string]any
	patterns  map[string]pattern
}

// A selector hands what it finds in a value to visit, and gives false as soon as
// that does or the run fails.
type selector func(r *pathRun, value any, visit func(any) bool) bool

func compileJSONPath(text string) (Query, error) {
	q, functions := &pathQuery{}, registry.New()
	// The parser wants an evaluator too, but this one is never called.
	unused := func([]spec.PathValue) spec.PathValue { return nil }
	if err := errors.Join(
		functions.Register("var", spec.FuncValue, q.noteVariable, unused),
		functions.Register("compare", spec.FuncValue, wantTwoValues, unused),
		functions.Register("looseEqual", spec.FuncLogical, wantTwoValues, unused),
	); err != nil {
		return nil, err
	}
	path, err := jsonpath.NewParser(jsonpath.WithRegistry(functions)).Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not valid JSONPath: %s", strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	q.selects = compileQuery(path.Query())
	return q, nil
}

func (q *pathQuery) noteVariable(arguments []spec.FuncExprArg) error {
	if len(arguments) == 1 {
		if literal, ok := arguments[0].(*spec.LiteralArg); ok && asType[string](literal.Value()) != "" {
			q.variables = append(q.variables, asType[string](literal.Value()))
			return nil
		}
	}
	return errors.New("takes a variable's name in quotes")
}

func wantTwoValues(arguments []spec.FuncExprArg) error {
	if len(arguments) != 2 || !isValue(arguments[0]) || !isValue(arguments[1]) {
		return errors.New("takes two single values")
	}
	return nil
}

func isValue(argument spec.FuncExprArg) bool {
	_, isQuery := argument.(*spec.PathQuery)
	return !isQuery && argument.ConvertsTo(spec.FuncValue)
}

func (q *pathQuery) Run(ctx context.Context, source any, variables map[string]any) (any, error) {
	if err := requireVariables(q.variables, variables); err != nil {
		return nil, err
	}
	r, matches := &pathRun{meter: meter{ctx: ctx}, root: source, variables: variables, patterns: map[string]pattern{}}, []any{}
	q.selects(r, source, func(match any) bool {
		matches = append(matches, match)
		return r.spend(2 * itemBytes) // A growing list has room to spare.
	})
	return matches, r.err
}

func compileQuery(query *spec.PathQuery) selector {
	selects := selector(func(_ *pathRun, value any, visit func(any) bool) bool { return visit(value) })
	if hidden[bool](query, "root") {
		selects = func(r *pathRun, _ any, visit func(any) bool) bool { return visit(r.root) }
	}
	for _, segment := range query.Segments() {
		before, step := selects, compileSegment(segment)
		selects = func(r *pathRun, value any, visit func(any) bool) bool {
			return before(r, value, func(found any) bool { return step(r, found, visit) })
		}
	}
	return selects
}

func compileSegment(segment *spec.Segment) selector {
	var selectors []selector
	for _, s := range segment.Selectors() {
		selectors = append(selectors, compileSelector(s))
	}
	var step selector
	step = func(r *pathRun, value any, visit func(any) bool) bool {
		for _, selects := range selectors {
			if !r.spend(0) || !selects(r, value, visit) {
				return false
			}
		}
		return !segment.IsDescendant() || visitAll(children(value), func(child any) bool { return step(r, child, visit) })
	}
	return step
}

func compileSelector(s spec.Selector) selector {
	switch s := s.(type) {
	case spec.WildcardSelector:
		return func(_ *pathRun, value any, visit func(any) bool) bool { return visitAll(children(value), visit) }
	case *spec.FilterSelector:
		holds := compileTest(s.LogicalOr)
		return func(r *pathRun, value any, visit func(any) bool) bool {
			return visitAll(children(value), func(child any) bool { return r.spend(0) && (!holds(r, child) || visit(child)) })
		}
	}
	return func(_ *pathRun, value any, visit func(any) bool) bool { return visitAll(s.Select(value, nil), visit) }
}

func visitAll(values []any, visit func(any) bool) bool {
	for _, value := range values {
		if !visit(value) {
			return false
		}
	}
	return true
}

// hidden reads a field of a parsed node for which the library has no accessor.
// The tests reach every use, so a version that renames one cannot pass them.
func hidden[T any](node any, name string) T {
	field := reflect.ValueOf(node).Elem().FieldByName(name)
	return *reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*T)
}
