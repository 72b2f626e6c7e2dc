package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/binding"
	"github.com/jmespath-community/go-jmespath/pkg/interpreter"
	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
)

// jmesQuery is a JMESPath tree in which whatever compares, computes or allocates
// has become a call to one of jmesOperations. The library walks the rest.
type jmesQuery struct {
	tree parsing.ASTNode
	// read and declared list the variables that are read, and those that a let declares.
	read, declared []string
	err            error
}

func compileJMESPath(text string) (Query, error) {
	tree, err := parsing.NewParser().Parse(text)
	if syntax, ok := errors.AsType[parsing.SyntaxError](err); ok {
		message := strings.ReplaceAll(strings.TrimPrefix(syntax.Error(), "SyntaxError: "), "TOK", "")
		return nil, fmt.Errorf("not valid JMESPath at character %d: %s", syntax.Offset+1, message)
	}
	if err != nil {
		return nil, fmt.Errorf("not valid JMESPath: %w", err)
	}
	q := &jmesQuery{}
	q.tree = q.rewrite(tree)
	q.read = slices.DeleteFunc(q.read, func(name string) bool { return slices.Contains(q.declared, name) })
	return q, q.err
}

func (q *jmesQuery) Run(ctx context.Context, source any, variables map[string]any) (any, error) {
	if err := requireVariables(q.read, variables); err != nil {
		return nil, err
	}
	run := &jmesRun{meter{ctx: ctx}}
	result, err := interpreter.NewInterpreter(source, run, &jmesBindings{given: variables}).Execute(q.tree, source)
	// The library drops an error to the left of a filter or a flatten; the meter keeps it.
	run.fail(err)
	return result, run.err
}

var jmesOperators = map[parsing.TokType]string{
	parsing.TOKEQ: "==", parsing.TOKNE: "!=", parsing.TOKLT: "<", parsing.TOKLTE: "<=", parsing.TOKGT: ">", parsing.TOKGTE: ">=",
	parsing.TOKPlus: "+", parsing.TOKMinus: "-", parsing.TOKStar: "*", parsing.TOKMultiply: "*",
	parsing.TOKDivide: "/", parsing.TOKModulo: "%", parsing.TOKDiv: "//",
}

func (q *jmesQuery) rewrite(node parsing.ASTNode) parsing.ASTNode {
	if node.NodeType == parsing.ASTBinding {
		q.declared = append(q.declared, variableName(node.Children[0].Value))
	}
	for i, child := range node.Children {
		node.Children[i] = q.rewrite(child)
	}
	switch operator := jmesOperators[asType[parsing.TokType](node.Value)]; node.NodeType {
	case parsing.ASTComparator, parsing.ASTArithmeticExpression:
		return jmesCall(operator, node.Children...)
	case parsing.ASTArithmeticUnaryExpression:
		return jmesCall(operator, parsing.ASTNode{NodeType: parsing.ASTLiteral, Value: 0}, node.Children[0])
	case parsing.ASTValueProjection:
		node.NodeType, node.Children[0] = parsing.ASTProjection, jmesCall(membersOf, node.Children[0])
		return jmesCall(made, node)
	case parsing.ASTFlatten:
		node.Children[0] = jmesCall(toFlatten, node.Children[0])
	case parsing.ASTProjection, parsing.ASTFilterProjection:
		for i := 1; i < len(node.Children); i++ {
			node.Children[i] = perItem(node.Children[i])
		}
		return jmesCall(made, node)
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		// As a subexpression, so that selecting from null gives null.
		current := parsing.ASTNode{NodeType: parsing.ASTCurrentNode}
		return parsing.ASTNode{NodeType: parsing.ASTSubexpression, Children: []parsing.ASTNode{current, jmesCall(made, node)}}
	case parsing.ASTLiteral:
		node.Value = q.literal(node.Value)
	case parsing.ASTVariable:
		q.read = append(q.read, variableName(node.Value))
	case parsing.ASTFunctionExpression:
		q.refuse(checkJMESCall(asType[string](node.Value), len(node.Children)))
	case parsing.ASTSlice:
		if step := asType[[]*int](node.Value)[2]; step != nil && (*step == 0 || sandbox.IsWide(*step)) {
			q.refuse(fmt.Errorf("a slice's step cannot be %d", *step))
		}
	}
	return node
}

func (q *jmesQuery) refuse(err error) {
	if q.err == nil {
		q.err = err
	}
}

// literal makes a workflow value of what the library has read into floats.
func (q *jmesQuery) literal(value any) any {
	switch value := value.(type) {
	case float64:
		if math.Abs(value) > sandbox.MaxSafeInteger {
			q.refuse(errWideLiteral)
		}
		return formula.Number(value)
	case []any:
		for i, item := range value {
			value[i] = q.literal(item)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = q.literal(member)
		}
	}
	return value
}

// perItem makes what is evaluated for each item look at the clock, unless it is one step.
func perItem(node parsing.ASTNode) parsing.ASTNode {
	if len(node.Children) == 0 || node.NodeType == parsing.ASTFunctionExpression {
		return node
	}
	return jmesCall(passed, node)
}

func jmesCall(name string, arguments ...parsing.ASTNode) parsing.ASTNode {
	return parsing.ASTNode{NodeType: parsing.ASTFunctionExpression, Value: name, Children: arguments}
}

func variableName(written any) string { return strings.TrimPrefix(asType[string](written), "$") }

// jmesBindings is the variables of one let in front of those around it, or else
// those that the query was given.
type jmesBindings struct {
	name  string
	value any
	outer *jmesBindings
	given map[string]any
}

func (b *jmesBindings) Register(name string, value any) binding.Bindings {
	return &jmesBindings{name: name, value: value, outer: b}
}

func (b *jmesBindings) Get(name string) (any, error) {
	for ; b.outer != nil; b = b.outer {
		if b.name == name {
			return b.value, nil
		}
	}
	name = variableName(name)
	return b.given[name], requireVariables([]string{name}, b.given)
}
