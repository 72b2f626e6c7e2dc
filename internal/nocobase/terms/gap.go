package terms

import "slices"

// A Gap is a case in which JavaScript has a value that JSON lacks. The term's own
// code is not valid there, so gaps pass from operands to results until
// [Term.Close] gives them a value. They are tested in order.
type Gap struct {
	// Is names the value: NaN, Infinity, or a spreadsheet's error such as #VALUE!.
	Is string

	when Term
	// sign is a number with the sign of an infinity, or 0 where that is NaN.
	sign Term
}

// The values of gaps.
const (
	NaN      = "NaN"
	Infinity = "Infinity"

	BadValue     = "#VALUE!"
	BadNumber    = "#NUM!"
	ZeroDivisor  = "#DIV/0!"
	NotAvailable = "#N/A"
)

// IsError reports whether the value is a spreadsheet's error.
func (g Gap) IsError() bool { return g.Is[0] == '#' }

func addGaps(gaps []Gap, more ...Gap) []Gap {
	for _, gap := range more {
		holds, known := Const[bool](gap.when)
		if (holds || !known) && !slices.ContainsFunc(gaps, func(g Gap) bool { return g.when.Same(gap.when) }) {
			gaps = append(slices.Clip(gaps), gap)
		}
	}
	return gaps
}

// Unless adds a gap.
func (t Term) Unless(when Term, is string) Term { return t.withGap(Gap{Is: is, when: when}) }

// UnlessInfinite adds a gap where the value is infinite, with the sign of a number.
func (t Term) UnlessInfinite(when, sign Term) Term {
	return t.withGap(Gap{Is: Infinity, when: when, sign: sign.WithoutGaps()})
}

func (t Term) withGap(gap Gap) Term {
	if holds, known := Const[bool](gap.when); known && !holds {
		return t
	}
	inherited := gap.when.gaps
	gap.when = gap.when.WithoutGaps()
	t.gaps, t.choice = addGaps(addGaps(t.gaps, inherited...), gap), nil
	t.lets = addLets(t.lets, gap.when.lets)
	return t
}

// WithoutGaps gives the term for a place where its gaps have been tested already.
func (t Term) WithoutGaps() Term {
	if len(t.gaps) > 0 {
		t.gaps, t.choice = nil, nil
	}
	return t
}

// After makes the gaps of the others the term's own, ahead of those that it has.
func (t Term) After(others ...Term) Term {
	inherited := compose(t.Shape, primary, "", others...)
	if inherited.code == overflow {
		return inherited
	}
	if len(inherited.gaps) > 0 {
		t.gaps, t.choice = addGaps(inherited.gaps, t.gaps...), nil
	}
	t.lets = addLets(t.lets, inherited.lets)
	return t
}

// given drops the gaps that cannot hold once the test has been passed.
func (t Term) given(test Term) Term {
	if len(t.gaps) == 0 {
		return t
	}
	failed := Not(test)
	t.gaps = slices.DeleteFunc(slices.Clone(t.gaps), func(gap Gap) bool {
		return gap.when.Same(failed) || slices.ContainsFunc(test.gaps, func(tested Gap) bool { return tested.when.Same(gap.when) })
	})
	return t
}

func (t Term) gapsOnlyIf(test Term) Term {
	return t.mapGaps(func(gap Gap) Gap {
		gap.when = And(test.WithoutGaps(), gap.when)
		return gap
	})
}

func (t Term) mapGaps(change func(Gap) Gap) Term {
	if len(t.gaps) == 0 {
		return t
	}
	gaps := make([]Gap, len(t.gaps))
	for i, gap := range t.gaps {
		gaps[i] = change(gap)
	}
	t.gaps, t.choice = gaps, nil
	return t
}

// Rename gives each gap the value that the function names.
func (t Term) Rename(rename func(Gap) string) Term {
	return t.mapGaps(func(gap Gap) Gap {
		gap.Is = rename(gap)
		return gap
	})
}

