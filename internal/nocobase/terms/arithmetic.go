package terms

import "math"

// maxExact is where 64-bit floats stop holding every whole number.
const maxExact = 1 << 53

// Arithmetic applies + - * / % or ** to numbers. Where floats would give no finite
// number, the result has a gap.
func Arithmetic(a Term, operator string, b Term) Term {
	a, b = a.unsigned(), b.unsigned()
	shape, binds, left, right := Fraction, multiplicative, multiplicative, prefixed
	switch operator {
	case "+", "-":
		shape.Places, binds, left, right = max(a.Places, b.Places), additive, additive, multiplicative
	case "%":
		shape.Places = max(a.Places, b.Places)
	case "*":
		shape.Places = a.Places + b.Places
	case "/":
		shape.Places = a.Places + placesOfInverse(b)
	case "**":
		binds, left, right = prefixed, primary, primary
		if n, ok := Const[float64](b); ok && n >= 0 && b.Places == 0 {
			shape.Places = a.Places * int(min(n, manyPlaces))
		}
	}
	shape.Places = min(shape.Places, manyPlaces)
	t := compose(shape, binds, a.operand(left)+" "+operator+" "+b.operand(right), a, b)
	t.inexact = t.inexact || shape.Places == manyPlaces && (operator == "/" || operator == "**")

	if a.float != nil && b.float != nil && len(t.gaps) == 0 {
		f := inFloats(*a.float, operator, *b.float)
		if !(math.Abs(f) < maxExact) { // Trellis would keep more digits, or overflow.
			return number(f)
		}
		t.float = &f
		return t
	}
	switch zero := Literal(0); operator {
	case "/":
		return t.UnlessInfinite(Relate(b, "==", zero), a)
	case "%":
		return t.Unless(Relate(b, "==", zero), NaN)
	case "**":
		if negative := Relate(b, "<", zero); !negative.Same(False) {
			t = t.UnlessInfinite(both(Relate(a, "==", zero), negative), Literal(1))
		}
		t = t.Unless(IsComplexPower(a, b), NaN)
	}
	return t
}

// IsComplexPower tests for a negative base with a fraction as its exponent.
func IsComplexPower(base, exponent Term) Term {
	if exponent.Places == 0 {
		return False
	}
	return both(Relate(base, "<", Literal(0)), hasFraction(exponent))
}

// both is And for tests that cannot fail, so that either may settle it.
func both(a, b Term) Term {
	if b.Same(False) {
		return False
	}
	return And(a.WithoutGaps(), b.WithoutGaps()).After(a, b)
}

func hasFraction(t Term) Term {
	if t.float != nil {
		return Literal(*t.float != math.Trunc(*t.float))
	}
	return Infix(t, "!=", Call(Whole, "trunc", t))
}

// unsigned forgets the sign of an infinity, which further arithmetic may change.
func (t Term) unsigned() Term {
	return t.mapGaps(func(gap Gap) Gap {
		if gap.Is == Infinity {
			gap.sign = Literal(0)
		}
		return gap
	})
}

// placesOfInverse is how many decimal places dividing by t can add.
func placesOfInverse(t Term) int {
	if divisor, ok := Const[float64](t); ok && t.Places == 0 && divisor != 0 {
		for places := range resultPlaces {
			if math.Mod(math.Pow10(places), divisor) == 0 {
				return places
			}
		}
	}
	return manyPlaces
}

func inFloats(a float64, operator string, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return math.Mod(a, b)
	}
	return math.Pow(a, b)
}

// Offset adds a small whole number, working it out now if it can.
func (t Term) Offset(by int) Term {
	if n, ok := Const[float64](t); ok {
		return number(n + float64(by))
	}
	if by < 0 {
		return Arithmetic(t, "-", Literal(-by))
	}
	return Arithmetic(t, "+", Literal(by))
}

// Negate changes a number's sign.
func Negate(t Term) Term {
	if n, ok := Const[float64](t); ok {
		return number(-n)
	}
	negated := compose(t.Only(Number), prefixed, "-"+t.operand(primary), t).mapGaps(func(gap Gap) Gap {
		if gap.Is == Infinity {
			gap.sign = Negate(gap.sign)
		}
		return gap
	})
	if t.float != nil {
		negated.float = new(-*t.float)
	}
	return negated
}

// Approximate applies a function that is computed in floats, such as sqrt.
func Approximate(name string, args ...Term) Term {
	t := Call(Fraction, name, args...).unsigned()
	t.inexact = true
	return t
}

// Settled removes the error that a third leaves when it is multiplied by three,
// which floats do not show, before it can tip a comparison or a rounding.
func (t Term) Settled() Term {
	if !t.inexact || !t.Is(Number) {
		return t
	}
	const places = 12
	settled := Call(Shape{Kinds: Number, Places: places}, "round", t, Literal(places))
	settled.inexact = false
	return settled
}

// Floated gives arithmetic on literals the value that floats give it, where
// Trellis's decimals would give another.
func (t Term) Floated() Term {
	if t.float == nil || t.literal || len(t.gaps) > 0 {
		return t
	}
	if floated := number(*t.float); !fold(t).Same(floated) {
		return floated
	}
	t.inexact = false
	return t
}

// Round applies round, floor or the like, to the given places.
func Round(name string, t, places Term) Term {
	t = t.Floated().Settled()
	n, known := Const[float64](places)
	switch {
	case !known:
		return Call(t.Only(Number), name, t, Truncate(places))
	case t.Is(Number) && float64(t.Places) <= n && !t.literal:
		return t
	case n == 0:
		return Call(Whole, name, t)
	}
	return Call(Shape{Kinds: Number, Places: int(min(max(n, 0), manyPlaces))}, name, t, Truncate(places))
}

// Truncate drops a number's fraction, if it can have one.
func Truncate(t Term) Term {
	if n, ok := Const[float64](t); ok {
		return number(math.Trunc(n))
	}
	if t.Places == 0 {
		return t
	}
	return Call(Whole, "trunc", t.Settled())
}

// Clamp gives a whole number that is at least zero.
func Clamp(t Term) Term {
	if n, ok := Const[float64](Truncate(t)); ok {
		return number(max(n, 0))
	}
	return Call(Whole, "max", Truncate(t), Literal(0))
}

// Relate compares numbers, now if both are known.
func Relate(a Term, operator string, b Term) Term {
	if a.float != nil && b.float != nil && len(a.gaps)+len(b.gaps) == 0 {
		return Literal(holds(*a.float, operator, *b.float))
	}
	return Infix(a, operator, b)
}

func holds(a float64, operator string, b float64) bool {
	switch operator {
	case "<":
		return a < b
	case "<=":
		return a <= b
	case ">":
		return a > b
	case ">=":
		return a >= b
	}
	return (a == b) == (operator == "==")
}

// Logarithm applies ln, log2 or log10, with gaps for zero and below.
func Logarithm(name string, x Term) Term {
	zero := Literal(0)
	return Approximate(name, x).UnlessInfinite(Relate(x, "==", zero), Literal(-1)).Unless(Relate(x, "<", zero), NaN)
}

// Decimal leaves arithmetic on literals to Trellis, for a language that allows
// for the errors of floats.
func (t Term) Decimal() Term {
	if !t.literal {
		t.float = nil
	}
	return t
}
