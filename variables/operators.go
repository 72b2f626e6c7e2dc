package variables

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

var operators = map[string]operation{
	"+":  byElement(plus),
	"-":  byElement(minus),
	"*":  product,
	"/":  byElement(over),
	"%":  func(m *machine, a []any) any { return m.remainder(asNumber(a[0]), asNumber(a[1])) },
	"**": byElement(power),
	"^":  byElement(power),

	"==": byElement(func(m *machine, a []any) any { return m.equal(a[0], a[1], MaxDepth) }),
	"!=": byElement(func(m *machine, a []any) any { return !m.equal(a[0], a[1], MaxDepth) }),
	"<":  byElement(func(m *machine, a []any) any { return m.compare(a[0], a[1]) < 0 }),
	"<=": byElement(func(m *machine, a []any) any { return m.compare(a[0], a[1]) <= 0 }),
	">":  byElement(func(m *machine, a []any) any { return m.compare(a[0], a[1]) > 0 }),
	">=": byElement(func(m *machine, a []any) any { return m.compare(a[0], a[1]) >= 0 }),

	"in":         in,
	"..":         span,
	"contains":   contains,
	"startsWith": textTest(strings.HasPrefix),
	"endsWith":   textTest(strings.HasSuffix),
}

func (l *lowering) unary(n *ast.UnaryNode) ast.Node {
	switch n.Operator {
	case "-":
		return l.call(n, byElement(func(m *machine, a []any) any { return m.negate(a[0]) }), n.Node)
	case "+":
		return l.call(n, func(_ *machine, a []any) any { return asNumber(a[0]) }, n.Node)
	}
	return &ast.UnaryNode{Operator: n.Operator, Node: l.condition(n.Node)}
}

func (l *lowering) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "&&", "and", "||", "or":
		return &ast.BinaryNode{Operator: n.Operator, Left: l.condition(n.Left), Right: l.condition(n.Right)}
	case "??":
		return &ast.BinaryNode{Operator: n.Operator, Left: l.lower(n.Left), Right: l.lower(n.Right)}
	case "matches":
		return l.matches(n)
	case "in":
		if bounds, ok := n.Right.(*ast.BinaryNode); ok && bounds.Operator == ".." {
			return l.call(n, inSpan, n.Left, bounds.Left, bounds.Right)
		}
	}
	op, ok := operators[n.Operator]
	if !ok {
		return l.refuse("the operator "+n.Operator+" is not supported", "")
	}
	return l.call(n, op, n.Left, n.Right)
}

// condition lowers a node that must give true or false.
func (l *lowering) condition(node ast.Node) ast.Node {
	if binary, ok := node.(*ast.BinaryNode); ok {
		switch binary.Operator {
		case "==", "!=", "<", "<=", ">", ">=":
			compare := operators[binary.Operator]
			return l.call(node, func(m *machine, a []any) any { return asBool(compare(m, a)) }, binary.Left, binary.Right)
		case "&&", "and", "||", "or":
			return l.lower(node)
		}
	}
	return l.call(node, func(_ *machine, a []any) any { return asBool(a[0]) }, node)
}

func plus(m *machine, args []any) any {
	a, b := args[0], args[1]
	if isNumber(a) && isNumber(b) {
		return m.add(a, b)
	}
	if x, y, ok := both[string](a, b); ok {
		m.spendText(len(x) + len(y))
		return x + y
	}
	if x, y, ok := both[time.Duration](a, b); ok {
		return m.nanoseconds(m.add(int(x), int(y)))
	}
	if length, ok := b.(time.Duration); ok {
		return checkedDate(m.date(a).Add(length))
	}
	if length, ok := a.(time.Duration); ok {
		return checkedDate(m.date(b).Add(length))
	}
	var hint string
	if isText(a) && isNumber(b) || isNumber(a) && isText(b) {
		hint = "; convert one with string() or number()"
	}
	failKind("cannot add %s and %s%s", Kind(a), Kind(b), hint)
	return nil
}

func minus(m *machine, args []any) any {
	a, b := args[0], args[1]
	if isNumber(a) && isNumber(b) {
		return m.subtract(a, b)
	}
	if x, y, ok := both[time.Duration](a, b); ok {
		return m.nanoseconds(m.subtract(int(x), int(y)))
	}
	if length, ok := b.(time.Duration); ok {
		return checkedDate(m.date(a).Add(-length))
	}
	if isDate(a) || isDate(b) {
		return between(m.date(b), m.date(a))
	}
	failKind("cannot subtract %s from %s", Kind(b), Kind(a))
	return nil
}

