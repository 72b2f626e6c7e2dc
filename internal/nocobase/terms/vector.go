package terms

// Numeric reads a value as a number, or if it is a list as a vector. Arithmetic is
// written alike for both, so the term counts as a number until it is a result.
func Numeric(t Term) Term {
	numeric := Call(Fraction, "numeric", t)
	numeric.vector = true
	return numeric
}

// Listing gives a term that may be a vector as one that may be a list.
func (t Term) Listing() Term {
	if !t.vector || !t.Is(Number) {
		return t
	}
	value := t.WithoutGaps()
	value.vector = false
	return If(Call(Boolean, "isNumber", value), value, Call(ListOf(Fraction), "toList", value)).After(t)
}
