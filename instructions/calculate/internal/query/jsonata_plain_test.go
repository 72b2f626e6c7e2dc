package query

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPlainQueriesAgreeWithTheReference(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			require.NoError(t, flag.Set(name, value))
		}
	}
	compiler, answered := NewCompiler(), 0
	rapid.Check(t, func(t *rapid.T) {
		text := drawPath(t, 2)
		compiled, err := compiler.Compile(JSONata, text)
		require.NoError(t, err)
		q := compiled.(jsonataQuery)
		require.NotNil(t, q.plain)
		for range 8 {
			source := map[string]any{"a": drawValue(t, 3), "b": drawValue(t, 2)}
			variables := map[string]any{"v": drawValue(t, 0)}
			if ours, done := q.plain.run(t.Context(), source, variables); done {
				reference, err := jsonataQuery{compiler: compiler, text: text}.Run(t.Context(), source, variables)
				require.NoError(t, err)
				require.Equal(t, reference, ours)
				if ours != nil {
					answered++
				}
			}
		}
	})
	require.Greater(t, answered, 20)
}

func TestOtherQueriesAreNotPlain(t *testing.T) {
	compiler := NewCompiler()
	for _, text := range []string{"a[]", "a[0]", "a.*", "a^(b)", "a{b: c}", "a@$x.b", "a#$i", "a.%.b", "$.a", "a[b]", "a[b = $v.c]", "a[b = $v[0]]", "a[b = c]", "a.[b]"} {
		compiled, err := compiler.Compile(JSONata, text)
		require.NoError(t, err)
		require.Nil(t, compiled.(jsonataQuery).plain, text)
	}
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "") }

func drawPath(t *rapid.T, depth int) string {
	steps := make([]string, pick(t, 1, 2, 3))
	for i := range steps {
		if steps[i] = pick(t, "a", "b"); depth > 0 && pick(t, false, false, true) {
			steps[i] += "[" + drawComparison(t, depth) + pick(t, "", " and ", " or ", "][")
			if strings.HasSuffix(steps[i], " ") || strings.HasSuffix(steps[i], "[") {
				steps[i] += drawComparison(t, depth)
			}
			steps[i] += "]"
		}
	}
	return strings.Join(steps, ".")
}

func drawComparison(t *rapid.T, depth int) string {
	return pick(t, "a", "b", drawPath(t, depth-1)) + pick(t, " = ", " != ", " < ", " <= ", " > ", " >= ") + pick(t, "1", "-1.5", "'x'", "null", "true", "$v")
}

func drawValue(t *rapid.T, depth int) any {
	switch kind := pick(t, "object", "object", "list", "scalar"); {
	case depth > 0 && kind == "object":
		return map[string]any{"a": drawValue(t, depth-1), pick(t, "b", "c"): drawValue(t, depth-1)}
	case depth > 0 && kind == "list":
		list := make([]any, pick(t, 2, 1, 0, 3))
		for i := range list {
			list[i] = drawValue(t, depth-1)
		}
		return list
	}
	return pick[any](t, 1, 2, 0.5, "x", "y", nil, true, 1<<60)
}
