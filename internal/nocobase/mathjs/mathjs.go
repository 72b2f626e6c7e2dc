// Package mathjs translates expressions in the language of math.js.
package mathjs

import (
	_ "embed"
	"fmt"
	"math"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

type term = terms.Term

// What math.js 15 defines. A name that it has is refused if it has no translation;
// any other would have failed in NocoBase too.
var (
	//go:embed names.txt
	nameList string
	//go:embed units.txt
	unitList string

	names, units = terms.Words(nameList), terms.Words(unitList)
	unitPrefixes = terms.Words(`da h k M G T P E Z Y R Q d c m u n p f a z y r q Ki Mi Gi Ti Pi Ei Zi Yi
		deca hecto kilo mega giga tera peta deci centi milli micro nano pico kibi mebi gibi tebi`)
)

var constants = map[string]any{
	"true": true, "false": false, "null": nil, "undefined": nil, "NaN": math.NaN(), "Infinity": math.Inf(1),
	"pi": math.Pi, "PI": math.Pi, "tau": 2 * math.Pi, "e": math.E, "E": math.E, "phi": math.Phi,
	"LN2": math.Ln2, "LN10": math.Ln10, "SQRT2": math.Sqrt2,
}

// Translate is the [terms.Language] of math.js.
func Translate(source string, variables terms.Variables) (terms.Term, error) {
	source, paths, err := terms.Substitute(source)
	if err != nil {
		return term{}, err
	}
	root, err := parse(source)
	if err != nil {
		return term{}, err
	}
	for root.form == "=" && root.operands[0].form == leafForm && root.operands[0].token.kind == nameToken {
		root = root.operands[1] // Nothing is left to read what is assigned.
	}
	t := translator{variables: variables, paths: paths}
	result := t.translate(root)
	return result, t.err
}

type translator struct {
	variables terms.Variables
	paths     map[string]string
	names     terms.Names
	functions map[string]function // made at the first call
	// indexed is the list whose position is being translated, for the name "end".
	indexed *term
	// wantsList is set inside the one argument of a function such as sum.
	wantsList bool
	depth     int
	err       error
}

// refuse keeps the first reason why the expression cannot be carried over.
func (t *translator) refuse(format string, args ...any) term {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	return terms.Nil
}

// broken is a part that fails if it is reached, as it does in NocoBase.
func (t *translator) broken(format string, args ...any) term {
	message := fmt.Sprintf(format, args...)
	t.variables.NoteBroken(message)
	return terms.Fail(message)
}

func (t *translator) translate(n *node) term {
	if t.depth++; t.depth > terms.MaxDepth {
		return t.refuse("%w", terms.ErrTooDeep)
	}
	defer func() { t.depth-- }()

	switch n.form {
	case leafForm:
		return t.leaf(n.token)
	case callForm:
		return t.call(n.operands[0], n.operands[1:])
	case indexForm:
		return t.index(t.translate(n.operands[0]).Listing(), n.operands[1:])
	}
	operands := t.translateAll(n.operands)
	switch n.form {
	case groupForm:
		return operands[0]
	case memberForm:
		return member(operands[0], n.token.text)
	case listForm:
		return terms.Array(operands...)
	case objectForm:
		members := make([]terms.Member, len(operands)/2)
		for i := range members {
			members[i] = terms.Member{Name: operands[2*i], Value: operands[2*i+1]}
		}
		return terms.Map(members...)
	case chainForm:
		return t.chain(n.signs, operands)
	}
	return t.operate(n.form, operands)
}

func (t *translator) translateAll(nodes []*node) []term {
	translated := make([]term, len(nodes))
	for i, n := range nodes {
		translated[i] = t.translate(n)
	}
	return translated
}

func (t *translator) leaf(leaf token) term {
	name := leaf.text
	switch value, isConstant := constants[name]; {
	case leaf.kind == numberToken:
		return terms.Literal(leaf.number)
	case leaf.kind == textToken:
		return terms.Literal(name)
	case t.paths[name] != "":
		value := t.variables.Read(t.paths[name])
		value.Listed = t.wantsList
		return value.As(value.Stored())
	case isConstant:
		return terms.Literal(value)
	case name == "end" && t.indexed != nil:
		return terms.Length(*t.indexed)
	case isUnit(name):
		return t.refuse("%.40s is a unit in math.js, and units have no translation", name)
	case names[name]:
		return t.refuse("math.js's %s has no translation", name)
	}
	return t.broken("math.js has nothing named %.40s", name)
}

func isUnit(name string) bool {
	for prefix := range unitPrefixes {
		if unit, found := strings.CutPrefix(name, prefix); found && units[unit] {
			return true
		}
	}
	return units[name]
}

func (t *translator) call(callee *node, args []*node) term {
	if t.functions == nil {
		t.functions = t.newFunctions()
	}
	name := callee.token.text
	f, translated := t.functions[name]
	switch {
	case callee.form == memberForm:
		return t.refuse("the method %.40s has no translation in math.js", name)
	case !translated && names[name]:
		return t.refuse("math.js's %s has no translation", name)
	case !translated:
		return t.broken("math.js has no function %.40s", name)
	case name == "range" && len(args) == 1:
		return t.refuse("range has no translation with its bounds in text")
	case len(args) < f.least:
		return t.broken("math.js's %s needs more arguments", name)
	case len(args) > f.most:
		return t.refuse("math.js's %s has no translation with %d arguments", name, len(args))
	}
	outer := t.wantsList
	if summaries[name] {
		t.wantsList = len(args) == 1 && args[0].form != listForm
	}
	operands := t.translateAll(args)
	t.wantsList = outer
	if takeLists[name] {
		operands = terms.Each(operands, term.Listing)
	}
	return f.translate(operands)
}

func member(object term, name string) term {
	if name == "length" {
		return terms.Call(terms.Anything, "lengthOf", object.NotNull())
	}
	return object.NotNull().Path(terms.Anything, name)
}

// index counts from 1, and fails outside the list.
func (t *translator) index(list term, positions []*node) term {
	outer := t.indexed
	defer func() { t.indexed = outer }()
	for i, n := range positions {
		t.indexed = new(list)
		position := t.translate(n)
		if name, ok := terms.Const[string](position); ok {
			list = member(list, name)
			continue
		}
		switch {
		case !position.Is(terms.List):
			list = element(list, number(position))
		case i < len(positions)-1:
			return t.refuse("a range of a matrix's rows has no translation")
		default:
			picked := t.each(position, func(at term) term { return element(list, number(at)) })
			list = terms.If(list.IsOfKind(terms.Text), terms.Call(terms.String, "join", picked), picked)
		}
	}
	return list
}

func element(list, position term) term {
	offset := position.Offset(-1)
	inside := terms.And(terms.Relate(position, ">=", terms.Literal(1)), terms.Infix(terms.Length(list), ">=", position))
	found := terms.If(list.IsOfKind(terms.Text), list.As(terms.String).Slice(offset, position), list.Index(list.Item(), offset))
	return terms.If(inside, found, terms.Fail("the index is out of range"))
}
