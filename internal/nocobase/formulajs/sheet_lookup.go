package formulajs

import (
	"regexp"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var lookupFunctions = map[string]function{
	"COUNTIF": {2, 2, func(t *translator, a []term) term {
		return terms.Call(terms.Whole, "count", terms.Flatten(a[0]), t.criterion(terms.Flatten(a[0]), a[1]))
	}},
	"SUMIF": {2, 3, sumIf},
	"LARGE": ranked("desc", failure(terms.BadValue)),
	"SMALL": ranked("asc", terms.Undefined),
}

var criterionForm = regexp.MustCompile(`^(<>|[<>]=?|=|)([^<>=*]+)$`)

// criterion tests an element of the list against a fixed one such as ">5" or "paid".
func (t *translator) criterion(list, criterion term) term {
	written, _ := terms.Const[string](terms.ToText(criterion))
	parts := criterionForm.FindStringSubmatch(written)
	if parts == nil {
		return t.refuse(`a criterion has a translation only if it is fixed, such as ">5" or "paid"`)
	}
	item, wanted := terms.Name(list.Item(), "#"), terms.Literal(parts[2])
	if asNumber := terms.ToNumber(wanted); !asNumber.HasGaps() {
		wanted = asNumber
	}
	switch parts[1] {
	case "", "=":
		return terms.LooseEqual(item, wanted)
	case "<>":
		return terms.Not(terms.LooseEqual(item, wanted))
	}
	return terms.Order(item, parts[1], wanted)
}

func sumIf(t *translator, args []term) term {
	tested := terms.Flatten(args[0])
	amount := terms.Name(tested.Item(), "#")
	if len(args) == 3 {
		amount = terms.Flatten(args[2]).Index(terms.Anything, terms.Name(terms.Whole, "#index"))
	}
	return terms.Call(terms.Fraction, "sum", tested, terms.If(t.criterion(tested, args[1]), amount.OrElse(zero), zero))
}

// ranked is LARGE or SMALL.
func ranked(order string, beyond term) function {
	return simple(2, 2, func(args []term) term {
		numbers, rank := numbersIn(args[:1]), terms.Truncate(number(args[1]))
		found := terms.Call(numbers.Shape, "sort", numbers, terms.Literal(order)).Index(numbers.Item(), rank.Offset(-1))
		return terms.If(terms.Relate(rank, "<", one), terms.Undefined, terms.If(terms.Infix(terms.Length(numbers), "<", rank), beyond, found))
	})
}
