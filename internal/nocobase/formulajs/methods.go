package formulajs

import (
	"unicode/utf16"

	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// methods holds those that take no function. The receiver counts as the first
// argument. Trellis's functions fail on the wrong kind of
// receiver, as JavaScript does.
var methods = map[string]function{
	"toUpperCase": ofText("upper"),
	"toLowerCase": ofText("lower"),
	"trim":        ofText("trim"),
	"toString":    ofOne(terms.ToString),
	"toFixed": simple(1, 2, func(a []term) term {
		return terms.Call(terms.String, "toFixed", a[0].Floated(), position(optional(a, 1, zero))).Close(terms.SpellGap)
	}),
	"startsWith": simple(2, 2, func(a []term) term { return terms.Infix(a[0], "startsWith", terms.ToString(a[1])) }),
	"endsWith":   simple(2, 2, func(a []term) term { return terms.Infix(a[0], "endsWith", terms.ToString(a[1])) }),
	"includes":   simple(2, 2, func(a []term) term { return terms.Includes(a[0], a[1]) }),
	"repeat":     simple(2, 2, func(a []term) term { return terms.Call(terms.String, "repeat", a[0], position(a[1])) }),
	"padStart":   padding(true),
	"padEnd":     padding(false),
	"replace":    replacing(one),
	"replaceAll": replacing(),
	"split":      simple(2, 3, split),
	"charAt":     simple(2, 2, charAt),
	"substring":  simple(2, 3, substring),
	"substr":     simple(2, 3, substr),

	"slice":       simple(1, 3, slice),
	"at":          simple(2, 2, at),
	"concat":      simple(2, many, concat),
	"indexOf":     searching("positionOf", "findIndex"),
	"lastIndexOf": searching("lastPositionOf", "findLastIndex"),
	"join":        simple(1, 2, func(a []term) term { return join(a[0], terms.ToString(optional(a, 1, terms.Literal(",")))) }),
	"reverse":     ofOne(func(list term) term { return terms.Call(list.Only(terms.List), "reverse", list) }),
	"flat":        ofOne(flat),

	"getTime":     dateMethod("UnixMilli", 0),
	"getFullYear": dateMethod("Year", 0),
	"getMonth":    dateMethod("Month", -1),
	"getDate":     dateMethod("Day", 0),
	"getDay":      dateMethod("Weekday", 0),
	"getHours":    dateMethod("Hour", 0),
	"getMinutes":  dateMethod("Minute", 0),
	"getSeconds":  dateMethod("Second", 0),
	"toISOString": ofOne(func(date term) term { return terms.ISO(realDate(date)).CloseWith(terms.Fail("the date is not valid")) }),
}

// failsOnNull holds the methods whose translation needs no test of its receiver.
var failsOnNull = terms.Words(`toUpperCase toLowerCase trim toFixed repeat replace replaceAll split join reverse
	includes indexOf lastIndexOf map filter reduce some every find findIndex sort flat flatMap`)

func (t *translator) method(receiver term, name string, args js.Args) term {
	if f, ok := methods[name]; ok {
		return t.apply("the method "+name, f, append([]term{receiver}, t.arguments(args)...))
	}
	return t.iterate(receiver, name, args.List)
}

func ofText(name string) function {
	return ofOne(func(text term) term { return terms.Call(terms.String, name, text) })
}

// position reads an index or a count.
func position(t term) term { return terms.Truncate(terms.ToNumber(t)).CloseWith(zero) }

func padding(before bool) function {
	return function{2, 3, func(t *translator, args []term) term {
		filler := terms.ToString(optional(args, 2, terms.Literal(" ")))
		if text, ok := terms.Const[string](filler); !ok || len(utf16.Encode([]rune(text))) != 1 {
			return t.refuse("padding has a translation only with one fixed character")
		}
		text := args[0].As(terms.String)
		fill := terms.Call(terms.String, "repeat", filler, terms.Clamp(terms.Arithmetic(position(args[1]), "-", terms.Length(text))))
		if before {
			return terms.Concat(fill, text)
		}
		return terms.Concat(text, fill)
	}}
}

func replacing(limit ...term) function {
	return simple(3, 3, func(a []term) term {
		return terms.Call(terms.String, "replace", append([]term{a[0], terms.ToString(a[1]), terms.ToString(a[2])}, limit...)...)
	})
}

func split(args []term) term {
	parts := terms.Call(terms.ListOf(terms.String), "split", args[0], terms.ToString(args[1]))
	if len(args) == 3 {
		return parts.Slice(terms.Nil, position(args[2]))
	}
	return parts
}

func charAt(args []term) term {
	at := position(args[1])
	return terms.If(terms.Relate(at, "<", zero), terms.Literal(""), args[0].As(terms.String).Slice(at, at.Offset(1)))
}

// substring takes its bounds in either order.
func substring(args []term) term {
	text, from := args[0].As(terms.String), terms.Clamp(position(args[1]))
	if len(args) == 2 {
		return text.Slice(from, terms.Nil)
	}
	to := terms.Clamp(position(args[2]))
	if from.Same(zero) {
		return text.Slice(terms.Nil, to)
	}
	return terms.If(terms.Relate(from, "<=", to), text.Slice(from, to), text.Slice(to, from))
}

func substr(args []term) term {
	rest := args[0].As(terms.String).Slice(position(args[1]), terms.Nil)
	if len(args) == 2 {
		return rest
	}
	return rest.Slice(terms.Nil, terms.Clamp(position(args[2])))
}

func slice(args []term) term {
	to := terms.Nil
	if len(args) == 3 {
		to = position(args[2])
	}
	return args[0].As(args[0].Only(terms.Text|terms.List)).Slice(position(optional(args, 1, zero)), to)
}

func at(args []term) term {
	list := terms.If(args[0].IsOfKind(terms.Text), split([]term{args[0], terms.Literal("")}), args[0])
	return list.Index(list.Item().With(terms.Missing), position(args[1]))
}

func concat(args []term) term {
	asList := func(t term) term { return terms.If(t.IsOfKind(terms.List), t, terms.Array(t)) }
	lists := terms.Call(anyList, "concat", append([]term{args[0]}, terms.Each(args[1:], asList)...)...)
	texts := terms.Concat(append([]term{args[0].As(terms.String)}, terms.Each(args[1:], terms.ToString)...)...)
	return terms.If(args[0].IsOfKind(terms.Text), texts, lists)
}

func searching(inText, inList string) function {
	return function{2, 2, func(t *translator, args []term) term {
		name := t.names.New("wanted")
		test := terms.Infix(terms.Name(terms.Anything, "#"), "==", terms.Name(terms.Anything, name))
		found := terms.Let(name, args[1].Plain(), terms.Call(terms.Whole.With(terms.Null), inList, args[0], test).OrElse(terms.Literal(-1)))
		return terms.If(args[0].IsOfKind(terms.Text), terms.Call(terms.Whole, inText, args[0], terms.ToString(args[1])), found)
	}}
}

func join(list, separator term) term {
	if !list.Item().Is(terms.Text | terms.Number | terms.Bool) {
		list = terms.Call(anyList, "map", list, terms.ToText(terms.Name(terms.Anything, "#")))
	}
	return terms.Call(terms.String, "join", list, separator)
}

// flat opens one level of lists.
func flat(list term) term {
	item := terms.Name(terms.Anything, "#")
	step := terms.Call(anyList, "concat", terms.Name(anyList, "#acc"), terms.If(item.IsOfKind(terms.List), item, terms.Array(item)))
	return terms.Call(anyList, "reduce", list, step, terms.Array())
}

// realDate fails for text, which has no methods of dates.
func realDate(t term) term {
	if !t.May(terms.Date) {
		return terms.Fail("want a date")
	}
	return t
}

func dateMethod(name string, offset int) function {
	return ofOne(func(date term) term {
		part := realDate(date).Method(terms.Instant, "UTC").Method(terms.Whole, name)
		if offset != 0 {
			return part.Offset(offset)
		}
		return part
	})
}
