package mathjs

import (
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// number converts as math.js's operators do: text and booleans are read, and
// anything else fails, null included.
func number(t term) term {
	switch _, isLiteral := t.Value(); {
	case t.Kinds == 0, t.Is(terms.Number|terms.Null) && t.May(terms.Number): // Trellis's operators fail on null too.
		return t.As(t.Only(terms.Number))
	case isLiteral && !t.Is(terms.Null):
		if read := terms.ToNumber(t); !read.HasGaps() {
			return read
		}
	case t.May(terms.Date):
		return terms.Fail("math.js cannot calculate with a date")
	}
	shape := terms.Fraction
	if !t.May(terms.Text | terms.Container) {
		shape.Places = t.Places
	}
	return terms.Call(shape, "toNumber", t)
}

// numeric is number for an operand that math.js also takes as a list.
func numeric(t term) term {
	if t.May(terms.List) {
		return terms.Numeric(t)
	}
	return number(t)
}

// truth is what and, or and not make of an operand.
func truth(t term) term {
	if t.Is(terms.Bool) {
		return t
	}
	return terms.Truthy(numeric(t))
}

// truthOrNull is truth for the places that take null as false.
func truthOrNull(t term) term { return truth(t.OrElse(terms.False)) }

var bitwise = map[string]string{"&": "bitand", "|": "bitor", "^|": "bitxor", "~": "bitnot", "<<": "bitshl", ">>": "bitshr"}

func (t *translator) operate(sign string, operands []term) term {
	if sign != "?" && slices.ContainsFunc(operands, isListed) {
		operands = mayBeLists(operands)
	}
	switch a, b := operands[0], operands[len(operands)-1]; sign {
	case "?":
		return terms.If(terms.Truthy(a), operands[1], b)
	case "??":
		return a.OrElse(b)
	case "or":
		return terms.Or(truth(a), truth(b))
	case "and":
		return terms.And(truth(a), truth(b))
	case "xor":
		return terms.Infix(truth(a), "!=", truth(b))
	case "not":
		return terms.Not(truthOrNull(a))
	case ":":
		if len(operands) == 3 {
			return t.span(a, b, operands[1])
		}
		return t.span(a, b, terms.Literal(1))
	case "*":
		return t.multiply(a, b)
	case "^":
		return t.power(number(a), number(b))
	case "+", "-", "/", "%", "mod", "!", percentForm:
		return t.elementwise(operands, func(numbers []term) term { return arithmetic(sign, numbers) })
	case ".*", "./", ".^":
		return t.elementwise(mayBeLists(operands), func(numbers []term) term { return arithmetic(sign[1:], numbers) })
	}
	if name, ok := bitwise[sign]; ok {
		return terms.Bitwise(name, terms.Each(operands, number)...)
	}
	return t.refuse("math.js's operator %s has no translation", sign)
}

func arithmetic(sign string, numbers []term) term {
	a, b, zero := numbers[0], numbers[len(numbers)-1], terms.Literal(0)
	switch {
	case sign == percentForm:
		return terms.Arithmetic(a, "/", terms.Literal(100))
	case sign == "!":
		product := terms.Arithmetic(terms.Name(terms.Whole, "#acc"), "*", terms.Name(terms.Whole, "#"))
		factorial := terms.Call(terms.Whole, "reduce", terms.Span(terms.Literal(1), a), product, terms.Literal(1))
		return terms.If(terms.Relate(a, "<", zero), terms.Fail("a negative number has no factorial"), factorial)
	case len(numbers) == 1 && sign == "-":
		return terms.Negate(a)
	case len(numbers) == 1:
		return a
	case sign == "%" || sign == "mod":
		return terms.If(terms.Relate(b, "==", zero), a, terms.Call(a.Or(b.Shape), "mod", a.Settled(), b))
	case sign == "^":
		sign = "**"
	}
	return terms.Arithmetic(a, sign, b)
}

// power is ^, which for a negative base and a fraction is a complex number.
func (t *translator) power(base, exponent term) term {
	result := terms.Arithmetic(base, "**", exponent)
	return t.real(result, terms.IsComplexPower(base, exponent))
}

// real fails where math.js would give a complex number, and warns if that is certain.
func (t *translator) real(value, isComplex term) term {
	if isComplex.Same(terms.True) {
		t.variables.NoteDifference("it fails where math.js gave a complex number")
	}
	return terms.If(isComplex, terms.Fail("the result is a complex number"), value)
}

func (t *translator) chain(signs []string, operands []term) term {
	tests := make([]term, len(signs))
	for i, sign := range signs {
		tests[i] = t.compare(operands[i], sign, operands[i+1])
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return terms.And(terms.Each(tests, terms.Truthy)...)
}

// compare takes its operands as numbers, even two texts. Only == and != allow null.
func (t *translator) compare(a term, sign string, b term) term {
	relation := func(numbers []term) term {
		if sign == "!=" {
			return terms.Not(terms.CompareNumbers(numbers[0], "==", numbers[1]))
		}
		return terms.CompareNumbers(numbers[0], sign, numbers[1])
	}
	switch kinds := (a.Kinds | b.Kinds) &^ terms.Null; {
	case sign != "==" && sign != "!=" || !a.May(terms.Null) && !b.May(terms.Null) && kinds != terms.Bool:
		return t.elementwise([]term{a, b}, relation)
	case kinds == terms.Number || kinds == terms.Bool || a.Is(terms.Null) || b.Is(terms.Null):
		return terms.Infix(a.Settled(), sign, b.Settled()).CloseWith(terms.Literal(sign == "!="))
	}
	oneIsNull := terms.Literal(sign == "!=")
	if a.May(terms.Null) && b.May(terms.Null) {
		oneIsNull = terms.Infix(a, sign, b)
	}
	eitherIsNull := terms.Or(a.IsNull(), b.IsNull()).CloseWith(terms.False)
	return terms.If(eitherIsNull, oneIsNull, t.elementwise([]term{a, b}, relation))
}

// multiply gives the dot product of two lists.
func (t *translator) multiply(a, b term) term {
	product := t.elementwise([]term{a, b}, func(numbers []term) term { return arithmetic("*", numbers) })
	switch {
	case a.Is(terms.List) && a.Item().Is(terms.List) && b.Is(terms.List), a.Is(terms.List) && b.Is(terms.List) && b.Item().Is(terms.List):
		return t.refuse("a product of matrices has no translation")
	case !isListed(a) || !isListed(b):
		return product
	}
	return terms.If(terms.And(a.IsOfKind(terms.List), b.IsOfKind(terms.List)), terms.Call(terms.Fraction, "sum", product), product)
}

// isListed reports whether the value is likely enough to be a list that a loop is
// written for it. Any other list is left to [numeric].
func isListed(t term) bool {
	_, _, isData := t.Origin()
	return t.May(terms.List) && (t.Listed || !t.May(terms.Object) && (!isData || !t.May(terms.Number)))
}

// mayBeLists marks operands of unknown kind as ones that can well be lists.
func mayBeLists(operands []term) []term {
	return terms.Each(operands, func(operand term) term {
		operand = operand.Listing()
		operand.Listed = true
		return operand
	})
}

// elementwise applies f to the operands as numbers, or, where some are lists, to
// each of their elements.
func (t *translator) elementwise(operands []term, f func(numbers []term) term) term {
	if !slices.ContainsFunc(operands, isListed) {
		return f(terms.Each(operands, numeric))
	}
	return t.overLists(mayBeLists(operands), f)
}

func (t *translator) overLists(operands []term, f func(numbers []term) term) term {
	first := slices.IndexFunc(operands, isListed)
	if first < 0 {
		return f(terms.Each(operands, number))
	}
	if unsure := slices.IndexFunc(operands, func(o term) bool { return isListed(o) && !o.Is(terms.List) }); unsure >= 0 {
		operand := operands[unsure]
		as := func(shape terms.Shape) term {
			return t.overLists(slices.Replace(slices.Clone(operands), unsure, unsure+1, operand.As(shape)), f)
		}
		return terms.If(operand.IsOfKind(terms.List), as(operand.Only(terms.List)), as(operand.Without(terms.List)))
	}

	list, sameSize := operands[first], terms.True
	items, position := slices.Clone(operands), t.names.New("at")
	for i, other := range operands {
		if i != first && other.Is(terms.List) {
			items[i] = other.Index(other.Item(), terms.Name(terms.Whole, position))
			sameSize = terms.Infix(terms.Call(terms.Whole, "len", list), "==", terms.Call(terms.Whole, "len", other))
		}
	}
	mapped := t.each(list, func(item term) term {
		items[first] = item
		if sameSize.Same(terms.True) {
			return t.overLists(items, f)
		}
		return terms.Let(position, terms.Name(terms.Whole, "#index"), t.overLists(items, f).Plain())
	})
	return terms.If(sameSize, mapped, terms.Fail("the lists differ in size"))
}

// each maps a list.
func (t *translator) each(list term, f func(item term) term) term {
	name := t.names.New("item")
	body := f(terms.Name(list.Item(), name)).Plain()
	return terms.Call(terms.ListOf(body.Shape), "map", list, terms.Let(name, terms.Name(list.Item(), "#"), body))
}

// span is the numbers from one to another, both included.
func (t *translator) span(from, to, step term) term {
	from, to, step = number(from), number(to), number(step)
	if step.Same(terms.Literal(1)) && from.Places == 0 {
		return terms.Span(from, terms.Round("floor", to, terms.Literal(0)))
	}
	count := terms.Round("floor", terms.Arithmetic(terms.Arithmetic(to, "-", from), "/", step), terms.Literal(0))
	return t.each(terms.Span(terms.Literal(0), count.CloseWith(terms.Fail("the step is zero"))), func(i term) term {
		return terms.Arithmetic(from, "+", terms.Arithmetic(i, "*", step))
	})
}
