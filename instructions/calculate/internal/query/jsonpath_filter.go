package query

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/theory/jsonpath/spec"
)

// A test is a filter's condition.
type test func(r *pathRun, current any) bool

// An operand gives a value, or false for what RFC 9535 calls Nothing.
type operand func(r *pathRun, current any) (any, bool)

func compileTest(expression any) test {
	switch e := expression.(type) {
	case spec.LogicalOr:
		return joinTests(e, true)
	case spec.LogicalAnd:
		return joinTests(e, false)
	case *spec.ParenExpr:
		return compileTest(e.LogicalOr)
	case *spec.NotParenExpr:
		return not(compileTest(e.LogicalOr))
	case *spec.ExistExpr:
		return not(findsNothing(e.PathQuery))
	case *spec.NonExistExpr:
		return findsNothing(e.PathQuery)
	case spec.NotFuncExpr:
		return not(compileTest(e.FuncExpr))
	case *spec.CompExpr:
		return compileComparison(e)
	}
	// What is left is a call, or its value would have been compared.
	call := compileOperand(expression)
	return func(r *pathRun, current any) bool {
		value, _ := call(r, current)
		return value == true
	}
}

// joinTests gives decisive as soon as one of the parts does.
func joinTests[T any](parts []T, decisive bool) test {
	tests := make([]test, len(parts))
	for i, part := range parts {
		tests[i] = compileTest(part)
	}
	return func(r *pathRun, current any) bool {
		return slices.ContainsFunc(tests, func(holds test) bool { return holds(r, current) == decisive }) == decisive
	}
}

func not(holds test) test { return func(r *pathRun, current any) bool { return !holds(r, current) } }

func findsNothing(query *spec.PathQuery) test {
	selects := compileQuery(query)
	return func(r *pathRun, current any) bool { return selects(r, current, func(any) bool { return false }) }
}

func compileComparison(comparison *spec.CompExpr) test {
	left := compileOperand(hidden[spec.CompVal](comparison, "left"))
	right := compileOperand(hidden[spec.CompVal](comparison, "right"))
	operator := hidden[spec.CompOp](comparison, "op").String()
	orEqual := operator == "==" || operator == "<=" || operator == ">="
	return func(r *pathRun, current any) bool {
		a, hasA := left(r, current)
		b, hasB := right(r, current)
		if !hasA || !hasB {
			return hasA == hasB && orEqual || hasA != hasB && operator == "!="
		}
		holds, applies := r.compare(a, operator, b)
		return holds || !applies && orEqual && r.equal(a, b)
	}
}

func compileOperand(expression any) operand {
	switch e := expression.(type) {
	case *spec.LiteralArg:
		value := e.Value()
		if integer, ok := value.(int64); ok {
			value = int(integer)
		}
		return func(*pathRun, any) (any, bool) { return value, true }
	case *spec.SingularQueryExpr:
		return compileSingular(hidden[bool](e, "relative"), hidden[[]spec.Selector](e, "selectors"))
	}
	call := expression.(*spec.FuncExpr)
	arguments := hidden[[]spec.FuncExprArg](call, "args")
	switch name := hidden[*spec.FuncExtension](call, "fn").Name(); name {
	case "var":
		variable := asType[string](arguments[0].(*spec.LiteralArg).Value())
		return func(r *pathRun, _ any) (any, bool) { return r.variables[variable], true }
	case "length":
		return compileLength(compileOperand(arguments[0]))
	case "compare", "looseEqual":
		return compileLoose(name == "compare", compileOperand(arguments[0]), compileOperand(arguments[1]))
	case "count", "value":
		return compileNodes(name == "count", arguments[0])
	default:
		return compileMatch(name == "match", compileOperand(arguments[0]), compileOperand(arguments[1]))
	}
}

// compileLoose gives the order of two values of any kinds, or else whether they
// are equal. What is missing has no order, and equals null.
func compileLoose(orders bool, left, right operand) operand {
	return func(r *pathRun, current any) (any, bool) {
		a, hasA := left(r, current)
		b, hasB := right(r, current)
		if orders && (!hasA || !hasB) {
			return nil, false
		}
		relation := equalLoosely
		if orders {
			relation = orderLoosely
		}
		result, err := relation.With(a, b)
		r.fail(err)
		return result, result != nil
	}
}

func compileSingular(relative bool, selectors []spec.Selector) operand {
	return func(r *pathRun, value any) (any, bool) {
		if !relative {
			value = r.root
		}
		for _, s := range selectors {
			found := s.Select(value, nil)
			if len(found) == 0 {
				return nil, false
			}
			value = found[0]
		}
		return value, true
	}
}

func compileLength(of operand) operand {
	return func(r *pathRun, current any) (any, bool) {
		switch value, _ := of(r, current); value := value.(type) {
		case string:
			return utf8.RuneCountInString(value), true
		case []any:
			return len(value), true
		case map[string]any:
			return len(value), true
		}
		return nil, false
	}
}

// compileNodes gives the number of a query's matches, or else its only one.
func compileNodes(counts bool, argument spec.FuncExprArg) operand {
	query, ok := argument.(*spec.PathQuery)
	if !ok {
		var segments []*spec.Segment
		for _, s := range hidden[[]spec.Selector](argument, "selectors") {
			segments = append(segments, spec.Child(s))
		}
		query = spec.Query(!hidden[bool](argument, "relative"), segments...)
	}
	selects := compileQuery(query)
	return func(r *pathRun, current any) (last any, _ bool) {
		count := 0
		selects(r, current, func(match any) bool {
			count, last = count+1, match
			return true
		})
		if counts {
			return count, true
		}
		return last, count == 1
	}
}

func compileMatch(whole bool, text, source operand) operand {
	return func(r *pathRun, current any) (any, bool) {
		subject, _ := text(r, current)
		written, _ := source(r, current)
		if subject, ok := subject.(string); ok {
			if written, ok := written.(string); ok {
				return r.matches(subject, written, whole), true
			}
		}
		return false, true
	}
}

// Matching cannot be interrupted, and may take the pattern's size times the text's.
const (
	maxPattern  = 2000
	maxMatching = 200 << 20
)

// pattern is a regular expression; compiled is nil if it is not valid.
type pattern struct {
	compiled *regexp.Regexp
	size     int
}

func (r *pathRun) matches(text, source string, whole bool) bool {
	if len(source) > maxPattern {
		r.fail(fmt.Errorf("a pattern is longer than %d bytes", maxPattern))
		return false
	}
	p, ok := r.patterns[source]
	if !ok {
		p = compilePattern(source)
		r.patterns[source] = p
		r.spend(memberBytes * (p.size + len(source)))
	}
	if p.size*len(text) > maxMatching {
		r.fail(fmt.Errorf("a text of %d bytes is too long for its pattern", len(text)))
	}
	if r.err != nil || p.compiled == nil {
		return false
	}
	match := p.compiled.FindStringIndex(text)
	return match != nil && (!whole || match[1]-match[0] == len(text))
}

func compilePattern(source string) pattern {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return pattern{}
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return pattern{}
	}
	// With the longest match preferred, one that spans the text is found if there is any.
	compiled := regexp.MustCompile(source)
	compiled.Longest()
	return pattern{compiled, len(program.Inst)}
}
