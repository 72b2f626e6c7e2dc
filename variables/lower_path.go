package variables

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// constantSteps splits a node into the steps at its end that are known now, and
// the base that they start from.
func (l *lowering) constantSteps(node ast.Node) (base ast.Node, steps []step) {
	for {
		if chain, ok := node.(*ast.ChainNode); ok {
			node = chain.Node
			continue
		}
		member, ok := node.(*ast.MemberNode)
		if !ok {
			break
		}
		next, ok := l.constantStep(member.Property)
		if !ok {
			break
		}
		node, steps = member.Node, append(steps, next)
	}
	slices.Reverse(steps)
	return node, steps
}

func (l *lowering) constantStep(property ast.Node) (step, bool) {
	switch key := property.(type) {
	case *ast.IntegerNode:
		return indexStep(key.Value), true
	case *ast.StringNode:
		afterDot := l.unmask(key, &key.Value)
		s := nameStep(key.Value)
		s.dashed = afterDot && strings.Contains(key.Value, "-")
		return s, true
	}
	return step{}, false
}

// rootPath gives the path that node is, or nil if it is anything more.
func (l *lowering) rootPath(node ast.Node) *rootPath {
	base, steps := l.constantSteps(node)
	name, ok := base.(*ast.IdentifierNode)
	if !ok {
		return nil
	}
	root, ok := rootNamed(name.Value)
	if !ok {
		return nil
	}
	path := &rootPath{root, steps}
	l.references.add(path.reference())
	l.parts += len(steps)
	return path
}

func (l *lowering) read(node ast.Node, path *rootPath) ast.Node {
	return l.emit(&site{node: node}, func(m *machine, _ []any) any { return must(m.read(path)) })
}

func (l *lowering) member(n *ast.MemberNode) ast.Node {
	if path := l.rootPath(n); path != nil {
		return l.read(n, path)
	}
	base, steps := l.constantSteps(n)
	if len(steps) == 0 {
		return l.call(n, get, n.Node, n.Property)
	}
	l.parts += len(steps) - 1
	return l.call(n, func(m *machine, args []any) any { return must(m.walk(args[0], steps)) }, base)
}
