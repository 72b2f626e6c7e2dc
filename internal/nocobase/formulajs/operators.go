package formulajs

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var (
	zero = terms.Literal(0)
	one  = terms.Literal(1)
)

var bitwise = map[string]string{"&": "bitand", "|": "bitor", "^": "bitxor", "<<": "bitshl", ">>": "bitshr"}

func (t *translator) unary(n *js.UnaryExpr) term {
	switch n.Op {
	case js.NotToken:
		return terms.Not(terms.Truthy(t.translate(n.X)))
	case js.NegToken:
		return terms.Negate(terms.ToNumber(t.translate(n.X)))
	case js.PosToken:
		return terms.ToNumber(t.translate(n.X))
	case js.BitNotToken:
		return terms.Bitwise("bitnot", t.translate(n.X))
	case js.TypeofToken:
		return typeOf(t.translate(n.X))
	}
	return t.unsupported(n)
}

func typeOf(value term) term {
	name := terms.If(value.IsOfKind(terms.Bool), terms.Literal("boolean"), terms.Literal("object"))
	name = terms.If(value.IsOfKind(terms.Text), terms.Literal("string"), name)
	name = terms.If(value.IsOfKind(terms.Number), terms.Literal("number"), name)
	return terms.If(value.Present(), name, terms.Literal("undefined")).After(value).Close(func(gap terms.Gap) term {
		if gap.IsError() {
			return terms.Literal("object")
		}
		return terms.Literal("number")
	})
}

func (t *translator) binary(n *js.BinaryExpr) term {
	if n.Op == js.EqToken {
		return t.assignment(n)
	}
	a, sign, b := t.translate(n.X), n.Op.String(), t.translate(n.Y)
	switch sign {
	case "+":
		return terms.Add(a, b)
	case "-", "*", "/", "%", "**":
		return terms.Arithmetic(terms.ToNumber(a), sign, terms.ToNumber(b))
	case "<", "<=", ">", ">=":
		return terms.Order(a, sign, b)
	case "==":
		return terms.LooseEqual(a, b)
	case "!=":
		return terms.Not(terms.LooseEqual(a, b))
	case "===":
		return terms.StrictEqual(a, b)
	case "!==":
		return terms.Not(terms.StrictEqual(a, b))
	case "&&":
		if a.Is(terms.Bool) && !a.HasGaps() {
			return terms.If(a, b, terms.False)
		}
		return terms.If(terms.Truthy(a), b, a)
	case "||":
		if a.Is(terms.Bool) && !a.HasGaps() {
			return terms.If(a, terms.True, b)
		}
		return terms.If(terms.Truthy(a), a.As(a.Without(terms.Nothing)), b)
	case "??":
		if b.HasGaps() {
			return terms.If(a.IsNull(), b, a)
		}
		return a.OrElse(b)
	}
	if name, ok := bitwise[sign]; ok {
		return terms.Bitwise(name, a, b)
	}
	return t.unsupported(n)
}

// assignment is what becomes of = where a spreadsheet's comparison was meant.
func (t *translator) assignment(n *js.BinaryExpr) term {
	switch target := n.X.(type) {
	case *js.Var:
		if target.Uses == 1 && t.paths[string(target.Data)] != "" {
			return t.translate(n.Y)
		}
	case *js.LiteralExpr, *js.BinaryExpr, *js.CallExpr:
		return t.broken("= assigns in formula.js; == compares")
	}
	return t.refuse("an assignment has no translation; == compares")
}
