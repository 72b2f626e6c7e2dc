package mathjs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// A node is a part of a parsed expression: an operator with its operands, or one
// of the forms below.
type node struct {
	form     string
	token    token
	operands []*node
	// signs holds the operators of a chain, such as a < b <= c.
	signs []string
}

// The forms that are not operators.
const (
	leafForm    = "leaf"
	callForm    = "call"   // the callee, then the arguments
	indexForm   = "index"  // the list, then the positions
	memberForm  = "member" // the object; the token is the name
	listForm    = "list"
	objectForm  = "object" // names and values in turn
	chainForm   = "chain"
	percentForm = "percent"
	groupForm   = "group"
)

// A parser keeps its first error, and then acts as if the expression had ended.
type parser struct {
	tokens []token
	depth  int
	// choosing is set between ? and :, where a colon does not make a range.
	choosing bool
	err      error
}

func parse(source string) (*node, error) {
	tokens, err := scan(source)
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	if p.peek().kind == endToken {
		return &node{form: leafForm, token: token{kind: nameToken, text: "null"}}, nil
	}
	root := p.expression()
	switch next := p.peek(); {
	case next.is(";", "\n"):
		p.stop(errors.New("it has several statements"))
	case next.kind != endToken:
		p.unexpected()
	}
	return root, p.err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	next := p.peek()
	if next.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return next
}

