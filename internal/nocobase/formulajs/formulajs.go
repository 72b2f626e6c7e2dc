// Package formulajs translates formula.js expressions: JavaScript, with the
// functions of a spreadsheet.
package formulajs

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

type term = terms.Term

// What formula.js 4.4 and JavaScript define. A name that they have is refused if
// it has no translation; calling any other would have failed in NocoBase too.
var (
	//go:embed names.txt
	nameList string

	names = terms.Words(nameList + ` Array BigInt Boolean Date Error Function JSON Map Math Number Object Promise Proxy
		Reflect RegExp Set String Symbol decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis
		isFinite isNaN parseFloat parseInt unescape`)
)

var constants = map[string]float64{
	"NaN": math.NaN(), "Infinity": math.Inf(1), "Math.PI": math.Pi, "Math.E": math.E, "Number.MAX_SAFE_INTEGER": 1<<53 - 1,
}

// Translate is the [terms.Language] of formula.js.
func Translate(source string, variables terms.Variables) (terms.Term, error) {
	source, paths, err := terms.Substitute(source)
	if err != nil {
		return term{}, err
	}
	program, err := js.Parse(parse.NewInputString(source), js.Options{})
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		if strings.Contains(syntax.Message, "too many nested") {
			return term{}, terms.ErrTooDeep
		}
		return term{}, terms.Broken(fmt.Sprintf("%.100s", syntax.Message))
	} else if err != nil {
		return term{}, fmt.Errorf("parse the JavaScript: %w", err)
	}
	t := translator{variables: variables, paths: paths, locals: map[*js.Var]term{}}
	result := t.statements(program.List, false)
	return result, t.err
}

type translator struct {
	variables    terms.Variables
	paths        map[string]string
	names        terms.Names
	locals       map[*js.Var]term
	depth, parts int
	err          error
}

// refuse keeps the first reason why the expression cannot be carried over.
func (t *translator) refuse(format string, args ...any) term {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	return terms.Nil
}

func (t *translator) unsupported(n js.INode) term {
	var source strings.Builder
	n.JS(&source)
	return t.refuse("the JavaScript %.60q has no translation; move it into a script node", source.String())
}

// broken is a part that fails if it is reached, as it does in NocoBase.
func (t *translator) broken(format string, args ...any) term {
	message := fmt.Sprintf(format, args...)
	t.variables.NoteBroken(message)
	return terms.Fail(message)
}

// statements translates declarations followed by a value. A declared value is
// written out wherever it is used.
func (t *translator) statements(list []js.IStmt, inFunction bool) term {
	for i, statement := range list {
		switch s := statement.(type) {
		case *js.Comment, *js.EmptyStmt:
			continue
		case *js.VarDecl:
			for _, declared := range s.List {
				name, ok := declared.Binding.(*js.Var)
				if !ok || declared.Default == nil {
					return t.unsupported(s)
				}
				t.locals[name] = t.translate(declared.Default)
			}
			continue
		case *js.DirectivePrologueStmt:
			if i == len(list)-1 && !inFunction {
				return t.text(s.Value[1 : len(s.Value)-1])
			}
		case *js.ExprStmt:
			if i == len(list)-1 && !inFunction {
				return t.translate(s.Value)
			}
		case *js.ReturnStmt:
			if !inFunction {
				return t.broken("return is outside a function")
			}
			if s.Value != nil {
				return t.translate(s.Value)
			}
		}
		return t.unsupported(statement)
	}
	return terms.Undefined
}

func (t *translator) translate(expression js.IExpr) term {
	if t.depth++; t.depth > terms.MaxDepth {
		return t.refuse("%w", terms.ErrTooDeep)
	}
	defer func() { t.depth-- }()
	if t.parts++; t.parts > terms.MaxSource { // A sort's comparison is translated several times.
		return t.refuse("the expression has too many parts")
	}

	switch n := expression.(type) {
	case *js.GroupExpr:
		return t.translate(n.X)
	case *js.LiteralExpr:
		return t.literal(n)
	case *js.Var:
		return t.variable(n)
	case *js.TemplateExpr:
		return t.template(n)
	case *js.ArrayExpr:
		return t.array(n)
	case *js.ObjectExpr:
		return t.object(n)
	case *js.UnaryExpr:
		return t.unary(n)
	case *js.BinaryExpr:
		return t.binary(n)
	case *js.CondExpr:
		return terms.If(terms.Truthy(t.translate(n.Cond)), t.translate(n.X), t.translate(n.Y))
	case *js.DotExpr:
		return t.dot(n)
	case *js.IndexExpr:
		return t.index(n)
	case *js.CallExpr:
		return t.call(n)
	case *js.NewExpr:
		if t.globalName(n.X) == "Date" {
			return newDate(t.arguments(*cmp.Or(n.Args, &js.Args{})))
		}
	}
	return t.unsupported(expression)
}

func (t *translator) variable(v *js.Var) term {
	for v.Link != nil {
		v = v.Link
	}
	name := string(v.Data)
	if local, ok := t.locals[v]; ok {
		return local
	}
	switch value, isConstant := constants[name]; {
	case t.paths[name] != "":
		value := t.variables.Read(t.paths[name])
		return t.names.Alias(value.As(value.Stored()))
	case isConstant:
		return terms.Literal(value)
	case name == "TRUE" || name == "FALSE":
		return t.refuse("%s is a function in formula.js, and so always true; write %s", name, strings.ToLower(name))
	case names[name]:
		return t.refuse("%s has no translation as a value", name)
	case v.Decl != js.NoDecl:
		return t.unsupported(v)
	}
	return terms.Undefined // The sandbox has no error for an unknown name.
}

// globalName gives a name such as SUM or Math.max, or "" for any other expression.
func (t *translator) globalName(expression js.IExpr) string {
	switch n := expression.(type) {
	case *js.Var:
		for n.Link != nil {
			n = n.Link
		}
		if n.Decl == js.NoDecl && t.paths[string(n.Data)] == "" {
			return string(n.Data)
		}
	case *js.DotExpr:
		if owner, ok := n.X.(*js.Var); ok && names[t.globalName(owner)] {
			return t.globalName(owner) + "." + n.Y.String()
		}
	}
	return ""
}

func (t *translator) literal(n *js.LiteralExpr) term {
	source := string(n.Data)
	switch {
	case n.TokenType == js.TrueToken || n.TokenType == js.FalseToken:
		return terms.Literal(n.TokenType == js.TrueToken)
	case n.TokenType == js.NullToken:
		return terms.Nil
	case n.TokenType == js.StringToken:
		return t.text(n.Data[1 : len(n.Data)-1])
	case js.IsNumeric(n.TokenType) && !strings.HasSuffix(source, "n"):
		if whole, err := strconv.ParseUint(source, 0, 64); err == nil {
			return terms.Literal(float64(whole))
		}
		number, _ := strconv.ParseFloat(strings.ReplaceAll(source, "_", ""), 64) // Out of range, it is infinite.
		return terms.Literal(number)
	}
	return t.unsupported(n)
}
