package terms

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trellis-workflow/trellis/variables"
)

// The literals that are not numbers or text.
var (
	True      = Term{Shape: Boolean, code: "true", binds: primary, literal: true, value: true}
	False     = Term{Shape: Boolean, code: "false", binds: primary, literal: true, value: false}
	Nil       = Term{Shape: Shape{Kinds: Null}, code: "null", binds: primary, literal: true}
	Undefined = Nil.As(Shape{Kinds: Missing})
)

// Literal writes null, a boolean, a number or text.
func Literal(value any) Term {
	t := Term{binds: primary, literal: true, value: value}
	switch v := value.(type) {
	case nil:
		t.Kinds, t.code = Null, "null"
	case bool:
		t.Kinds, t.code = Bool, strconv.FormatBool(v)
	case string:
		t.Kinds, t.code = Text, quote(v)
	case int:
		return number(float64(v))
	case float64:
		return number(v)
	default:
		f, _ := strconv.ParseFloat(variables.Text(v), 64) // Out of range, it is infinite.
		return number(f)
	}
	return t
}

func number(f float64) Term {
	switch {
	case math.IsNaN(f):
		return number(0).Unless(True, NaN)
	case math.IsInf(f, 0):
		return number(0).UnlessInfinite(True, number(math.Copysign(1, f)))
	case f == 0:
		f = 0 // and not -0
	}
	_, decimals, _ := strings.Cut(strconv.FormatFloat(f, 'f', -1, 64), ".")
	t := Term{Shape: Shape{Kinds: Number, Places: len(decimals)}, code: variables.Text(f), binds: primary, literal: true, value: f, float: &f}
	if f < 0 {
		t.binds = prefixed
	}
	return t
}

// quote writes text so that no part of it can be taken for a placeholder.
func quote(text string) string {
	var code strings.Builder
	var previous rune
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			code.WriteString(`\` + string(r))
		case r == '\n':
			code.WriteString(`\n`)
		case r <= 0xffff && !unicode.IsPrint(r), r == previous && (r == '<' || r == '{'):
			fmt.Fprintf(&code, `\u%04x`, r)
		default:
			code.WriteRune(r)
		}
		previous = r
	}
	return `"` + code.String() + `"`
}

// Value gives a literal's value. A number is a float64.
func (t Term) Value() (value any, isLiteral bool) { return t.value, t.literal && len(t.gaps) == 0 }

// Const gives the value of a literal of type T.
func Const[T bool | float64 | string](t Term) (T, bool) {
	value, ok := t.value.(T)
	return value, ok && len(t.gaps) == 0
}

// Array writes a list.
func Array(items ...Term) Term {
	items = Each(items, Term.Plain)
	var item Shape
	for _, t := range items {
		item = item.Or(t.Stored())
	}
	if len(items) == 0 {
		item = Anything
	}
	return compose(ListOf(item), primary, "["+commas(items)+"]", items...)
}

// A Member is a name and a value in an object.
type Member struct{ Name, Value Term }

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Map writes an object.
func Map(members ...Member) Term {
	var codes []string
	var operands []Term
	for _, member := range members {
		name, value := "("+member.Name.code+")", member.Value.Plain()
		if text, ok := Const[string](member.Name); ok {
			if name = member.Name.code; identifier.MatchString(text) && !reserved[text] {
				name = text
			}
		}
		codes, operands = append(codes, name+": "+value.code), append(operands, member.Name, value)
	}
	return compose(Record, primary, "{"+strings.Join(codes, ", ")+"}", operands...)
}

// MapOfPresent writes an object without the members whose value is missing.
func MapOfPresent(members ...Member) Term {
	type selection struct {
		base         Term
		names, paths []Term
		pairs        []Member
	}
	var fixed []Member
	var selections []*selection
	var parts []Term
	for _, member := range members {
		base, path, isPath := member.Value.Origin()
		switch {
		case member.Value.Is(Missing):
		case !member.Value.May(Missing):
			fixed = append(fixed, member)
		case !isPath:
			parts = append(parts, If(member.Value.Present(), Map(member), Map()))
		default:
			i := slices.IndexFunc(selections, func(s *selection) bool { return s.base.Same(base) })
			if i < 0 {
				i, selections = len(selections), append(selections, &selection{base: base})
			}
			s := selections[i]
			s.names, s.paths = append(s.names, member.Name), append(s.paths, Literal(path))
			s.pairs = append(s.pairs, Member{member.Name, Literal(path)})
		}
	}
	for _, s := range selections {
		wanted := Map(s.pairs...)
		if slices.EqualFunc(s.names, s.paths, Term.Same) {
			wanted = Array(s.names...)
		}
		parts = append(parts, Call(Record, "pick", s.base, wanted))
	}
	if len(fixed) > 0 || len(parts) == 0 {
		parts = slices.Insert(parts, 0, Map(fixed...))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return Call(Record, "merge", parts...)
}

// evaluate gives the value of a term that reads no variable.
func evaluate(t Term) (any, bool) {
	expression, err := variables.CompileExpression(t.code)
	if err != nil {
		return nil, false
	}
	value, err := expression.Eval(variables.Values{})
	return value, err == nil
}

// fold replaces a term that reads no variable by its value, if that is a scalar.
func fold(t Term) Term {
	if value, ok := evaluate(t); ok && !t.May(Container) {
		return Literal(value)
	}
	return t
}

// Flatten makes one list of values and of the lists among them, at any depth.
func Flatten(values ...Term) Term {
	var item Shape
	for _, value := range values {
		item = item.Or(value.leaves())
	}
	list := compose(ListOf(item), primary, "["+commas(values)+"]", values...)
	switch {
	case len(values) == 1 && values[0].Is(List) && !values[0].Item().May(List):
		return values[0]
	case !slices.ContainsFunc(values, func(value Term) bool { return value.May(List) }):
		return list
	}
	return Call(list.Shape, "flatten", list)
}