func (p *parser) accept(sign string) bool {
	found := p.peek().is(sign)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(sign string) {
	if !p.accept(sign) {
		p.unexpected()
	}
}

func (p *parser) unexpected() {
	if p.peek().kind == endToken {
		p.stop(terms.Broken("the expression ends too soon"))
	}
	p.stop(terms.Broken(fmt.Sprintf("unexpected %.40q", p.peek().text)))
}

func (p *parser) stop(err error) {
	if p.err == nil {
		p.err, p.tokens = err, []token{{}}
	}
}

// nested runs a rule that may call itself.
func (p *parser) nested(rule func() *node) *node {
	if p.depth++; p.depth > 2*terms.MaxDepth { // A bracket passes through here twice.
		p.stop(terms.ErrTooDeep)
		return &node{}
	}
	defer func() { p.depth-- }()
	return rule()
}

func operation(form string, operands ...*node) *node { return &node{form: form, operands: operands} }

func (p *parser) expression() *node {
	return p.nested(func() *node {
		left := p.binary(0)
		switch {
		case p.accept("="):
			return operation("=", left, p.expression())
		case !p.accept("?"):
			return left
		}
		outer := p.choosing
		p.choosing = true
		yes := p.expression()
		p.choosing = outer
		p.expect(":")
		return operation("?", left, yes, p.expression())
	})
}

// levels lists the operators that group to the left, loosest first.
var levels = [][]string{
	{"or"}, {"xor"}, {"and"}, {"|"}, {"^|"}, {"&"},
	{"==", "!=", "<", ">", "<=", ">="},
	{"<<", ">>", ">>>"}, {"to", "in"}, {":"},
	{"+", "-"}, {"*", ".*", "/", "./", "%", "mod"},
}

func (p *parser) binary(level int) *node {
	if level == len(levels) {
		return p.product()
	}
	signs := levels[level]
	// A range may leave out its first bound, which is 1, and its last, which is the end.
	operand := func(otherwise token, ifBefore ...string) *node {
		if signs[0] == ":" && !p.choosing && p.peek().is(ifBefore...) {
			return &node{form: leafForm, token: otherwise}
		}
		return p.binary(level + 1)
	}
	left := operand(token{kind: numberToken, number: 1}, ":")
	chain := &node{form: chainForm, operands: []*node{left}}
	for p.peek().is(signs...) && (signs[0] != ":" || !p.choosing) {
		sign, right := p.next().text, operand(token{kind: nameToken, text: "end"}, "]", ",")
		chain.signs, chain.operands = append(chain.signs, sign), append(chain.operands, right)
		if right.form == percentForm && signs[0] == "+" { // 50 + 10% is 55.
			sign, right = "*", operation(sign, &node{form: leafForm, token: token{kind: numberToken, number: 1}}, right)
		}
		left = operation(sign, left, right)
	}
	switch {
	case len(chain.signs) == 0:
	case signs[0] == "==":
		return chain
	case signs[0] == ":":
		return operation(":", chain.operands...)
	}
	return left
}

// product reads factors with no sign between them, as in 2 pi.
func (p *parser) product() *node {
	left := p.fraction()
	for last := left; ; left = operation("*", left, last) {
		afterOperand := last.form == leafForm && last.token.kind == nameToken || slices.Contains([]string{groupForm, callForm, indexForm, "!"}, last.form)
		if next := p.peek(); next.kind != nameToken && !next.is("(") && (next.kind != numberToken || !afterOperand) {
			return left
		}
		last = p.fraction()
	}
}

// fraction keeps 1/2 together when a factor follows, as in 1/2 pi.
func (p *parser) fraction() *node {
	left := p.unary()
	if p.peek().is("%") && !p.tokens[1].startsOperand() {
		p.next()
		return operation(percentForm, left)
	}
	top := left
	if len(top.operands) == 1 && (top.form == "-" || top.form == "+") {
		top = top.operands[0]
	}
	if top.token.kind == numberToken && p.peek().is("/") && p.tokens[1].kind == numberToken && (p.tokens[2].kind == nameToken || p.tokens[2].is("(")) {
		p.next()
		return operation("/", left, p.unary())
	}
	return left
}

func (p *parser) unary() *node {
	return p.nested(func() *node {
		if p.peek().is("-", "+", "~", "not") {
			return operation(p.next().text, p.unary())
		}
		base := p.postfix()
		for p.accept("??") {
			base = operation("??", base, p.postfix())
		}
		if p.peek().is("^", ".^") {
			return operation(p.next().text, base, p.unary())
		}
		return base
	})
}

func (p *parser) postfix() *node {
	n := p.primary()
	for {
		switch next := p.peek(); {
		case next.is("!", "'"):
			n = operation(p.next().text, n)
		case next.is("(") && (n.form == memberForm || n.form == leafForm && n.token.kind == nameToken):
			p.next()
			n = operation(callForm, append([]*node{n}, p.items(")")...)...)
		case next.is("[") && n.token.kind != numberToken:
			p.next()
			n = operation(indexForm, append([]*node{n}, p.items("]")...)...)
		case next.is("?."):
			p.stop(errors.New("the operator ?. has no translation"))
		case p.accept("."):
			if p.peek().kind != nameToken && !wordSigns[p.peek().text] {
				p.unexpected()
			}
			n = &node{form: memberForm, token: p.next(), operands: []*node{n}}
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	switch {
	case p.accept("("):
		inner := p.enclosed()
		p.expect(")")
		return operation(groupForm, inner)
	case p.accept("["):
		return p.list()
	case p.accept("{"):
		return p.object()
	case wordSigns[p.peek().text] && p.peek().kind == signToken && p.tokens[1].is("("): // as in mod(7, 3)
		return &node{form: leafForm, token: token{kind: nameToken, text: p.next().text}}
	case p.peek().kind == signToken || p.peek().kind == endToken:
		p.unexpected()
	}
	return &node{form: leafForm, token: p.next()}
}

// enclosed reads an expression inside brackets.
func (p *parser) enclosed() *node {
	outer := p.choosing
	p.choosing = false
	defer func() { p.choosing = outer }()
	return p.expression()
}

func (p *parser) row(closer string) (items []*node) {
	for more := !p.peek().is(closer); more; more = p.accept(",") && !p.peek().is("]", ";") {
		items = append(items, p.enclosed())
	}
	return items
}

func (p *parser) items(closer string) []*node {
	defer p.expect(closer)
	return p.row(closer)
}

// list reads a list, or a matrix with semicolons between its rows.
func (p *parser) list() *node {
	defer p.expect("]")
	list := operation(listForm, p.row("]")...)
	if !p.peek().is(";") {
		return list
	}
	matrix := operation(listForm, list)
	for p.accept(";") && !p.peek().is("]") {
		matrix.operands = append(matrix.operands, operation(listForm, p.row("]")...))
	}
	return matrix
}

func (p *parser) object() *node {
	object := operation(objectForm)
	for more := !p.peek().is("}"); more; more = p.accept(",") && !p.peek().is("}") {
		if kind := p.peek().kind; kind != nameToken && kind != textToken {
			p.unexpected()
		}
		name := &node{form: leafForm, token: token{kind: textToken, text: p.next().text}}
		p.expect(":")
		object.operands = append(object.operands, name, p.enclosed())
	}
	p.expect("}")
	return object
}
