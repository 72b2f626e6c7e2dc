package variables

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/trellis-workflow/trellis/nodes"
)

// maxSource is the length, in bytes, of the longest expression.
const maxSource = 64 << 10

// Expression is a compiled expression. expr parses it and runs its control flow;
// paths, operators and functions are this package's own, so that numbers stay
// exact and all work is counted.
type Expression struct {
	source     string
	references []Reference
	path       *rootPath   // set when the expression is only a path,
	program    *vm.Program // and this otherwise
	isMarkup   bool        // see givesMarkup
}

// CompileExpression compiles the text of an expression field, in which a
// placeholder may stand as an operand. Its error is a nodes.Problems.
func CompileExpression(source string) (*Expression, error) {
	bare, err := unwrapOperands(source)
	if err != nil {
		return nil, err
	}
	parsed, err := parse(bare)
	if err != nil {
		return nil, err
	}
	return parsed.compile(source)
}

// Eval computes the expression's value.
func (e *Expression) Eval(scope Scope) (any, error) {
	m := newMachine(scope)
	defer m.release()
	return m.eval(e)
}

// References lists what the expression reads. The caller must not change it.
func (e *Expression) References() []Reference { return e.references }

// String gives the expression as it was written.
func (e *Expression) String() string { return e.source }

// syntax is an expression that has been parsed.
type syntax struct {
	root  ast.Node
	masks masks
}

func parse(source string) (syntax, error) {
	switch {
	case strings.TrimSpace(source) == "":
		return syntax{}, problem("the expression is empty", "")
	case len(source) > maxSource:
		return syntax{}, problem(fmt.Sprintf("the expression is longer than %d KiB", maxSource>>10), "")
	case !utf8.ValidString(source):
		return syntax{}, problem(errNotUTF8.Error(), "")
	}
	masked, masks := mask(source)
	tree, err := parser.Parse(masked)
	if err != nil {
		return syntax{}, explainParse(err)
	}
	return syntax{tree.Node, masks}, nil
}

func (s syntax) compile(source string) (*Expression, error) {
	l := lowering{masks: s.masks, functions: conf.FunctionsTable{}}
	e := &Expression{source: source, path: l.rootPath(s.root)}
	if e.path == nil {
		tree := &parser.Tree{Node: l.lower(s.root)}
		if l.err != nil {
			return nil, l.err
		}
		var err error
		if e.program, err = compiler.Compile(tree, &conf.Config{Functions: l.functions, ShortCircuit: true}); err != nil {
			return nil, fmt.Errorf("compile the expression: %w", err)
		}
	}
	e.references, e.isMarkup = l.references.list, givesMarkup(s.root)
	return e, nil
}

// explainParse rewords expr's syntax errors, and points out habits from other languages.
func explainParse(err error) error {
	failed, ok := errors.AsType[*file.Error](err)
	if !ok {
		return problem(err.Error(), "")
	}
	message, hint := failed.Message, ""
	if token, ok := strings.CutPrefix(message, "unexpected token "); ok {
		if token == "EOF" {
			return problem("the expression ends too soon", "")
		}
		if _, inner, ok := strings.Cut(token, "("); ok {
			token = strings.TrimSuffix(inner, ")")
		}
		message = fmt.Sprintf("unexpected %.60s", token)
		switch token {
		case `"="`:
			hint = "compare with == or !="
		case `">"`:
			hint = `write != for "not equal", and a function's test as filter(list, .qty > 0)`
		case `":"`:
			hint = "to give an object for each element, put it in parentheses: map(list, ({id: .id}))"
		case `"&"`:
			hint = "write && for both, or + to join text"
		}
	}
	where := fmt.Sprintf("character %d", failed.Column+1)
	if failed.Line > 1 {
		where += fmt.Sprintf(" of line %d", failed.Line)
	}
	return problem(message+" at "+where+" of the expression", hint)
}

func problem(message, suggestion string) error {
	return nodes.Problems{{Message: message, Suggestion: suggestion}}
}

// problemsOf gives any error as problems.
func problemsOf(err error) nodes.Problems {
	if problems, ok := errors.AsType[nodes.Problems](err); ok {
		return problems
	}
	return nodes.Problems{{Message: err.Error()}}
}

// excerpt shortens an author's text to one line that fits in a message.
func excerpt(text string) string {
	const longest = 80
	text = strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*s…", longest, text)
	}
	return text
}
