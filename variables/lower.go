package variables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/trellis-workflow/trellis/nodes"
)

// maxParts bounds an expression's tree as it is run. The parser's own limit
// counts a shared operand, as in a < b < c, only once.
const maxParts = 20_000

// A lowering rewrites a parsed expression into the tree that expr compiles:
// literals and control flow stay, and all else becomes a call to an operation.
type lowering struct {
	masks      masks
	functions  conf.FunctionsTable
	references references
	variables  []string // declared by let, and in scope
	loop       string   // the function whose predicate is being lowered
	parts      int      // lowered so far
	bytes      int      // allocated by one run of the literals lowered so far
	err        error    // the first one
}

// An operation computes a value from its arguments, or fails.
type operation func(m *machine, args []any) any

func (l *lowering) lower(node ast.Node) ast.Node {
	if l.parts++; l.parts > maxParts {
		return l.refuse("the expression has too many parts", "split it over several nodes")
	}
	switch n := node.(type) {
	case *ast.NilNode:
		return constant(nil)
	case *ast.BoolNode:
		return constant(n.Value)
	case *ast.IntegerNode:
		return constant(n.Value)
	case *ast.FloatNode:
		return constant(canonical(n.Value))
	case *ast.StringNode:
		l.unmask(n, &n.Value)
		return constant(n.Value)
	case *ast.BytesNode:
		return constant(string(n.Value))
	case *ast.IdentifierNode:
		return l.identifier(n)
	case *ast.ChainNode:
		return l.lower(n.Node) // Every step is optional already.
	case *ast.MemberNode:
		return l.member(n)
	case *ast.SliceNode:
		return l.call(n, slice, n.Node, orNil(n.From), orNil(n.To))
	case *ast.UnaryNode:
		return l.unary(n)
	case *ast.BinaryNode:
		return l.binary(n)
	case *ast.ConditionalNode:
		return &ast.ConditionalNode{Cond: l.condition(n.Cond), Exp1: l.lower(n.Exp1), Exp2: l.lower(n.Exp2)}
	case *ast.ArrayNode:
		return l.list(n)
	case *ast.MapNode:
		return l.object(n)
	case *ast.VariableDeclaratorNode:
		return l.let(n)
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: l.lowerAll(n.Nodes)}
	case *ast.PointerNode:
		return l.pointer(n)
	case *ast.BuiltinNode:
		if builtin.Builtins[builtin.Index[n.Name]].Predicate {
			return l.loopOver(n)
		}
		return l.function(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return l.callNamed(n)
	}
	return l.refuse(fmt.Sprintf("%s is not supported", label(node)), "")
}

func (l *lowering) lowerAll(operands []ast.Node) []ast.Node {
	lowered := make([]ast.Node, len(operands))
	for i, operand := range operands {
		lowered[i] = l.lower(operand)
	}
	return lowered
}

// call lowers the operands of node, and applies op to them.
func (l *lowering) call(node ast.Node, op operation, operands ...ast.Node) ast.Node {
	return l.emit(&site{node, operands}, op, l.lowerAll(operands)...)
}

// emit applies op to arguments that are lowered already.
func (l *lowering) emit(at *site, op operation, args ...ast.Node) ast.Node {
	name := strconv.Itoa(len(l.functions))
	l.functions[name] = &builtin.Function{Name: name, Func: func(args ...any) (any, error) {
		m := args[0].(*machine)
		m.site, m.args = at, args[1:]
		return op(m, args[1:]), nil
	}}
	machine := &ast.IdentifierNode{Value: "$env"} // expr's name for what Run was given
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: append([]ast.Node{machine}, args...)}
}

func (l *lowering) refuse(message, suggestion string) ast.Node {
	if l.err == nil {
		l.err = problem(message, suggestion)
	}
	return constant(nil)
}

// unmask restores a node's text if it was masked.
func (l *lowering) unmask(node ast.Node, text *string) bool {
	original, masked := l.masks[node.Location().From]
	if masked {
		*text = original
	}
	return masked
}

func (l *lowering) identifier(n *ast.IdentifierNode) ast.Node {
	if l.unmask(n, &n.Value) {
		number, err := numberFromText(strings.ReplaceAll(n.Value, "_", ""))
		if err != nil {
			return l.refuse(fmt.Sprintf("%s: %v", excerpt(n.Value), err), "")
		}
		return constant(number)
	}
	if path := l.rootPath(n); path != nil {
		return l.read(n, path)
	}
	if slices.Contains(l.variables, n.Value) {
		return &ast.IdentifierNode{Value: n.Value}
	}
	if n.Value == "null" {
		return constant(nil)
	}
	suggestion := suggestRoot(n.Value)
	if suggestion == "" {
		suggestion = nodes.Suggest(n.Value, slices.Concat(l.variables, []string{"true", "false", "null"}))
	}
	if suggestion == "" {
		suggestion = "a path starts with " + strings.Join(rootNames, ", ") + ", and text goes in quotes"
	}
	return l.refuse("unknown name "+excerpt(n.Value), suggestion)
}

// IsRoot reports whether a path may begin with word.
func IsRoot(word string) bool {
	_, is := rootNamed(word)
	return is
}

// suggestRoot names the root that a word was probably meant to be, if any.
func suggestRoot(word string) string {
	word = strings.TrimPrefix(word, "$")
	switch lower := strings.ToLower(word); {
	case strings.HasPrefix(lower, "jobs"), lower == "job", lower == "steps", lower == "nodes":
		return "did you mean " + string(Jobs) + "?"
	case lower == "secrets":
		return "did you mean " + string(Env) + "?"
	case lower == "item":
		return "a loop's item is scopes.<key>.item, with the loop's key"
	}
	return nodes.Suggest(word, rootNames)
}

func (l *lowering) let(n *ast.VariableDeclaratorNode) ast.Node {
	if _, isRoot := rootNamed(n.Name); isRoot {
		return l.refuse("let cannot redefine "+n.Name, "choose another name")
	}
	value := l.lower(n.Value)
	l.variables = append(l.variables, n.Name)
	rest := l.lower(n.Expr)
	l.variables = l.variables[:len(l.variables)-1]
	return &ast.VariableDeclaratorNode{Name: n.Name, Value: value, Expr: rest}
}

func (l *lowering) list(n *ast.ArrayNode) ast.Node {
	items := l.lowerAll(n.Nodes)
	values := make([]any, len(items))
	for i, item := range items {
		literal, ok := item.(*ast.ConstantNode)
		if !ok {
			l.bytes += (len(items) + 2) * itemBytes
			return &ast.ArrayNode{Nodes: items}
		}
		values[i] = literal.Value
	}
	return constant(values)
}

func (l *lowering) object(n *ast.MapNode) ast.Node {
	l.bytes += objectBytes + len(n.Pairs)*memberBytes
	var operands []ast.Node
	for _, pair := range n.Pairs {
		pair := pair.(*ast.PairNode)
		operands = append(operands, pair.Key, pair.Value)
	}
	return l.call(n, func(m *machine, args []any) any {
		object := make(map[string]any, len(args)/2)
		for i := 0; i < len(args); i += 2 {
			object[m.key(args[i])] = args[i+1]
		}
		return object
	}, operands...)
}

func constant(v any) ast.Node { return &ast.ConstantNode{Value: v} }

func orNil(node ast.Node) ast.Node {
	if node == nil {
		return &ast.NilNode{}
	}
	return node
}
