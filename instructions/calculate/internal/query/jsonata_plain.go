package query

import (
	"context"
	"slices"
	"strings"
)

// Most JSONata queries are plain: names, and filters that compare a path with a
// constant or a variable. Those run here, hundreds of times faster than in the
// sandbox. A run gives up wherever the language has a special rule or an error
// to report, and the reference implementation takes over.

type plainPath []plainStep

type plainStep struct {
	name    string
	filters []plainTest
}

type plainTest func(r *plainRun, item any) bool

type plainRun struct {
	meter
	variables map[string]any
	gaveUp    bool
}

// fieldsOf gives a node of the reference parser's tree, if it has the type and no
// fields but those named.
func fieldsOf(node any, kind string, names ...string) map[string]any {
	fields := asType[map[string]any](node)
	for name := range fields {
		if name != "type" && name != "position" && !slices.Contains(names, name) {
			return nil
		}
	}
	if fields["type"] != kind {
		return nil
	}
	return fields
}

// compilePlainPath gives nil for a tree that is not plain, as does compilePlainTest.
func compilePlainPath(node any) (path plainPath) {
	for _, step := range asType[[]any](fieldsOf(node, "path", "steps")["steps"]) {
		fields := fieldsOf(step, "name", "value", "stages")
		if fields == nil {
			return nil
		}
		compiled := plainStep{name: asType[string](fields["value"])}
		for _, stage := range asType[[]any](fields["stages"]) {
			filter := compilePlainTest(fieldsOf(stage, "filter", "expr")["expr"])
			if filter == nil {
				return nil
			}
			compiled.filters = append(compiled.filters, filter)
		}
		path = append(path, compiled)
	}
	return path
}

func compilePlainTest(node any) plainTest {
	fields := fieldsOf(node, "binary", "value", "lhs", "rhs")
	switch operator := asType[string](fields["value"]); operator {
	case "and", "or":
		left, right := compilePlainTest(fields["lhs"]), compilePlainTest(fields["rhs"])
		if left == nil || right == nil {
			return nil
		}
		decisive := operator == "or"
		return func(r *plainRun, item any) bool {
			if left(r, item) == decisive {
				return decisive
			}
			return right(r, item)
		}
	case "=":
		return compilePlainComparison(fields["lhs"], "==", fields["rhs"])
	case "!=", "<", "<=", ">", ">=":
		return compilePlainComparison(fields["lhs"], operator, fields["rhs"])
	}
	return nil
}

func compilePlainComparison(left any, operator string, right any) plainTest {
	path, kind := compilePlainPath(left), asType[string](asType[map[string]any](right)["type"])
	fields := fieldsOf(right, kind, "value")
	if path == nil || fields == nil || !slices.Contains([]string{"number", "string", "value", "variable"}, kind) {
		return nil
	}
	written, orders := fields["value"], operator[0] == '<' || operator[0] == '>'
	return func(r *plainRun, item any) bool {
		b, known := written, true
		if kind == "variable" {
			b, known = r.variables[asType[string](written)]
		}
		a, found := path.read(r, item)
		r.gaveUp = r.gaveUp || !known || !isPlainOperand(b, orders) || found && !isPlainOperand(a, orders)
		if r.gaveUp || !found {
			return false
		}
		holds, applies := r.compare(a, operator, b)
		r.gaveUp = !applies
		return holds
	}
}

// isPlainOperand reports whether JavaScript compares a value as we do.
func isPlainOperand(value any, orders bool) bool {
	switch value := value.(type) {
	case nil, bool:
		return !orders
	case string:
		return !orders || !strings.ContainsFunc(value, func(r rune) bool { return r > 0xffff })
	}
	_, exact := exactFloat(value)
	return exact
}

// run gives the query's result, unless it has given up or the context has ended.
func (p plainPath) run(ctx context.Context, source any, variables map[string]any) (result any, done bool) {
	r := &plainRun{meter: meter{ctx: ctx}, variables: variables}
	result, _ = p.read(r, source)
	return result, !r.gaveUp && r.err == nil
}

func (p plainPath) read(r *plainRun, source any) (_ any, found bool) {
	if len(p) == 1 && p[0].filters == nil {
		return r.member(source, p[0].name)
	}
	items := []any{source}
	for i, step := range p {
		var next []any
		var last any
		count := 0
		for _, item := range items {
			if r.gaveUp || !r.spend(0) {
				return nil, false
			}
			if member, found := r.member(item, step.name); found {
				next, last, count = step.appendMatches(r, next, member), member, count+1
			} else if step.filters != nil {
				step.filters[0](r, nil) // It cannot hold, but a wrong operand is an error even so.
			}
		}
		// One list at the end of a path stays as it is, even if it is empty or has one item.
		if count == 1 && i == len(p)-1 && step.filters == nil {
			return last, true
		}
		items = next
	}
	switch len(items) {
	case 0:
		return nil, false
	case 1:
		return items[0], true
	}
	return items, true
}

func (s *plainStep) appendMatches(r *plainRun, matches []any, member any) []any {
	candidates, isList := member.([]any)
	if !isList {
		candidates = []any{member}
	}
	for _, candidate := range candidates {
		if !slices.ContainsFunc(s.filters, func(holds plainTest) bool { return !r.spend(0) || !holds(r, candidate) }) {
			matches = append(matches, candidate)
		}
	}
	return matches
}

func (r *plainRun) member(item any, name string) (_ any, found bool) {
	if _, isList := item.([]any); isList {
		r.gaveUp = true
	}
	member, found := asType[map[string]any](item)[name]
	return member, found
}
