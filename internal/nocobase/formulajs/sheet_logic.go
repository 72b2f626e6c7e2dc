package formulajs

import (
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var logicFunctions = map[string]function{
	"TRUE":    simple(0, 0, func([]term) term { return terms.True }),
	"FALSE":   simple(0, 0, func([]term) term { return terms.False }),
	"NA":      simple(0, 0, func([]term) term { return failure(terms.NotAvailable) }),
	"IF":      simple(1, 3, ifThen),
	"IFS":     simple(2, many, ifs),
	"SWITCH":  simple(3, many, switchOn),
	"CHOOSE":  simple(2, many, choose),
	"AND":     connective(terms.And, "all"),
	"OR":      connective(terms.Or, "any"),
	"NOT":     ofOne(func(x term) term { return terms.Not(test(x)).Unless(x.IsOfKind(terms.Text), terms.BadValue) }),
	"IFERROR": simple(2, 2, func(a []term) term { return a[0].CloseWith(a[1]) }),
	"ISERROR": ofOne(func(x term) term { return x.InGap(anyGap) }),
	"ISERR":   ofOne(func(x term) term { return x.InGap(func(gap terms.Gap) bool { return gap.Is != terms.NotAvailable }) }),
	"ISNA":    ofOne(func(x term) term { return x.InGap(func(gap terms.Gap) bool { return gap.Is == terms.NotAvailable }) }),

	"ISBLANK":   ofOne(func(x term) term { return terms.StrictEqual(x, terms.Nil) }),
	"ISNUMBER":  ofOne(isNumber),
	"ISTEXT":    ofOne(func(x term) term { return x.IsOfKind(terms.Text).After(x).CloseWith(terms.False) }),
	"ISLOGICAL": ofOne(func(x term) term { return x.IsOfKind(terms.Bool).After(x).CloseWith(terms.False) }),
	"ISEVEN":    ofOne(func(x term) term { return terms.Not(isOdd(x)) }),
	"ISODD":     ofOne(isOdd),
}

// failure is a spreadsheet's error.
func failure(name string) term { return terms.Nil.As(terms.Shape{}).Unless(terms.True, name) }

// test is a value's truth. An error in it becomes the function's own.
func test(x term) term { return terms.Truthy(x.WithoutErrors()).After(x.Errors()) }

// ifThen gives 0 in place of null.
func ifThen(args []term) term {
	return terms.If(test(args[0]), optional(args, 1, terms.True).OrElse(zero), optional(args, 2, terms.False).OrElse(zero))
}

func ifs(args []term) term {
	result := failure(terms.NotAvailable)
	for _, pair := range slices.Backward(slices.Collect(slices.Chunk(args, 2))) {
		result = terms.If(terms.Truthy(pair[0]), optional(pair, 1, terms.Undefined), result)
	}
	return result
}

func switchOn(args []term) term {
	result := failure(terms.NotAvailable)
	for _, pair := range slices.Backward(slices.Collect(slices.Chunk(args[1:], 2))) {
		if len(pair) == 1 {
			result = pair[0]
		} else {
			result = terms.If(terms.StrictEqual(args[0], pair[0]), pair[1], result)
		}
	}
	return result
}

func choose(args []term) term {
	result := failure(terms.BadValue)
	for i, choice := range slices.Backward(args[1:]) {
		result = terms.If(terms.LooseEqual(args[0], terms.Literal(i+1)), choice, result)
	}
	return result
}

// connective is AND or OR. They open lists and pass over text and null; with
// nothing else to go by, they give an error.
func connective(join func(...term) term, quantifier string) function {
	return simple(1, many, func(args []term) term {
		var tests []term
		unsure := slices.DeleteFunc(slices.Clone(args), func(arg term) bool {
			sure := arg.Is(terms.Bool | terms.Number)
			if sure {
				tests = append(tests, test(arg))
			}
			return sure
		})
		if len(unsure) == 0 {
			return join(tests...)
		}
		item := terms.Name(terms.Anything, "#")
		usable := terms.Call(anyList, "filter", terms.Flatten(unsure...), terms.Not(terms.Or(item.IsNull(), item.IsOfKind(terms.Text))))
		result := join(append(tests, terms.Call(terms.Boolean, quantifier, usable, terms.Truthy(item)))...)
		if len(tests) > 0 {
			return result
		}
		return result.Unless(terms.Infix(terms.Length(usable), "==", zero), terms.BadValue)
	})
}

func isOdd(x term) term {
	rest := terms.Arithmetic(terms.Truncate(terms.ToNumber(x)), "%", terms.Literal(2))
	return terms.Infix(rest, "!=", zero).CloseWith(terms.False)
}
