// Package terms builds the text of Trellis expressions, and tracks what kinds of
// value each part can have, so that a conversion is written only where one can
// be needed. It also holds JavaScript's conversions and comparisons, which all of
// NocoBase's languages share.
package terms

import (
	"slices"
	"strings"
)

// A Term is a piece of an expression. The zero Term is not valid.
type Term struct {
	Shape

	code  string
	binds precedence
	// opposite is the code of the negation, where that is plainer than a "!".
	opposite string

	literal bool
	value   any // of a literal
	// float is what 64-bit floats make of arithmetic on literals.
	float *float64
	// inexact is set once a result has been rounded to a float, as a third is.
	inexact bool
	// vector is set if what is taken for a number or a boolean may be a vector of them.
	vector bool

	origin *origin // of a path
	choice *choice // of a conditional
	gaps   []Gap
	lets   []binding
}

// A binding names a value once, at the start of the whole expression. It must be
// one that cannot fail.
type binding struct{ name, code string }

// How tightly a term holds together, loosest first.
type precedence uint8

const (
	loosest precedence = iota // ?: and let
	coalescing
	disjunction
	conjunction
	comparison
	additive
	multiplicative
	prefixed
	primary
)

const (
	maxCode = 64 << 10
	maxGaps = 200
	// overflow stands for code past the limits. Guards repeat their operands, so
	// without it deep nesting would take exponential time. No literal holds it.
	overflow = "\x00"
)

// compose makes a term of code that was written from the operands.
func compose(shape Shape, binds precedence, code string, operands ...Term) Term {
	t := Term{Shape: shape, code: code, binds: binds}
	for _, operand := range operands {
		t.inexact = t.inexact || operand.inexact && shape.May(Number)
		t.vector = t.vector || operand.vector && shape.May(Number|Bool)
		t.gaps = addGaps(t.gaps, operand.gaps...)
		t.lets = addLets(t.lets, operand.lets)
	}
	if len(code) > maxCode || len(t.gaps) > maxGaps || len(t.lets) > maxGaps || strings.Contains(code, overflow) {
		return Term{Shape: shape, code: overflow, binds: primary}
	}
	return t
}

func addLets(lets, more []binding) []binding {
	for _, let := range more {
		if !slices.Contains(lets, let) {
			lets = append(slices.Clip(lets), let)
		}
	}
	return lets
}

// operand gives the term's code for a place that needs the given precedence.
func (t Term) operand(least precedence) string {
	if t.binds < least {
		return "(" + t.code + ")"
	}
	return t.code
}

// Code gives the whole expression, or false if it has grown too long. The term
// must have no gaps left.
func (t Term) Code() (string, bool) {
	var code strings.Builder
	for _, let := range t.lets {
		code.WriteString("let " + let.name + " = " + let.code + ";\n")
	}
	code.WriteString(t.code)
	return code.String(), code.Len() <= maxCode && !strings.Contains(t.code, overflow)
}

// Same reports whether two terms are written alike.
func (t Term) Same(other Term) bool { return t.code == other.code }

// As gives the term a shape that is known from its context.
func (t Term) As(shape Shape) Term {
	t.Shape = shape
	return t
}

// Call applies a function.
func Call(shape Shape, name string, args ...Term) Term {
	return compose(shape, primary, name+"("+commas(args)+")", args...)
}

// Method applies a method of dates.
func (t Term) Method(shape Shape, name string) Term {
	return compose(shape, primary, t.operand(primary)+"."+name+"()", t)
}

// Fail is a term that fails the job.
func Fail(message string) Term { return Call(Shape{}, "fail", Literal(message)) }

// Name reads a variable, such as one that [Let] declares.
func Name(shape Shape, name string) Term { return compose(shape, primary, name) }

// Let declares a variable for the body, whose gaps must not mention it.
func Let(name string, value, body Term) Term {
	code := "let " + name + " = " + value.operand(coalescing) + "; " + body.code
	return compose(body.Shape, loosest, code, value, body)
}

// Index reads a computed position or name.
func (t Term) Index(shape Shape, index Term) Term {
	return compose(shape, primary, t.operand(primary)+"["+index.code+"]", t, index)
}

// Slice cuts a list, or text by JavaScript's count. A bound that is null is left out.
func (t Term) Slice(from, to Term) Term {
	if t.May(Text) {
		if to.Is(Null) {
			return Call(t.Shape, "sliceOf", t, from)
		}
		return Call(t.Shape, "sliceOf", t, from.OrElse(Literal(0)), to)
	}
	bound := func(b Term) string {
		if b.Is(Null) {
			return ""
		}
		return b.operand(additive)
	}
	return compose(t.Shape, primary, t.operand(primary)+"["+bound(from)+":"+bound(to)+"]", t, from, to)
}

// Length is that of a list, or of text by JavaScript's count.
func Length(t Term) Term {
	if t.May(Text) {
		return Call(Whole, "lengthOf", t)
	}
	return Call(Whole, "len", t)
}

// Span is the list of whole numbers from one to another.
func Span(from, to Term) Term {
	return compose(ListOf(Whole), comparison, from.operand(primary)+".."+to.operand(primary), from, to)
}

// OrElse is t ?? fallback.
func (t Term) OrElse(fallback Term) Term {
	switch {
	case !t.May(Nothing):
		return t
	case t.Is(Nothing):
		return fallback
	}
	code := t.operand(primary) + " ?? " + fallback.operand(prefixed)
	return compose(t.Without(Nothing).Or(fallback.Shape), coalescing, code, t, fallback)
}

func commas(terms []Term) string {
	codes := make([]string, len(terms))
	for i, t := range terms {
		codes[i] = t.code
	}
	return strings.Join(codes, ", ")
}

// Each applies f to every term.
func Each(terms []Term, f func(Term) Term) []Term {
	results := make([]Term, len(terms))
	for i, t := range terms {
		results[i] = f(t)
	}
	return results
}
