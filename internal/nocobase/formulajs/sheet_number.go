package formulajs

import (
	"math"
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var numberFunctions = map[string]function{
	"PI":        simple(0, 0, func([]term) term { return terms.Literal(math.Pi) }),
	"ROUND":     rounding("roundHalfUp"),
	"ROUNDDOWN": rounding("trunc"),
	"TRUNC":     rounding("trunc"),
	"ROUNDUP":   ofNumbers(1, 2, roundUp),
	"INT":       ofNumbers(1, 1, func(a []term) term { return terms.Round("floor", a[0], zero) }),
	"FLOOR":     ofNumbers(1, 2, func(a []term) term { return toMultiple("floor", a, failure(terms.ZeroDivisor)) }),
	"CEILING":   ofNumbers(1, 2, func(a []term) term { return toMultiple("ceil", a, zero) }),
	"ABS":       ofNumbers(1, 1, func(a []term) term { return absolute(a[0]) }),
	"SIGN":      ofNumbers(1, 1, func(a []term) term { return terms.Call(terms.Whole, "sign", a[0]) }),
	"SQRT":      ofNumbers(1, 1, func(a []term) term { return squareRoot(a[0], terms.BadNumber) }),
	"EXP":       ofNumbers(1, 1, func(a []term) term { return terms.Approximate("exp", a[0]) }),
	"LN":        ofNumbers(1, 1, func(a []term) term { return logarithm("ln", a[0]) }),
	"LOG10":     ofNumbers(1, 1, func(a []term) term { return logarithm("log10", a[0]) }),
	"LOG": ofNumbers(1, 2, func(a []term) term {
		return terms.Arithmetic(logarithm("ln", a[0]), "/", terms.Logarithm("ln", optional(a, 1, terms.Literal(10))))
	}),
	"MROUND": ofNumbers(2, 2, func(a []term) term {
		signs := terms.Relate(terms.Arithmetic(a[0], "*", a[1]), "<", zero)
		return toMultiple("roundHalfUp", a, zero).Unless(signs, terms.BadNumber)
	}),
	"MOD":      ofNumbers(2, 2, modulo),
	"POWER":    ofNumbers(2, 2, power),
	"QUOTIENT": ofNumbers(2, 2, func(a []term) term { return terms.Truncate(terms.Arithmetic(a[0], "/", a[1])) }),
}

// listFunctions open the lists among their arguments.
var listFunctions = map[string]function{
	"SUM":        simple(1, many, sum),
	"PRODUCT":    simple(1, many, product),
	"SUMPRODUCT": {1, many, sumProduct},
	"AVERAGE":    simple(1, many, average),
	"MIN":        sheetExtreme("min"),
	"MAX":        sheetExtreme("max"),
	"MEDIAN":     simple(1, many, median),
	"COUNT":      simple(1, many, func(a []term) term { return terms.Length(numbersIn(terms.Each(a, term.Plain))) }),
	"COUNTA":     counting(terms.Not),
	"COUNTBLANK": counting(func(blank term) term { return blank }),
}

// number reads an argument as the spreadsheet's functions do: null is 0, and empty
// text and NaN are errors.
func number(x term) term {
	x = x.Rename(func(gap terms.Gap) string {
		if gap.Is == terms.NaN {
			return terms.BadValue
		}
		return gap.Is
	})
	read := terms.NumberOr(x, terms.BadValue)
	if text, known := terms.Const[string](x); known || !x.May(terms.Text) {
		return read.Unless(terms.Literal(known && text == ""), terms.BadValue)
	}
	return read.Unless(terms.Infix(x, "==", terms.Literal("")), terms.BadValue)
}

func ofNumbers(least, most int, translate func(numbers []term) term) function {
	return simple(least, most, func(args []term) term {
		numbers := terms.Each(args, number)
		return translate(numbers).After(numbers...)
	})
}

func rounding(name string) function {
	return ofNumbers(1, 2, func(a []term) term { return terms.Round(name, a[0], optional(a, 1, zero)) })
}

func roundUp(args []term) term {
	x, places := args[0], optional(args, 1, zero)
	return terms.If(terms.Relate(x, "<", zero), terms.Round("floor", x, places), terms.Round("ceil", x, places))
}

// toMultiple is FLOOR or CEILING. Left out, the multiple is 0 and not 1.
func toMultiple(name string, args []term, ofZero term) term {
	x, multiple := args[0].WithoutGaps(), optional(args, 1, zero).WithoutGaps()
	rounded := terms.Round(name, x, zero)
	if !multiple.Same(one) {
		rounded = terms.Arithmetic(terms.Round(name, terms.Arithmetic(x, "/", multiple).WithoutGaps(), zero), "*", multiple)
	}
	rounded = rounded.Unless(terms.And(terms.Relate(multiple, "<", zero), terms.Relate(x, ">", zero)), terms.BadNumber)
	return terms.If(terms.Relate(multiple, "==", zero), ofZero, rounded)
}

func logarithm(name string, x term) term {
	return terms.Logarithm(name, x.WithoutGaps()).After(zero.Unless(terms.Relate(x, "==", zero), terms.BadNumber))
}

// modulo is a spreadsheet's only for a positive divisor and a dividend that is not
// a negative multiple of it.
func modulo(args []term) term {
	x, divisor := args[0].WithoutGaps(), args[1].WithoutGaps()
	rest := absolute(terms.Arithmetic(x, "%", divisor).WithoutGaps())
	rest = terms.If(terms.Relate(x, "<", zero), terms.Arithmetic(divisor, "-", rest), rest)
	return terms.If(terms.Relate(divisor, ">", zero), rest, terms.Negate(rest)).Unless(terms.Relate(divisor, "==", zero), terms.ZeroDivisor)
}

func power(args []term) term {
	base, exponent := args[0].WithoutGaps(), args[1].WithoutGaps()
	return terms.Arithmetic(base, "**", exponent).Rename(func(gap terms.Gap) string {
		if gap.Is == terms.NaN {
			return terms.BadNumber
		}
		return gap.Is
	}).Unless(terms.And(terms.Relate(exponent, "==", zero), terms.Relate(base, "==", zero)), terms.BadNumber)
}

// numbersIn keeps the numbers among the arguments. Text is left out even if it reads as one.
func numbersIn(args []term) term {
	flat := terms.Flatten(args...)
	if flat.Item().Is(terms.Number) {
		return flat
	}
	return terms.Call(terms.ListOf(flat.Item().Only(terms.Number).With(terms.Number)), "filter", flat, terms.Name(terms.Anything, "#").IsOfKind(terms.Number))
}

// sum reads the number that text starts with.
func sum(args []term) term {
	flat := terms.Flatten(args...)
	if flat.Item().Is(terms.Number) {
		return terms.Call(flat.Item(), "sum", flat)
	}
	read := terms.Call(terms.Fraction.With(terms.Null), "leadingNumber", terms.Name(terms.Anything, "#"))
	return terms.Call(terms.Fraction, "sum", flat, read.OrElse(zero))
}

// presentIn keeps what is not null.
func presentIn(args []term) term {
	flat := terms.Flatten(args...)
	if !flat.Item().May(terms.Null) {
		return flat
	}
	return terms.Call(terms.ListOf(flat.Item().Without(terms.Null)), "filter", flat, terms.Not(terms.Name(terms.Anything, "#").IsNull()))
}

// allNumbers converts a list's elements, and is an error unless all can be.
func allNumbers(list term) term {
	if list.Item().Is(terms.Number) {
		return list
	}
	item := number(terms.Name(list.Item(), "#"))
	return terms.Call(terms.ListOf(terms.Fraction), "map", list, item.WithoutGaps()).
		Unless(terms.Call(terms.Boolean, "any", list, item.InGap(anyGap)), terms.BadValue)
}

func product(args []term) term {
	factors := presentIn(args)
	step := terms.Arithmetic(terms.Name(terms.Fraction, "#acc"), "*", terms.Name(terms.Fraction, "#"))
	return terms.If(terms.Infix(terms.Length(factors), "==", zero), zero, terms.Call(terms.Fraction, "reduce", allNumbers(factors), step))
}

// sumProduct takes what a shorter list lacks as 0.
func sumProduct(t *translator, lists []term) term {
	if slices.ContainsFunc(lists, func(list term) bool { return list.Is(terms.List) && list.Item().Is(terms.List) }) {
		lists = terms.Each(lists, func(list term) term { return terms.Flatten(list) })
	}
	name := t.names.New("at")
	factor := number(terms.Name(lists[0].Item(), "#"))
	for _, list := range lists[1:] {
		item := list.Index(list.Item().With(terms.Null), terms.Name(terms.Whole, name))
		factor = terms.Arithmetic(factor, "*", number(item.After(list).WithoutGaps()))
	}
	each := func(body term) term { return terms.Let(name, terms.Name(terms.Whole, "#index"), body) }
	total := terms.Call(terms.Fraction, "sum", lists[0], each(factor.WithoutGaps())).After(lists...)
	if !factor.HasGaps() {
		return total
	}
	return total.Unless(terms.Call(terms.Boolean, "any", lists[0], each(factor.InGap(anyGap))), terms.BadValue)
}

func allAreNumbers(args []term) bool {
	return !slices.ContainsFunc(args, func(arg term) bool { return !arg.Is(terms.Number) })
}

func average(args []term) term {
	if allAreNumbers(args) {
		return terms.Approximate("mean", args...)
	}
	numbers := numbersIn(args)
	return terms.Approximate("mean", numbers).Unless(terms.Infix(terms.Length(numbers), "==", zero), terms.ZeroDivisor)
}

func median(args []term) term {
	if allAreNumbers(args) {
		return terms.Call(terms.Fraction, "median", args...)
	}
	flat := terms.Flatten(args...)
	numbers := terms.Call(anyList, "map", flat, terms.Call(terms.Fraction, "toNumber", terms.Name(terms.Anything, "#"), zero))
	return terms.Call(terms.Fraction, "median", numbers).Unless(terms.Infix(terms.Length(flat), "==", zero), terms.BadNumber)
}

// sheetExtreme is MIN or MAX, which is 0 without any number.
func sheetExtreme(name string) function {
	return simple(1, many, func(args []term) term {
		if allAreNumbers(args) {
			return extreme(name, args)
		}
		numbers := numbersIn(args)
		return terms.Call(numbers.Item().With(terms.Null), name, numbers).OrElse(zero)
	})
}

func counting(by func(blank term) term) function {
	return simple(1, many, func(args []term) term {
		blank := terms.Infix(terms.Name(terms.Anything, "#"), "in", terms.Array(terms.Nil, terms.Literal("")))
		return terms.Call(terms.Whole, "count", terms.Flatten(terms.Each(args, term.Plain)...), by(blank))
	})
}
