package terms

import (
	"math"
	"slices"
	"strings"
	"time"
)

// textual holds the kinds that JavaScript takes as text where kinds are mixed.
const textual = Text | Container

// Truthy is JavaScript's test of a value.
func Truthy(t Term) Term {
	truthy := t
	switch value, isLiteral := t.WithoutGaps().Value(); {
	case isLiteral:
		truthy = Literal(value != nil && value != false && value != "" && value != 0.0).After(t)
	case t.Is(Bool) || t.Kinds == 0:
	case t.Is(Bool | Nothing):
		truthy = Infix(t, "==", True)
	case t.Is(Number):
		truthy = Infix(t.Floated().Settled(), "!=", Literal(0))
	default:
		truthy = Call(Boolean, "truthy", t)
	}
	return truthy.As(Boolean).Close(func(gap Gap) Term {
		if gap.Is == Infinity {
			return Relate(gap.sign, "!=", Literal(0))
		}
		return Literal(gap.IsError())
	})
}

// ToNumber is JavaScript's conversion: null is 0, and what is missing or cannot be
// read is NaN.
func ToNumber(t Term) Term {
	t = t.Rename(func(gap Gap) string {
		if gap.IsError() {
			return NaN
		}
		return gap.Is
	})
	return NumberOr(t, NaN).Unless(Not(t.WithoutGaps().Present()), NaN)
}

// NumberOr reads a number, with null as 0, and has a gap where it cannot.
func NumberOr(t Term, gap string) Term {
	if t.Is(Date|Nothing) && t.May(Date) {
		return If(Not(t.WithoutGaps().notNull()), Literal(0), t.Method(Whole, "UnixMilli"))
	}
	filled := t.OrElse(Literal(0))
	switch _, isLiteral := filled.Value(); {
	case filled.Is(Number) || filled.Kinds == 0:
		return filled
	case isLiteral:
		if read := fold(Call(Fraction, "toNumber", filled, Nil)); read.Is(Number) {
			return read
		}
		return Literal(0).Unless(True, gap)
	case filled.Is(Number | Bool):
		return Call(filled.Without(Bool).With(Number), "toNumber", filled)
	}
	read := t.named(Call(Fraction, "toNumber", filled, Nil))
	return read.Unless(Infix(read, "==", Nil), gap)
}

func (t Term) notNull() Term {
	if !t.May(Nothing) || t.Is(Nothing) {
		return Literal(!t.May(Nothing)).After(t)
	}
	return Infix(t, "!=", Nil)
}

// IsNull tests for null or missing.
func (t Term) IsNull() Term { return Not(t.notNull()) }

// ToText is how JavaScript joins a value into a list's text: null is empty.
func ToText(t Term) Term {
	t = t.Floated()
	switch _, isLiteral := t.Value(); {
	case t.Is(Text) || t.Kinds == 0:
		return t.As(String)
	case isLiteral && t.Is(Nothing):
		return Literal("")
	case isLiteral:
		return Literal(t.code)
	case t.Is(Text | Nothing):
		return t.OrElse(Literal(""))
	case t.May(Date):
		const long = "%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)"
		return If(t.IsNull(), Literal(""), Call(String, "formatDate", t, Literal(long), Literal("UTC")))
	}
	return Call(String, "toText", t)
}

// ToString is JavaScript's String(): null and the rest are spelled out.
func ToString(t Term) Term {
	spelled := t.As(t.Stored()).OrElse(Literal("null"))
	if t.May(Date) {
		spelled = If(t.IsNull(), Literal("null"), ToText(t.As(Instant)))
	}
	return If(t.WithoutGaps().Present(), ToText(spelled), Literal("undefined")).Close(SpellGap)
}

// SpellGap gives a gap's value as text.
func SpellGap(gap Gap) Term {
	switch zero := Literal(0); {
	case gap.IsError():
		return Literal("Error: " + gap.Is)
	case gap.Is == Infinity:
		return If(Relate(gap.sign, ">", zero), Literal(Infinity), If(Relate(gap.sign, "<", zero), Literal("-"+Infinity), Literal(NaN)))
	}
	return Literal(NaN)
}

// Concat joins texts.
func Concat(texts ...Term) Term {
	empty := Literal("")
	kept := slices.DeleteFunc(slices.Clone(texts), empty.Same)
	switch len(kept) {
	case 0:
		return empty.After(texts...)
	case 1:
		return kept[0].After(texts...)
	}
	codes := make([]string, len(kept))
	for i, text := range kept {
		codes[i] = text.operand(additive)
	}
	return compose(String, additive, strings.Join(codes, " + "), texts...)
}

// Add is JavaScript's +.
func Add(a, b Term) Term {
	switch {
	case a.Is(textual|Date) || b.Is(textual|Date):
		return Concat(ToString(a), ToString(b))
	case !a.May(textual|Date) && !b.May(textual|Date):
		return Arithmetic(ToNumber(a), "+", ToNumber(b))
	}
	sum := Call(Shape{Kinds: Number | Text, Places: max(a.Places, b.Places)}, "plus", a.unsigned(), b.unsigned())
	if !a.May(Missing) && !b.May(Missing) {
		return sum
	}
	return sum.Unless(Or(Not(a.WithoutGaps().Present()), Not(b.WithoutGaps().Present())), NaN)
}

// ToDate reads text as a date and a number through the function. It has a gap
// for anything else.
func ToDate(t Term, fromNumber func(Term) Term, gap string) Term {
	switch {
	case t.Is(Date):
		return t
	case t.Is(Number):
		return fromNumber(t)
	}
	read := Call(Instant, "toDate", t, Literal("mdy"))
	if _, isLiteral := t.Value(); isLiteral {
		date, _ := evaluate(read)
		text, _ := date.(string)
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return read.Unless(True, gap)
		}
		return read
	}
	read = If(t.IsOfKind(Number), fromNumber(t.As(t.Only(Number))), read)
	return read.Unless(Infix(read, "==", Nil), gap)
}

// FromMillis is the date that JavaScript makes of a number.
func FromMillis(t Term) Term {
	return Call(Instant, "fromUnix", Arithmetic(t, "/", Literal(1000)))
}

// Bitwise applies one of JavaScript's 32-bit operators, by the name of Trellis's function.
func Bitwise(name string, operands ...Term) Term {
	small := name != "bitshl"
	operands = Each(operands, func(t Term) Term {
		t = Truncate(ToNumber(t)).CloseWith(Literal(0))
		n, known := Const[float64](t)
		small = small && known && math.Abs(n) <= math.MaxInt32
		return t
	})
	result := Call(Whole, name, operands...)
	if small {
		return result
	}
	const sign = 1 << 31
	return Arithmetic(Call(Whole, "mod", Arithmetic(result, "+", Literal(sign)), Literal(2*sign)), "-", Literal(sign))
}