func times(m *machine, args []any) any {
	a, b := args[0], args[1]
	if length, ok := a.(time.Duration); ok {
		return m.nanoseconds(m.multiply(int(length), asNumber(b)))
	}
	if length, ok := b.(time.Duration); ok {
		return m.nanoseconds(m.multiply(asNumber(a), int(length)))
	}
	return m.multiply(asNumber(a), asNumber(b))
}

func over(m *machine, args []any) any {
	a, b := args[0], args[1]
	if x, y, ok := both[time.Duration](a, b); ok {
		return m.divide(int(x), int(y))
	}
	if length, ok := a.(time.Duration); ok {
		return m.nanoseconds(m.divide(int(length), asNumber(b)))
	}
	return m.divide(asNumber(a), asNumber(b))
}

func power(m *machine, a []any) any { return m.power(asNumber(a[0]), asNumber(a[1])) }

func (m *machine) negate(v any) any {
	if length, ok := v.(time.Duration); ok {
		return -length
	}
	if text, ok := v.(Number); ok { // by its sign, so that every digit stays
		m.spendText(len(text))
		if rest, negative := strings.CutPrefix(string(text), "-"); negative {
			return Number(rest)
		}
		return canonical("-" + text)
	}
	return m.subtract(0, asNumber(v))
}

func in(m *machine, args []any) any {
	switch within := args[1].(type) {
	case nil:
		return false
	case []any:
		for _, item := range within {
			if m.equal(args[0], item, MaxDepth) {
				return true
			}
		}
		return false
	case map[string]any:
		if args[0] == nil {
			return false
		}
		_, ok := within[m.key(args[0])]
		return ok
	}
	failKind("in looks in a list or an object, not %s; for text use contains", Kind(args[1]))
	return nil
}

func contains(m *machine, args []any) any {
	if _, ok := args[0].([]any); ok {
		return in(m, []any{args[1], args[0]})
	}
	return textTest(strings.Contains)(m, args)
}

// textTest makes an operator on two texts that is false when either is null.
func textTest(test func(text, part string) bool) operation {
	return func(m *machine, a []any) any {
		return a[0] != nil && a[1] != nil && test(m.text(a[0]), m.text(a[1]))
	}
}

func span(m *machine, args []any) any {
	from, to := asInt(args[0]), asInt(args[1])
	if to < from {
		return []any{}
	}
	length := int(min(uint(to-from), maxBytes)) + 1
	m.spendList(length + length/2) // and the boxes that the numbers go in
	list := make([]any, length)
	for i := range list {
		list[i] = from + i
	}
	return list
}

// inSpan is x in from..to, without the list.
func inSpan(_ *machine, args []any) any {
	from, to := asInt(args[1]), asInt(args[2])
	n, ok := whole(args[0])
	return ok && from <= n && n <= to
}

// get takes a step that is computed.
func get(m *machine, args []any) any {
	if args[1] == nil {
		return nil
	}
	if index, ok := whole(args[1]); ok {
		if list, ok := args[0].([]any); ok {
			v, _ := item(list, index)
			return v
		}
	} else if _, ok := args[0].([]any); ok && !isText(args[1]) {
		asInt(args[1])
	}
	return must(m.walk(args[0], []step{nameStep(m.key(args[1]))}))
}

// sliceBounds counts a negative bound from the end, and takes null as that end.
func sliceBounds(start, end any, length int) (from, to int) {
	bound := func(v any, otherwise int) int {
		if v == nil {
			return otherwise
		}
		i := asInt(v)
		if i < 0 {
			i += length
		}
		return min(max(i, 0), length)
	}
	from, to = bound(start, 0), bound(end, length)
	return min(from, to), to
}

func slice(m *machine, args []any) any {
	switch v := args[0].(type) {
	case nil:
		return nil
	case string:
		from, to := sliceBounds(args[1], args[2], m.characters(v))
		v = v[byteOffset(v, from):]
		return v[:byteOffset(v, to-from)]
	}
	list := asList(args[0])
	from, to := sliceBounds(args[1], args[2], len(list))
	return list[from:to:to]
}

func (m *machine) characters(text string) int {
	return utf8.RuneCountInString(m.text(text))
}

// byteOffset finds where a character of text begins.
func byteOffset(text string, character int) int {
	for offset := range text {
		if character == 0 {
			return offset
		}
		character--
	}
	return len(text)
}
