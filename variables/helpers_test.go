package variables_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

// TestMain seeds the property tests; -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func decode(t testing.TB, text string) any {
	t.Helper()
	v, err := variables.Decode([]byte(text))
	require.NoError(t, err, text)
	return v
}

func encode(t testing.TB, v any) string {
	t.Helper()
	data, err := variables.Encode(v)
	require.NoError(t, err)
	return string(data)
}

func scopeOf(t testing.TB, text string) variables.Values {
	t.Helper()
	scope := variables.Values{}
	for root, v := range decode(t, text).(map[string]any) {
		scope[variables.Root(root)] = v
	}
	return scope
}

// An evaluator compiles source, and gives what evaluates it.
type evaluator func(source string) (func(variables.Scope) (any, error), error)

func expression(source string) (func(variables.Scope) (any, error), error) {
	e, err := variables.CompileExpression(source)
	return e.Eval, err
}

func template(source string) (func(variables.Scope) (any, error), error) {
	t, err := variables.CompileTemplate(source)
	return t.Eval, err
}

func address(source string) (func(variables.Scope) (any, error), error) {
	u, err := variables.CompileURL(source)
	return func(scope variables.Scope) (any, error) {
		address, _, err := u.Eval(scope)
		if err != nil {
			return nil, err
		}
		return address.String(), nil
	}, err
}

// check runs one example. want is JSON, or "refused: " and part of the compile
// error, or "fails: " and part of the error from evaluating it.
func check(t *testing.T, compile evaluator, scope variables.Scope, source, want string) {
	t.Helper()
	eval, err := compile(source)
	if message, ok := strings.CutPrefix(want, "refused: "); ok {
		require.ErrorContains(t, err, message, source)
		return
	}
	require.NoError(t, err, source)
	got, err := eval(scope)
	if message, ok := strings.CutPrefix(want, "fails: "); ok {
		require.ErrorContains(t, err, message, source)
		return
	}
	require.NoError(t, err, source)
	require.Equal(t, decode(t, want), got, source)
}

// checkAll runs a table with one "source => want" on each line.
func checkAll(t *testing.T, compile evaluator, scope variables.Scope, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		source, want, ok := strings.Cut(line, " => ")
		require.True(t, ok, line)
		source = strings.TrimSpace(source)
		t.Run(source, func(t *testing.T) { check(t, compile, scope, source, strings.TrimSpace(want)) })
	}
}