// Close gives a term without gaps, which has a stand-in for each.
func (t Term) Close(standIn func(Gap) Term) Term {
	if t.choice != nil && len(t.choice.test.gaps) == 0 {
		return If(t.choice.test, t.choice.yes.Close(standIn), t.choice.no.Close(standIn))
	}
	closed, gaps := t.WithoutGaps(), t.gaps
	for len(gaps) > 0 {
		// Neighbours with the same stand-in share a test.
		value, tests := standIn(gaps[len(gaps)-1]), []Term{}
		for len(gaps) > 0 && standIn(gaps[len(gaps)-1]).Same(value) {
			tests, gaps = slices.Insert(tests, 0, gaps[len(gaps)-1].when), gaps[:len(gaps)-1]
		}
		closed = If(Or(tests...), value, closed)
	}
	return closed
}

// CloseWith has one stand-in for all gaps.
func (t Term) CloseWith(value Term) Term { return t.Close(func(Gap) Term { return value }) }

// InGap tests whether the value is one of the gaps that the filter keeps.
func (t Term) InGap(keep func(Gap) bool) Term {
	return False.After(t).Close(func(gap Gap) Term { return Literal(keep(gap)) })
}

// Errors keeps only the gaps that are errors. Each is still tested only where
// those before it do not hold.
func (t Term) Errors() Term {
	var kept []Gap
	var passed []Term
	for _, gap := range t.gaps {
		if !gap.IsError() {
			passed = append(passed, Not(gap.when))
			continue
		}
		gap.when = And(append(slices.Clip(passed), gap.when)...)
		kept = addGaps(kept, gap)
	}
	t.gaps, t.choice = kept, nil
	return t
}

// WithoutErrors is for a place where [Term.Errors] have been tested already.
func (t Term) WithoutErrors() Term {
	if slices.ContainsFunc(t.gaps, Gap.IsError) {
		t.gaps, t.choice = slices.DeleteFunc(slices.Clone(t.gaps), Gap.IsError), nil
	}
	return t
}

// HasGaps reports whether the term has any gap.
func (t Term) HasGaps() bool { return len(t.gaps) > 0 }

// IsNaN tests a number.
func (t Term) IsNaN() Term {
	return False.After(t).Close(func(gap Gap) Term {
		if gap.Is == Infinity {
			return Relate(gap.sign, "==", Literal(0))
		}
		return True
	})
}

// Plain gives the value as JSON carries it: what is not a finite number is null,
// an error is an empty object, and a date is text.
func (t Term) Plain() Term {
	plain := t.Floated().sides(Term.dateAsText).Close(func(gap Gap) Term {
		if gap.IsError() {
			return Map()
		}
		return Nil
	})
	if t.Is(Date) && len(t.gaps) == 0 {
		return plain.As(t.Shape)
	}
	return plain
}

// dateAsText writes a computed date as JavaScript does. A stored one is such text already.
func (t Term) dateAsText() Term {
	if !t.Is(Date) || t.origin != nil {
		return t
	}
	return ISO(t)
}

// ISO writes a date in UTC, to the millisecond.
func ISO(date Term) Term {
	text := Call(String, "formatDate", date, Literal("%Y-%m-%dT%H:%M:%S.%LZ"), Literal("UTC"))
	text.origin = &origin{} // so that it is not written again
	return text
}

// resultPlaces is how many decimals NocoBase keeps of a numeric result.
const resultPlaces = 9

// Result is [Term.Plain] for the value of a whole expression.
func (t Term) Result() Term {
	rounded := t.sides(func(side Term) Term {
		if side.vector && side.May(Number) {
			side.Kinds, side.item, side.vector = side.Kinds|List, nil, false
		}
		if !side.May(Number) || side.Places <= resultPlaces {
			side.float = nil
			return side
		}
		name, shape := "roundIfNumber", side.Shape
		if shape.Places = resultPlaces; side.Is(Number) {
			name = "round"
		}
		return Call(shape, name, side, Literal(resultPlaces))
	}).Plain()
	return rounded.As(rounded.Stored())
}
