package terms

import "math"

// mirrored gives the operator for when the operands change places.
var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}

// Order is JavaScript's <, <=, > or >=: two texts compare as text, and anything
// else as numbers.
func Order(a Term, operator string, b Term) Term {
	switch {
	case a.Is(Text) && b.Is(Text):
		return Infix(a, operator, b).CloseWith(False)
	case a.May(textual) && b.May(textual), (a.May(textual) || b.May(textual)) && isStored(a) && isStored(b):
		unordered := map[string]int{"<=": 1, ">=": -1}[operator]
		order := Call(Whole.With(Null), "compare", a, b).OrElse(Literal(unordered))
		return And(a.WithoutGaps().Present(), b.WithoutGaps().Present(), Infix(order, operator, Literal(0))).CloseWith(False)
	}
	return asNumbers(a, operator, b)
}

// isStored reports whether a term only reads a JSON value.
func isStored(t Term) bool { return t.origin != nil && !t.May(Date) && len(t.gaps) == 0 }

// asNumbers converts both operands and compares them.
func asNumbers(a Term, operator string, b Term) Term {
	if a.literal && !b.literal {
		a, operator, b = b, mirrored[operator], a
	}
	limit, known := Const[float64](ToNumber(b))
	if !known || a.literal || !a.May(textual) || len(a.gaps) > 0 {
		return CompareNumbers(ToNumber(a).Floated(), operator, ToNumber(b).Floated())
	}
	// What is not a number is read as one for which the comparison is false.
	if !holds(0, operator, limit) {
		return Infix(Call(Fraction, "toNumber", a, Literal(0)), operator, number(limit))
	}
	fallback := math.Floor(limit) - 1
	if holds(fallback, operator, limit) {
		fallback = math.Floor(limit) + 1
	}
	if holds(fallback, operator, limit) { // The limit is too large to step past.
		return CompareNumbers(ToNumber(a), operator, number(limit))
	}
	return And(a.Present(), Infix(Call(Fraction, "toNumber", a.OrElse(Literal(0)), number(fallback)), operator, number(limit)))
}

// CompareNumbers orders or equates two numbers. NaN makes it false, and an
// infinity is beyond any finite number.
func CompareNumbers(a Term, operator string, b Term) Term {
	a, b = a.Settled(), b.Settled()
	beyond := func(operator string) func(Gap) Term {
		return func(gap Gap) Term {
			if gap.Is != Infinity || operator == "==" {
				return False
			}
			return Relate(gap.sign, operator[:1], Literal(0))
		}
	}
	compared := Infix(a.WithoutGaps(), operator, b.WithoutGaps())
	return compared.After(b).Close(beyond(mirrored[operator])).After(a).Close(beyond(operator))
}

// LooseEqual is JavaScript's ==.
func LooseEqual(a, b Term) Term {
	if a.literal && !b.literal {
		a, b = b, a
	}
	kinds := (a.Kinds | b.Kinds) &^ Nothing
	text, isText := Const[string](b)
	n, isNumber := Const[float64](b)
	switch {
	case kinds == Number && !a.May(Nothing) && !b.May(Nothing):
		return CompareNumbers(a.Floated(), "==", b.Floated())
	case a.Is(Nothing) || b.Is(Nothing) || kinds == Number || kinds == Text || kinds == Bool, a.origin != nil && a.Same(b):
		return Infix(a, "==", b).CloseWith(False)
	case isNumber && n != 0:
		return asNumbers(a, "==", b)
	case isText && text != "true" && text != "false" && len(ToNumber(b).gaps) > 0:
		return Infix(ToText(a), "==", b).CloseWith(False)
	case a.May(Date) && b.May(Date):
		return False // Two dates are two objects.
	}
	return Call(Boolean, "looseEqual", a.Floated().Settled(), b.Floated().Settled()).CloseWith(False)
}

// StrictEqual is JavaScript's ===.
func StrictEqual(a, b Term) Term {
	equal := Infix(a.Floated().Settled(), "==", b.Floated().Settled())
	switch shared := a.Kinds & b.Kinds; {
	case a.origin != nil && a.Same(b):
	case shared == 0 || shared == Date:
		return False
	case a.Is(Missing) || b.Is(Missing):
		equal = And(Not(a.Present()), Not(b.Present()))
	case shared&Container != 0: // Lists and objects are equal only to themselves.
		equal = And(equal, Not(Infix(Call(String, "type", a), "in", Array(Literal("array"), Literal("map")))))
	case shared&Null != 0:
		equal = And(a.Present(), b.Present(), equal)
	}
	return equal.CloseWith(False)
}

// Includes is the method of text and of lists. It fails on anything else.
func Includes(within, part Term) Term {
	inList := Infix(part, "in", within)
	if part.Is(Container) {
		inList = False // It would have to be the very same one.
	}
	inText := func(text Term) Term { return Infix(text, "contains", ToString(part)) }
	switch {
	case within.Is(List):
		return inList
	case within.Is(Text):
		return inText(within)
	case part.Is(Text): // contains takes a list as well
		return inText(within.NotNull())
	}
	return If(within.IsOfKind(List), inList, inText(within.NotNull()))
}

// NotNull fails the job where JavaScript would throw on reading from null.
func (t Term) NotNull() Term {
	what := "the value"
	if _, _, isPath := t.Origin(); isPath {
		what = t.code
	}
	return t.OrElse(Fail(what + " has no value"))
}
