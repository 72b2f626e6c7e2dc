package formulajs

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var (
	escape        = regexp.MustCompile(`(\\u[[:xdigit:]]{4})+|\\u\{[[:xdigit:]]{1,6}\}|\\x[[:xdigit:]]{2}|\\(?s:.)`)
	simpleEscapes = map[string]string{"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\x00", "\n": ""}
)

// text reads the inside of a string literal.
func (t *translator) text(source []byte) term {
	return terms.Literal(escape.ReplaceAllStringFunc(string(source), func(escaped string) string {
		if meaning, ok := simpleEscapes[escaped[1:]]; ok {
			return meaning
		}
		if escaped[1] != 'u' && escaped[1] != 'x' || len(escaped) == 2 {
			return escaped[1:]
		}
		var units []uint16
		for digits := range strings.FieldsFuncSeq(escaped, func(r rune) bool { return strings.ContainsRune(`\ux{}`, r) }) {
			code, _ := strconv.ParseInt(digits, 16, 32) // The pattern has checked them.
			if code > 0xffff {
				return string(rune(code))
			}
			units = append(units, uint16(code))
		}
		return string(utf16.Decode(units))
	}))
}

func (t *translator) template(n *js.TemplateExpr) term {
	if n.Tag != nil {
		return t.unsupported(n)
	}
	// A part starts with ` or }, and ends with ${ or `.
	var parts []term
	for _, part := range n.List {
		parts = append(parts, t.text(part.Value[1:len(part.Value)-2]), terms.ToString(t.translate(part.Expr)))
	}
	return terms.Concat(append(parts, t.text(n.Tail[1:len(n.Tail)-1]))...)
}

func (t *translator) array(n *js.ArrayExpr) term {
	var lists, items []term
	for _, element := range n.List {
		switch {
		case element.Value == nil:
			items = append(items, terms.Nil)
		case element.Spread:
			lists, items = append(lists, terms.Array(items...), t.spread(element.Value)), nil
		default:
			items = append(items, t.translate(element.Value))
		}
	}
	if lists == nil {
		return terms.Array(items...)
	}
	return terms.Call(anyList, "concat", append(lists, terms.Array(items...))...)
}

// spread translates what follows ... in a list, where a Set drops what is repeated.
func (t *translator) spread(expression js.IExpr) term {
	if set, isNew := expression.(*js.NewExpr); isNew && t.globalName(set.X) == "Set" && set.Args != nil && len(set.Args.List) == 1 {
		return terms.Call(anyList, "uniq", t.arguments(*set.Args)[0])
	}
	return t.translate(expression)
}

func (t *translator) object(n *js.ObjectExpr) term {
	members := make([]terms.Member, len(n.List))
	for i, property := range n.List {
		if property.Name == nil || property.Init != nil {
			return t.unsupported(n)
		}
		switch name := property.Name; {
		case name.Computed != nil:
			members[i].Name = terms.ToString(t.translate(name.Computed))
		case name.Literal.TokenType == js.StringToken:
			members[i].Name = t.literal(&name.Literal)
		default:
			members[i].Name = terms.Literal(string(name.Literal.Data))
		}
		members[i].Value = t.translate(property.Value)
	}
	return terms.Map(members...)
}

var (
	anyList = terms.ListOf(terms.Anything)
	// maybe is the shape of a member, which may not be there.
	maybe = terms.Anything.With(terms.Missing)
)

// receiver translates what a member is read from. It fails on null, unless the
// chain of members has a ?. in it.
func (t *translator) receiver(expression js.IExpr, optional bool) term {
	value := t.translate(expression)
	switch {
	case optional || inOptionalChain(expression):
		return value
	case value.Trusted:
		return value.As(value.Without(terms.Nothing))
	}
	return value.NotNull()
}

func inOptionalChain(expression js.IExpr) bool {
	switch n := expression.(type) {
	case *js.DotExpr:
		return n.Optional || inOptionalChain(n.X)
	case *js.IndexExpr:
		return n.Optional || inOptionalChain(n.X)
	}
	return false
}

func (t *translator) dot(n *js.DotExpr) term {
	name := t.globalName(n)
	if value, ok := constants[name]; ok {
		return terms.Literal(value)
	}
	if name != "" {
		return t.unsupported(n)
	}
	return member(t.receiver(n.X, n.Optional), n.Y.String())
}

func member(object term, name string) term {
	switch {
	case name == "length" && object.Is(terms.Text|terms.List):
		return terms.Length(object)
	case name == "length": // Only an odd object has a length that is not a number.
		return terms.Call(terms.Fraction.With(terms.Missing), "lengthOf", object)
	case !object.May(terms.Object) && object.Kinds != 0:
		return terms.Undefined
	}
	return object.Path(maybe, name)
}

func (t *translator) index(n *js.IndexExpr) term {
	object, key := t.receiver(n.X, n.Optional), t.translate(n.Y)
	if name, ok := terms.Const[string](key); ok {
		return member(object, name)
	}
	element := object.Index(object.Item().With(terms.Missing), key)
	if !key.Is(terms.Number) {
		return element
	}
	character := terms.If(terms.Infix(key, "<", terms.Length(object)), object.As(terms.String).Slice(key, key.Offset(1)), terms.Undefined)
	return terms.If(terms.Relate(key, "<", zero), terms.Undefined, terms.If(object.IsOfKind(terms.Text), character, element))
}
