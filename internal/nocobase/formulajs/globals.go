package formulajs

import (
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// globals holds JavaScript's own functions.
var globals = map[string]function{
	"Number":  ofOne(terms.ToNumber),
	"String":  ofOne(terms.ToString),
	"Boolean": ofOne(terms.Truthy),
	"isNaN":   ofOne(func(x term) term { return terms.ToNumber(x).IsNaN() }),
	"isFinite": ofOne(func(x term) term {
		return terms.Not(terms.ToNumber(x).InGap(anyGap))
	}),
	"parseFloat":       ofOne(parseFloat),
	"parseInt":         {1, 2, parseInt},
	"Number.isFinite":  ofOne(isNumber),
	"Number.isInteger": ofOne(func(x term) term { return terms.And(isNumber(x), isWhole(x)) }),

	"Math.round": mathRounding("roundHalfUp"),
	"Math.floor": mathRounding("floor"),
	"Math.ceil":  mathRounding("ceil"),
	"Math.trunc": mathRounding("trunc"),
	"Math.abs":   ofOne(func(x term) term { return absolute(terms.ToNumber(x)) }),
	"Math.sign":  ofOne(func(x term) term { return terms.Call(terms.Whole, "sign", terms.ToNumber(x)) }),
	"Math.sqrt":  ofOne(func(x term) term { return squareRoot(terms.ToNumber(x), terms.NaN) }),
	"Math.exp":   ofOne(func(x term) term { return terms.Approximate("exp", terms.ToNumber(x)) }),
	"Math.log":   ofOne(func(x term) term { return terms.Logarithm("ln", terms.ToNumber(x)) }),
	"Math.log2":  ofOne(func(x term) term { return terms.Logarithm("log2", terms.ToNumber(x)) }),
	"Math.log10": ofOne(func(x term) term { return terms.Logarithm("log10", terms.ToNumber(x)) }),
	"Math.pow":   simple(2, 2, func(a []term) term { return terms.Arithmetic(terms.ToNumber(a[0]), "**", terms.ToNumber(a[1])) }),
	"Math.min":   mathExtreme("min", 1),
	"Math.max":   mathExtreme("max", -1),

	"Date.parse":    ofOne(func(x term) term { return terms.ToNumber(parseDate(x)) }),
	"Date.now":      simple(0, 0, func([]term) term { return terms.ToNumber(now()) }),
	"Date.UTC":      simple(2, 7, func(a []term) term { return terms.ToNumber(newDate(a)) }),
	"Array.isArray": ofOne(func(x term) term { return x.IsOfKind(terms.List) }),
	"JSON.parse":    ofOne(func(x term) term { return terms.Call(terms.Anything, "fromJSON", terms.ToString(x)) }),
	"JSON.stringify": ofOrdered("JSON.stringify", func(x term) term {
		return terms.Call(terms.String, "toJSON", x.Plain())
	}),
	"Object.keys":   ofOrdered("Object.keys", func(x term) term { return terms.Call(terms.ListOf(terms.String), "keys", x) }),
	"Object.values": ofOrdered("Object.values", func(x term) term { return terms.Call(anyList, "values", x) }),
}

func anyGap(terms.Gap) bool { return true }

// ofOrdered is a function that shows the order of an object's members.
func ofOrdered(name string, translate func(term) term) function {
	return function{1, 1, func(t *translator, args []term) term {
		if terms.Flatten(args[0]).Item().May(terms.Object) {
			t.variables.NoteDifference(name + " gives an object's members in the order of their names")
		}
		return translate(args[0])
	}}
}

// newDate is the present, a date that is read, or one made of its parts from the year down.
func newDate(args []term) term {
	switch len(args) {
	case 0:
		return now()
	case 1:
		return terms.ToDate(args[0], terms.FromMillis, terms.NaN)
	}
	parts := terms.Each(args, terms.ToNumber)
	date := dateOf([]term{parts[0], terms.Truncate(parts[1]).Offset(1), optional(parts, 2, one)})
	for i, unit := range []string{"hour", "minute", "second", "millisecond"} {
		date = add(date, optional(parts, 3+i, zero), unit)
	}
	return date
}

func parseDate(x term) term {
	if !x.Is(terms.Date) {
		x = x.As(terms.String) // A number is not taken as a time.
	}
	return terms.ToDate(x, terms.FromMillis, terms.NaN)
}

func parseFloat(x term) term {
	if x.Is(terms.Number) {
		return x
	}
	read := terms.Call(terms.Fraction, "leadingNumber", x)
	return read.Unless(terms.Infix(read, "==", terms.Nil), terms.NaN)
}

func parseInt(t *translator, args []term) term {
	if !optional(args, 1, terms.Literal(10)).Same(terms.Literal(10)) {
		return t.refuse("parseInt has a translation only in base 10")
	}
	return terms.Truncate(parseFloat(args[0]))
}

func isNumber(x term) term { return x.IsOfKind(terms.Number).After(x).CloseWith(terms.False) }

func isWhole(x term) term {
	return terms.CompareNumbers(x, "==", terms.Truncate(x))
}

func mathRounding(name string) function {
	return ofOne(func(x term) term { return terms.Round(name, terms.ToNumber(x), zero) })
}

func absolute(x term) term { return terms.Call(x.Shape, "abs", x) }

func squareRoot(x term, gap string) term {
	return terms.Approximate("sqrt", x).Unless(terms.Relate(x, "<", zero), gap)
}

// mathExtreme is Math.min or Math.max. Of nothing, it is an infinity with the sign.
func mathExtreme(name string, sign int) function {
	return simple(1, many, func(args []term) term {
		if !slices.ContainsFunc(args, func(arg term) bool { return arg.Is(terms.List) }) {
			return extreme(name, terms.Each(args, terms.ToNumber))
		}
		flat := terms.Flatten(args...)
		numbers := terms.Call(anyList, "map", flat, terms.ToNumber(terms.Name(flat.Item(), "#")).Plain())
		return terms.Call(terms.Fraction, name, numbers).
			Unless(terms.Infix(terms.Nil, "in", numbers), terms.NaN).
			UnlessInfinite(terms.Infix(terms.Length(flat), "==", zero), terms.Literal(sign))
	})
}

// extreme is min or max of numbers.
func extreme(name string, numbers []term) term {
	shape := terms.Whole
	for _, n := range numbers {
		shape = shape.Or(n.Shape)
	}
	return terms.Call(shape, name, numbers...)
}
