// Package formula lets Go code use the paths, operators and functions of
// expressions, so that node types follow the same rules without repeating them.
package formula

import (
	"cmp"
	"errors"
	"math"

	"github.com/trellis-workflow/trellis/variables"
)

// Formula is an expression that reads only its input.
type Formula struct{ expression *variables.Expression }

// Compile compiles a formula.
func Compile(source string) (Formula, error) {
	expression, err := variables.CompileExpression(source)
	return Formula{expression}, err
}

// Must compiles a formula that is part of the program, and panics if it is wrong.
func Must(source string) Formula {
	f, err := Compile(source)
	if err != nil {
		panic("formula: " + source + ": " + err.Error())
	}
	return f
}

// Of computes the formula with a value as input.
func (f Formula) Of(input any) (any, error) { return f.expression.Eval(only{input}) }

// With computes the formula with its arguments as input[0], input[1] and so on.
func (f Formula) With(arguments ...any) (any, error) { return f.Of(arguments) }

// only is a scope that holds nothing but an input.
type only struct{ input any }

func (o only) Root(root variables.Root) any {
	if root != variables.Input {
		return nil
	}
	return o.input
}

func (only) Member(variables.Root, string) (any, bool) { return nil, false }

// Number gives a float as expressions would hold it: as an int, if it is whole.
func Number(f float64) any {
	if f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
		return int(f)
	}
	return f
}

// Cause strips an error of the formula's text, which means nothing to a workflow's author.
func Cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
