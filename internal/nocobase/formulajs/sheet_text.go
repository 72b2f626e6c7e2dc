package formulajs

import (
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var textFunctions = map[string]function{
	"CONCATENATE": simple(1, many, concatenate),
	"CONCAT":      simple(1, many, concatenate),
	"TEXTJOIN":    {3, many, textJoin},
	"UPPER":       ofOne(func(x term) term { return terms.Call(terms.String, "upper", text(x)) }),
	"LOWER":       ofOne(func(x term) term { return terms.Call(terms.String, "lower", text(x)) }),
	"TRIM": ofOne(func(x term) term {
		return terms.Call(terms.String, "join", terms.Call(anyList, "words", text(x)), terms.Literal(" "))
	}),
	"LEN":         ofOne(func(x term) term { return terms.Length(text(x)).Unless(x.IsOfKind(terms.List), terms.BadValue) }),
	"LEFT":        simple(1, 2, func(a []term) term { return text(a[0]).Slice(terms.Nil, count(optional(a, 1, one))) }),
	"RIGHT":       simple(1, 2, right),
	"MID":         simple(3, 3, mid),
	"REPT":        simple(2, 2, func(a []term) term { return terms.Call(terms.String, "repeat", text(a[0]), number(a[1])) }),
	"EXACT":       simple(2, 2, func(a []term) term { return terms.Infix(text(a[0]), "==", text(a[1])) }),
	"REPLACE":     simple(4, 4, replace),
	"SUBSTITUTE":  simple(3, 4, substitute),
	"SEARCH":      simple(2, 3, search),
	"FIND":        simple(2, 3, func(a []term) term { return find(text(a[0]), text(a[1]), optional(a, 2, one)) }),
	"TEXT":        {2, 2, format},
	"FIXED":       {1, 3, fixed},
	"NUMBERVALUE": simple(1, 3, numberValue),
	"VALUE":       ofOne(value),
}

// text reads an argument as the spreadsheet's functions do: null is empty, and an
// error is passed on.
func text(x term) term {
	return terms.ToText(x.WithoutErrors()).Close(terms.SpellGap).After(x.Errors())
}

func count(x term) term { return terms.Clamp(number(x)) }

func notText(x term) term { return terms.Not(x.IsOfKind(terms.Text)) }

// concatenate writes booleans in capitals.
func concatenate(args []term) term {
	spell := func(x term) term {
		capitals := terms.If(x.As(terms.Boolean), terms.Literal("TRUE"), terms.Literal("FALSE"))
		return terms.If(x.IsOfKind(terms.Bool), capitals, text(x))
	}
	flat := terms.Flatten(args...)
	if !flat.Item().May(terms.Bool) && flat.Same(terms.Array(args...)) {
		return terms.Concat(terms.Each(args, text)...)
	}
	return terms.Call(terms.String, "join", terms.Call(anyList, "map", flat, spell(terms.Name(flat.Item(), "#"))))
}

func textJoin(t *translator, args []term) term {
	skip, known := terms.Const[bool](terms.Truthy(args[1]))
	if !known || args[1].Is(terms.Text) || args[0].Is(terms.List) {
		return t.refuse("TEXTJOIN has a translation only with one delimiter, and true or false after it")
	}
	items := terms.Flatten(args[2:]...)
	if skip {
		items = terms.Call(items.Shape, "filter", items, terms.Truthy(terms.Name(items.Item(), "#")))
	}
	return join(items, text(args[0]))
}

func right(args []term) term {
	whole, n := text(args[0]), count(optional(args, 1, one))
	return terms.If(terms.Relate(n, "==", zero), terms.Literal(""), whole.Slice(terms.Negate(n), terms.Nil))
}

// mid gives its last argument if the first is not text.
func mid(args []term) term {
	from, n := terms.Truncate(number(args[1])).Offset(-1), terms.Truncate(number(args[2]))
	to := terms.Arithmetic(from, "+", n)
	if size, known := terms.Const[float64](n); known {
		to = from.Offset(int(size))
	}
	part := substring([]term{args[0], from.WithoutGaps(), to.WithoutGaps()})
	return terms.If(args[0].IsOfKind(terms.Text), part, n).After(from, n)
}

func replace(args []term) term {
	whole, from := args[0].As(terms.String), terms.Truncate(number(args[1])).Offset(-1)
	rest := whole.Slice(terms.Arithmetic(from, "+", terms.Truncate(number(args[2]))), terms.Nil)
	return terms.Concat(whole.Slice(terms.Nil, terms.Clamp(from)), args[3].As(terms.String), rest).
		Unless(terms.Or(notText(args[0]), notText(args[3])), terms.BadValue)
}

// substitute gives back a first argument that is empty or null. When it counts, it
// passes over an occurrence at the very start.
func substitute(args []term) term {
	whole, old, replacement := args[0].As(terms.String), terms.ToString(args[1]), terms.ToString(args[2])
	replaced := terms.Call(terms.String, "replace", whole, old, replacement)
	if len(args) == 4 {
		n := terms.Truncate(terms.ToNumber(args[3]))
		parts := terms.Call(terms.ListOf(terms.String), "split", whole.Slice(one, terms.Nil), old)
		spliced := terms.Concat(whole.Slice(terms.Nil, one), join(parts.Slice(terms.Nil, n), old), replacement, join(parts.Slice(n, terms.Nil), old))
		replaced = terms.If(terms.Infix(terms.Length(parts), ">", n), spliced, whole).Unless(terms.Relate(n, "<", one), terms.BadValue)
	}
	if args[0].Is(terms.Text) && len(args) == 3 {
		return terms.If(terms.Truthy(args[1]), replaced, args[0])
	}
	return terms.If(terms.And(terms.Truthy(args[0]), terms.Truthy(args[1])), replaced, args[0])
}

func search(args []term) term {
	lower := func(x term) term { return terms.Call(terms.String, "lower", x) }
	onlyText := zero.Unless(terms.Or(notText(args[0]), notText(args[1])), terms.BadValue)
	return find(lower(args[0]), lower(args[1]), optional(args, 2, one)).After(onlyText)
}

// find counts from 1, and is an error if the part is not there.
func find(part, whole, start term) term {
	skipped := terms.Clamp(position(start).Offset(-1))
	after := terms.Literal(1)
	if !skipped.Same(zero) {
		whole, after = whole.Slice(skipped, terms.Nil), skipped.Offset(1)
	}
	at := terms.Call(terms.Whole, "positionOf", whole, part)
	return terms.Arithmetic(at, "+", after).Unless(terms.Not(terms.Infix(whole, "contains", part)), terms.BadValue)
}

// format knows only a leading $, a comma, the zeros after a point and a closing %.
// A date is written as YYYY-MM-DD whatever the format.
func format(t *translator, args []term) term {
	if args[0].Is(terms.Date) {
		return terms.Call(terms.String, "formatDate", args[0], terms.Literal("%Y-%m-%d"), terms.Literal("UTC"))
	}
	pattern, known := terms.Const[string](args[1])
	if !known {
		return t.refuse("TEXT has a translation only with a fixed format")
	}
	x, prefix, suffix, places := number(args[0]), "", "", 0
	if strings.HasPrefix(pattern, "$") {
		prefix = "$"
	}
	if strings.HasSuffix(pattern, "%") {
		x, suffix = terms.Arithmetic(x, "*", terms.Literal(100)), "%"
	}
	if parts := strings.Split(pattern, "."); len(parts) > 1 {
		if places = strings.Count(parts[1], "0"); places == 0 {
			return terms.Fail("TEXT needs a 0 after the point in its format")
		}
	}
	written := writeFixed(x, places, prefix, strings.Contains(pattern, ","))
	return terms.Concat(written, terms.Literal(suffix)).CloseWith(terms.Fail("TEXT wants a number"))
}

func writeFixed(x term, places int, prefix string, grouped bool) term {
	written := terms.Call(terms.String, "toFixed", x.Floated(), terms.Literal(places))
	if prefix == "" && !grouped {
		return written
	}
	if grouped {
		prefix += "#,##"
	}
	pattern := strings.TrimSuffix(prefix+"0."+strings.Repeat("0", places), ".")
	return terms.Call(terms.String, "formatNumber", terms.Call(terms.Fraction, "number", written), terms.Literal(pattern))
}

func fixed(t *translator, args []term) term {
	places, known := terms.Const[float64](optional(args, 1, terms.Literal(2)))
	plain, knownToo := terms.Const[bool](terms.Truthy(optional(args, 2, terms.False)))
	if !known || !knownToo || places < 0 || places > 100 {
		return t.refuse("FIXED has a translation only with fixed settings, and from 0 to 100 places")
	}
	return writeFixed(number(args[0]), int(places), "", !plain)
}

// numberValue removes only the first group separator.
func numberValue(args []term) term {
	x := args[0].OrElse(terms.Literal(""))
	digits := x.As(terms.String)
	if len(args) > 1 {
		digits = terms.Call(terms.String, "replace", digits, terms.ToString(args[1]), terms.Literal("."), one)
	}
	digits = terms.Call(terms.String, "replace", digits, terms.ToString(optional(args, 2, terms.Literal(","))), terms.Literal(""), one)
	return numberOrFromText(x, terms.ToNumber(digits))
}

// value allows a currency sign, a percent sign, spaces and commas.
func value(x term) term {
	x = x.OrElse(terms.Literal(""))
	digits := terms.Call(terms.String, "trim", x, terms.Literal(" $€£¥%"))
	for _, separator := range []string{",", " "} {
		digits = terms.Call(terms.String, "replace", digits, terms.Literal(separator), terms.Literal(""))
	}
	scale := terms.If(terms.Infix(x, "contains", terms.Literal("%")), terms.Literal(0.01), one)
	return numberOrFromText(x, terms.Arithmetic(terms.NumberOr(digits, terms.BadValue), "*", scale))
}

func numberOrFromText(x, fromText term) term {
	return terms.If(x.IsOfKind(terms.Number), x.As(x.Only(terms.Number)), terms.If(x.IsOfKind(terms.Text), fromText, failure(terms.BadValue)))
}
