package mathjs

import (
	"math"
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

type function struct {
	least, most int // arguments
	translate   func(args []term) term
}

const many = math.MaxInt

// operatorNames gives the operator that a function stands for.
var operatorNames = map[string]string{
	"subtract": "-", "divide": "/", "mod": "mod", "pow": "^", "dotMultiply": ".*", "dotDivide": "./", "dotPow": ".^",
	"and": "and", "or": "or", "xor": "xor", "bitAnd": "&", "bitOr": "|", "bitXor": "^|",
}

// takeLists holds the functions that need a vector as a list.
var takeLists = terms.Words(`concat flatten sort`)

var comparisonNames = map[string]string{
	"equal": "==", "unequal": "!=", "larger": ">", "largerEq": ">=", "smaller": "<", "smallerEq": "<=",
}

func (t *translator) newFunctions() map[string]function {
	zero := terms.Literal(0)
	all := map[string]function{
		"round": t.rounding("round"), "floor": t.rounding("floor"), "ceil": t.rounding("ceil"), "fix": t.rounding("trunc"),

		"abs":        t.ofNumber(func(x term) term { return terms.Call(x.Shape, "abs", x) }),
		"sign":       t.ofNumber(func(x term) term { return terms.Call(terms.Whole, "sign", x) }),
		"square":     t.ofNumber(func(x term) term { return terms.Arithmetic(x, "**", terms.Literal(2)) }),
		"cube":       t.ofNumber(func(x term) term { return terms.Arithmetic(x, "**", terms.Literal(3)) }),
		"unaryMinus": t.ofNumber(terms.Negate),
		"factorial":  t.ofNumber(func(x term) term { return arithmetic("!", []term{x}) }),
		"isZero":     t.ofNumber(func(x term) term { return terms.CompareNumbers(x, "==", zero) }),
		"isPositive": t.ofNumber(func(x term) term { return terms.CompareNumbers(x, ">", zero) }),
		"isNegative": t.ofNumber(func(x term) term { return terms.CompareNumbers(x, "<", zero) }),
		"isInteger":  t.ofNumber(func(x term) term { return terms.CompareNumbers(x, "==", terms.Truncate(x)) }),

		"sqrt": {1, 1, t.squareRoot}, "exp": approximate("exp"),
		"sin": approximate("sin"), "cos": approximate("cos"), "tan": approximate("tan"),
		"cbrt":  {1, 1, func(a []term) term { return cubeRoot(number(a[0])) }},
		"not":   {1, 1, func(a []term) term { return t.operate("not", a) }},
		"log":   {1, 2, t.logarithm("ln")},
		"log10": {1, 1, t.logarithm("log10")},
		"log2":  {1, 1, t.logarithm("log2")},

		"add":      {2, many, t.repeated("+")},
		"multiply": {2, many, t.repeated("*")},
		"sum":      {1, many, t.sum},
		"prod":     {1, many, t.product},
		"min":      t.summary("min"), "max": t.summary("max"), "mean": t.summary("mean"), "median": t.summary("median"),
		"variance": {1, many, t.variance},
		"std":      {1, many, func(a []term) term { return terms.Approximate("sqrt", t.variance(a)) }},
		"hypot":    {1, many, t.hypotenuse},

		"count":   {1, 1, t.count},
		"size":    {1, 1, t.size},
		"range":   {2, 3, t.spanOf},
		"concat":  {1, many, t.concat},
		"flatten": {1, 1, func(a []term) term { return terms.Call(terms.ListOf(terms.Anything), "flatten", a[0]) }},
		"sort":    {1, 2, func(a []term) term { return terms.Call(a[0].Only(terms.List), "sort", a...) }},
		"dot":     {2, 2, func(a []term) term { return terms.Call(terms.Fraction, "sum", t.operate(".*", a)) }},

		"equalText":   {2, 2, func(a []term) term { return terms.Infix(text(a[0]), "==", text(a[1])) }},
		"compareText": {2, 2, func(a []term) term { return terms.Call(terms.Whole, "compare", text(a[0]), text(a[1])) }},
		"string":      {1, 1, func(a []term) term { return t.eachOrOne(a[0], toString) }},
		"number":      {1, 1, func(a []term) term { return t.toNumber(a[0]) }},
		"numeric":     {1, 2, t.numeric},
		"isNumeric":   {1, 1, func(a []term) term { return terms.Or(a[0].IsOfKind(terms.Number), a[0].IsOfKind(terms.Bool)) }},
	}
	for name, sign := range operatorNames {
		all[name] = function{2, 2, t.repeated(sign)}
	}
	for name, sign := range comparisonNames {
		all[name] = function{2, 2, func(a []term) term { return t.compare(a[0], sign, a[1]) }}
	}
	return all
}

func (t *translator) ofNumber(f func(x term) term) function {
	return function{1, 1, func(args []term) term {
		return t.elementwise(args, func(numbers []term) term { return f(numbers[0]) })
	}}
}

func approximate(name string) function {
	return function{1, 1, func(a []term) term { return terms.Approximate(name, number(a[0])) }}
}

func (t *translator) squareRoot(args []term) term {
	x := number(args[0])
	if negative := isNegative(x); negative.Same(terms.True) {
		return t.real(x, negative)
	}
	return terms.Approximate("sqrt", x) // which fails below zero
}

func isNegative(x term) term { return terms.Relate(x, "<", terms.Literal(0)) }

func cubeRoot(x term) term {
	root := terms.Arithmetic(terms.Call(x.Shape, "abs", x), "**", terms.Literal(1.0/3)).WithoutGaps()
	return terms.Arithmetic(terms.Call(terms.Whole, "sign", x), "*", root)
}

// logarithm takes a base as its second argument.
func (t *translator) logarithm(name string) func([]term) term {
	of := func(arg term) term {
		x := number(arg)
		return t.real(terms.Logarithm(name, x), isNegative(x))
	}
	return func(args []term) term {
		if len(args) == 1 {
			return of(args[0])
		}
		return terms.Arithmetic(of(args[0]), "/", of(args[1]))
	}
}

func (t *translator) rounding(name string) function {
	return function{1, 2, func(args []term) term {
		return t.elementwise(args, func(numbers []term) term {
			if len(numbers) == 1 {
				return terms.Round(name, numbers[0].Decimal(), terms.Literal(0))
			}
			if places, known := terms.Const[float64](numbers[1]); known && (places < 0 || places > 15) {
				return terms.Fail("math.js rounds to between 0 and 15 places")
			}
			return terms.Round(name, numbers[0].Decimal(), numbers[1])
		})
	}}
}

// repeated applies an operator from left to right.
func (t *translator) repeated(sign string) func([]term) term {
	return func(args []term) term {
		result := args[0]
		for _, arg := range args[1:] {
			result = t.operate(sign, []term{result, arg})
		}
		return result
	}
}

func (t *translator) count(args []term) term {
	flat := terms.Call(terms.ListOf(terms.Anything), "flatten", args[0])
	return terms.Length(terms.If(args[0].IsOfKind(terms.Text), args[0], flat))
}

// size gives the length along each of up to two dimensions.
func (t *translator) size(args []term) term {
	value := args[0]
	length, row := terms.Length(value), value.Index(value.Item(), terms.Literal(0))
	sizes := terms.If(row.IsOfKind(terms.List), terms.Array(length, terms.Call(terms.Whole, "len", row)), terms.Array(length))
	return terms.If(terms.Or(value.IsOfKind(terms.List), value.IsOfKind(terms.Text)), sizes, terms.Array())
}

func (t *translator) spanOf(args []term) term {
	switch {
	case len(args) == 2:
		return t.span(args[0], args[1], terms.Literal(1))
	case args[2].Same(terms.True):
		return t.span(args[0], args[1], terms.Literal(1))
	case args[2].Is(terms.Bool):
		return t.refuse("range has no translation without its end")
	}
	return t.span(args[0], args[1], args[2])
}

// concat joins texts or lists, and fails on a mixture.
func (t *translator) concat(args []term) term {
	var item terms.Shape
	for _, arg := range args {
		item = item.Or(arg.Item())
	}
	if item.Is(terms.List) {
		return t.refuse("joining matrices has no translation")
	}
	lists := terms.Call(terms.ListOf(item), "concat", args...)
	switch {
	case slices.ContainsFunc(args, func(arg term) bool { return arg.Is(terms.List) }):
		return lists
	case slices.ContainsFunc(args, func(arg term) bool { return arg.Is(terms.Text) }):
		return terms.Concat(append(terms.Each(args, func(arg term) term { return arg.As(terms.String) }), terms.Literal(""))...)
	}
	return terms.If(args[0].IsOfKind(terms.List), lists, terms.Concat(terms.Each(args, text)...))
}

// text fails on anything but text.
func text(t term) term {
	if t.Is(terms.Text) {
		return t
	}
	return terms.If(t.IsOfKind(terms.Text), t.As(terms.String), terms.Fail("want text"))
}

func (t *translator) eachOrOne(value term, f func(term) term) term {
	return terms.If(value.IsOfKind(terms.List), t.each(value, f), f(value))
}

func (t *translator) toNumber(value term) term {
	convert := func(x term) term { return numeric(x.OrElse(terms.Literal(0))) }
	if isListed(value) {
		return t.eachOrOne(value, convert)
	}
	return convert(value)
}

func (t *translator) numeric(args []term) term {
	if len(args) == 2 && !args[1].Same(terms.Literal("number")) {
		return t.refuse("big numbers and fractions have no translation")
	}
	return terms.If(args[0].IsOfKind(terms.Bool), terms.Fail("want a number or text"), number(args[0]))
}

// toString writes large and small numbers with an exponent.
func toString(t term) term {
	const least, beyond = 0.001, 100_000
	x := t.As(t.Only(terms.Number)).Floated()
	size := terms.Call(terms.Fraction, "abs", x)
	if n, known := terms.Const[float64](x); known {
		size = terms.Literal(math.Abs(n))
	}
	tiny := terms.And(terms.Literal(t.Places > 3), terms.Relate(size, ">", terms.Literal(0)), terms.Relate(size, "<", terms.Literal(least)))
	extreme := terms.And(t.IsOfKind(terms.Number), terms.Or(terms.Relate(size, ">=", terms.Literal(beyond)), tiny))
	return terms.If(extreme.CloseWith(terms.False), terms.Call(terms.String, "toExponential", x).WithoutGaps(), terms.ToString(t))
}
