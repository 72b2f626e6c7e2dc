package variables

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/trellis-workflow/trellis/nodes"
)

func (l *lowering) callNamed(n *ast.CallNode) ast.Node {
	switch callee := n.Callee.(type) {
	case *ast.IdentifierNode:
		return l.function(n, callee.Value, n.Arguments)
	case *ast.MemberNode:
		s, _ := l.constantStep(callee.Property)
		method, ok := dateMethods[s.name]
		if !ok {
			return l.refuse("unknown method "+excerpt(s.name), "call a function instead, as in upper(input.name)")
		}
		if want := method.least - 1; len(n.Arguments) != want {
			return l.refuse(fmt.Sprintf("%s takes %s, not %d", s.name, arguments(want, want), len(n.Arguments)), "")
		}
		return l.call(n, method.call, append([]ast.Node{callee.Node}, n.Arguments...)...)
	}
	return l.refuse("only a function can be called", "")
}

func (l *lowering) function(n ast.Node, name string, operands []ast.Node) ast.Node {
	f, ok := functions[name]
	if !ok {
		return l.refuse("unknown function "+excerpt(name), nodes.Suggest(name, functionNames()))
	}
	if len(operands) < f.least || len(operands) > f.most {
		return l.refuse(fmt.Sprintf("%s takes %s, not %d", name, arguments(f.least, f.most), len(operands)), "")
	}
	if name == "now" {
		l.references.add(clock.reference())
	}
	l.parts += functionSteps
	return l.call(n, f.call, operands...)
}

// functionNames lists every function, sorted.
func functionNames() []string {
	names := slices.Collect(maps.Keys(functions))
	for _, f := range builtin.Builtins {
		if f.Predicate {
			names = append(names, f.Name)
		}
	}
	slices.Sort(names)
	return names
}

func arguments(least, most int) string {
	switch {
	case most == many:
		return "at least " + arguments(least, least)
	case least < most:
		return fmt.Sprintf("%d to %d arguments", least, most)
	case least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", least)
}

// loopOver lowers a function that takes a predicate. expr runs the loop; where it
// would also add or compare, it only maps, and an operation does the rest.
func (l *lowering) loopOver(n *ast.BuiltinNode) ast.Node {
	at := &site{n, n.Arguments[:1]}
	list := l.lower(n.Arguments[0])
	if n.Name == "sum" && len(n.Arguments) == 1 {
		return l.emit(at, sum, list)
	}
	predicate := l.predicate(n)
	rest := l.lowerAll(n.Arguments[min(2, len(n.Arguments)):])

	loop := func(name string, list ast.Node, rest ...ast.Node) ast.Node {
		bytesEach := 0
		if name == "map" || name == "filter" {
			bytesEach = itemBytes
		}
		begin := l.emit(at, func(m *machine, args []any) any {
			m.spend(functionSteps, loopBytes+len(asList(args[0]))*bytesEach)
			return args[0]
		}, list)
		return &ast.BuiltinNode{Name: name, Arguments: append([]ast.Node{begin, predicate}, rest...)}
	}
	withKeys := func(op operation) ast.Node {
		held := &ast.IdentifierNode{Value: "#list"} // not a name that an author can write
		args := append([]ast.Node{held, loop("map", held)}, rest...)
		return &ast.VariableDeclaratorNode{Name: held.Value, Value: list, Expr: l.emit(at, op, args...)}
	}
	switch n.Name {
	case "sum":
		return l.emit(at, sum, loop("map", list))
	case "groupBy":
		return withKeys(groupBy)
	case "sortBy":
		return withKeys(sortBy)
	}
	return loop(n.Name, list, rest...)
}

// predicate lowers what a loop runs for each element, and has each run paid for.
func (l *lowering) predicate(n *ast.BuiltinNode) ast.Node {
	var body ast.Node = &ast.PointerNode{}
	if len(n.Arguments) > 1 {
		body = n.Arguments[1].(*ast.PredicateNode).Node
	}
	outer, parts, bytes := l.loop, l.parts, l.bytes
	l.loop = n.Name
	lowered := l.lower(body)
	l.loop, parts, bytes = outer, l.parts-parts+1, l.bytes-bytes

	isTest := !slices.Contains([]string{"map", "sum", "groupBy", "sortBy", "reduce"}, n.Name)
	return l.emit(&site{n, []ast.Node{body}}, func(m *machine, args []any) any {
		m.spend(parts, bytes)
		if isTest {
			return asBool(args[0])
		}
		return args[0]
	}, lowered)
}

func (l *lowering) pointer(n *ast.PointerNode) ast.Node {
	if n.Name == "" || n.Name == "index" || n.Name == "acc" && l.loop == "reduce" {
		return &ast.PointerNode{Name: n.Name}
	}
	return l.refuse("unknown name #"+excerpt(n.Name), "write #, #.name or #index, or #acc inside reduce")
}
