package mathjs

import "github.com/trellis-workflow/trellis/internal/nocobase/terms"

// summaries holds the functions that make one value of a list.
var summaries = terms.Words(`sum prod min max mean median std variance count size`)

// numbers gives a function's one argument, a list or not, as a flat list of numbers.
func (t *translator) numbers(list term) term {
	if list.Is(terms.List) && list.Item().Is(terms.Number) {
		return list
	}
	flat := terms.Flatten(list)
	return terms.Call(terms.ListOf(terms.Fraction), "map", flat, number(terms.Name(flat.Item(), "#")))
}

func (t *translator) sum(args []term) term {
	switch {
	case len(args) > 1 && isListed(args[0]):
		return t.refuse("a sum along a dimension has no translation")
	case len(args) > 1:
		return t.repeated("+")(args)
	}
	numbers := t.numbers(args[0])
	return terms.If(args[0].IsNull(), terms.Nil, terms.Call(numbers.Item(), "sum", numbers))
}

func (t *translator) product(args []term) term {
	if len(args) > 1 {
		return t.repeated("*")(args)
	}
	step := terms.Arithmetic(terms.Name(terms.Fraction, "#acc"), "*", terms.Name(terms.Fraction, "#"))
	return terms.Call(terms.Fraction, "reduce", t.numbers(args[0]), step)
}

// summary is min, mean or the like, which fail on an empty list.
func (t *translator) summary(name string) function {
	return function{1, many, func(args []term) term {
		shape := terms.Whole
		if name == "mean" || name == "median" {
			shape = terms.Fraction
		}
		if len(args) == 1 {
			numbers := t.numbers(args[0])
			return terms.Call(shape.Or(numbers.Item()).With(terms.Null), name, numbers).OrElse(terms.Fail("an empty list has no " + name))
		}
		if isListed(args[0]) {
			return t.refuse("a %s along a dimension has no translation", name)
		}
		args = terms.Each(args, number)
		for _, arg := range args {
			shape = shape.Or(arg.Shape)
		}
		return terms.Call(shape, name, args...)
	}}
}

// variance is that of a sample.
func (t *translator) variance(args []term) term {
	if len(args) > 1 && isListed(args[0]) {
		return t.refuse("a variance or deviation has no translation with settings")
	}
	numbers, name := t.numbers(terms.Flatten(args...)), t.names.New("average")
	distance := terms.Arithmetic(terms.Name(terms.Fraction, "#"), "-", terms.Name(terms.Fraction, name))
	squares := terms.Call(terms.Fraction, "sum", numbers, terms.Arithmetic(distance, "**", terms.Literal(2)))
	others := terms.Call(terms.Whole, "max", terms.Call(terms.Whole, "len", numbers).Offset(-1), terms.Literal(1))
	mean := t.summary("mean").translate([]term{numbers})
	return terms.Let(name, mean, terms.Arithmetic(squares, "/", others).WithoutGaps())
}

func (t *translator) hypotenuse(args []term) term {
	square := terms.Arithmetic(terms.Name(terms.Fraction, "#"), "**", terms.Literal(2))
	return terms.Approximate("sqrt", terms.Call(terms.Fraction, "sum", t.numbers(terms.Flatten(args...)), square))
}
