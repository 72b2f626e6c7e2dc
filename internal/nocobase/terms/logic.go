package terms

import "slices"

// Infix writes one of Trellis's own comparisons, or in, contains, startsWith or endsWith.
func Infix(a Term, operator string, b Term) Term {
	left, right := a.operand(additive), b.operand(additive)
	t := compose(Boolean, comparison, left+" "+operator+" "+right, a, b)
	if opposite, ok := opposites[operator]; ok && t.code != overflow {
		t.opposite = left + " " + opposite + " " + right
	}
	return t
}

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "in": "not in"}

// Not negates a boolean.
func Not(t Term) Term {
	if holds, ok := Const[bool](t); ok {
		return Literal(!holds)
	}
	code := t.opposite
	if code == "" {
		code = "!" + t.operand(primary)
	}
	not := compose(Boolean, comparison, code, t)
	if t.binds >= comparison {
		not.opposite = t.code
	}
	return not
}

// And joins booleans, which are tested in order and only as far as needed.
func And(terms ...Term) Term { return connect(terms, " && ", conjunction, true) }

// Or is to || as [And] is to &&.
func Or(terms ...Term) Term { return connect(terms, " || ", disjunction, false) }

func connect(terms []Term, operator string, binds precedence, neutral bool) Term {
	var kept []Term
	for _, t := range terms {
		value, known := Const[bool](t)
		if known && value == neutral || len(kept) <= maxGaps && slices.ContainsFunc(kept, t.Same) {
			continue
		}
		if kept = append(kept, t); known {
			break
		}
	}
	switch len(kept) {
	case 0:
		return Literal(neutral)
	case 1:
		return kept[0]
	}
	var code []byte
	for i, t := range kept {
		if i > 0 {
			code = append(code, operator...)
		}
		if t.binds == binds {
			code = append(code, t.code...)
		} else {
			code = append(code, t.operand(comparison)...)
		}
	}
	return compose(Boolean, binds, string(code), kept...)
}

// choice keeps a conditional's parts, so that what is done to its value can be
// done to each side.
type choice struct{ test, yes, no Term }

// If chooses by a boolean. Only the chosen side is computed.
func If(test, yes, no Term) Term {
	if holds, known := Const[bool](test); known {
		if holds {
			return yes
		}
		return no
	}
	yes, no = yes.given(test), no.given(Not(test))
	if simple, ok := asConnective(test, yes, no); ok {
		return simple
	}
	if shape := yes.Or(no.Shape); !shape.May(Date) {
		yes, no = yes.dateAsText(), no.dateAsText()
	}
	code := test.operand(disjunction) + " ? " + yes.operand(disjunction) + " : " + no.operand(disjunction)
	if no.choice != nil {
		code = test.operand(disjunction) + " ? " + yes.operand(disjunction) + " : " + no.code
	}
	t := compose(yes.Or(no.Shape), loosest, code, test, yes.gapsOnlyIf(test), no.gapsOnlyIf(Not(test)))
	if t.code != overflow {
		t.choice = &choice{test, yes, no}
	}
	return t
}

// asConnective writes a choice between booleans, one of them known, with && or ||.
func asConnective(test, yes, no Term) (Term, bool) {
	if !yes.Is(Bool) || !no.Is(Bool) || yes.vector || no.vector || len(yes.gaps)+len(no.gaps) > 0 {
		return Term{}, false
	}
	if _, known := Const[bool](yes); !known {
		test, yes, no = Not(test), no, yes
	}
	holds, known := Const[bool](yes)
	if holds {
		return Or(test, no), known
	}
	return And(Not(test), no), known
}

// sides applies f to each side of a conditional, or else to the term itself.
func (t Term) sides(f func(Term) Term) Term {
	if t.choice == nil {
		return f(t)
	}
	return If(t.choice.test, t.choice.yes.sides(f), t.choice.no.sides(f))
}

// IsOfKind tests at run time for text, a number, a boolean or a list.
func (t Term) IsOfKind(kind Kind) Term {
	switch {
	case t.Is(kind):
		return True
	case !t.May(kind):
		return False
	case kind == Number:
		return Call(Boolean, "isNumber", t)
	}
	name := map[Kind]string{Text: "string", Bool: "bool", List: "array", Object: "map"}[kind]
	return Infix(Call(String, "type", t), "==", Literal(name))
}
