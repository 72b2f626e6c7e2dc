package variables_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

const (
	tooSlow   = "fails: million steps"
	tooGreedy = "fails: MiB of memory"
)

// nearlySpent uses up all but about a million steps at little real cost, so that
// what follows it runs out quickly.
const nearlySpent = `let pad = repeat("a", 1000000); all(1..780, not (pad startsWith "b")); `

func TestRunawayWorkIsStopped(t *testing.T) {
	const doubled = `reduce(1..100, [#acc, #acc], [1])`
	check(t, expression, nil, nearlySpent+"1", "1")
	for source, want := range map[string]string{
		`let l = 1..1000; all(l, all(l, all(l, true)))`:                   tooSlow,
		`let l = 1..10000; count(l, -1 in l)`:                             tooSlow,
		`let l = 1..10000; map(l, sum(l))`:                                tooSlow,
		`let l = 1..10000; map(l, len(uniq(l)))`:                          tooSlow,
		`let l = 1..10000; map(l, sort(l)[0])`:                            tooSlow,
		`let l = 1..10000; map(l, len(l.x))`:                              tooSlow,
		`map(1..10000, sha256(pad))`:                                      tooSlow,
		`map(1..100000, 1e300 + 1e-900)`:                                  tooSlow,
		`pad matches "(a?){1000}b"`:                                       tooSlow,
		`trim(pad, pad + "é")`:                                            tooSlow,
		`let d = ` + doubled + `; d == d`:                                 tooSlow,
		`flatten(` + doubled + `)`:                                        tooSlow,
		`toJSON(reduce(1..100, [#acc, #acc], [pad]))`:                     "fails: larger than 32 MiB",
		`reduce(1..100, [#acc, #acc], [pad])`:                             "fails: larger than 32 MiB",
		`reduce(1..1000, [#acc], [])`:                                     "fails: nested more than 200",
		`reduce(1..100, #acc * #acc, 1.5)`:                                "fails: overflow",
		`reduce(1..100, #acc + #acc, "a")`:                                tooSlow,
		`reduce(1..100, concat(#acc, #acc), [1])`:                         tooSlow,
		`join(1..1000, pad)`:                                              tooSlow,
		`replace(pad, "a", pad)`:                                          "fails: the expression takes more than",
		`repeat("ab", 9223372036854775807)`:                               tooGreedy,
		`padLeft("a", 9223372036854775807)`:                               tooGreedy,
		`-9223372036854775808..9223372036854775807`:                       tooGreedy,
		`"a" matches repeat("(" + repeat("a?", 400) + "){1000}", 2)`:      "fails: more than 20000 parts",
		`split("a,b", ",", 9223372036854775807)`:                          `["a", "b"]`,
		`1 in 0..9223372036854775807`:                                     "true",
		`map(1..100000, [` + strings.Repeat("#, ", 999) + `#])`:           tooSlow,
		`let o = {(pad): 1}; map(1..100000, len(merge(o, o)) + len(pad))`: tooSlow,
	} {
		t.Run(source[:min(len(source), 60)], func(t *testing.T) { check(t, expression, nil, nearlySpent+source, want) })
	}
}

func TestPlaceholdersShareOneBudget(t *testing.T) {
	placeholder := "<<" + nearlySpent + "input>>"
	scope := variables.Values{variables.Input: 1}
	check(t, template, scope, placeholder, "1")
	check(t, template, scope, placeholder+placeholder, tooSlow)
}

func orderLines(count int) []any {
	kinds := []any{
		map[string]any{"qty": 0, "price": 5.0}, map[string]any{"qty": 3, "price": 19.99},
		map[string]any{"qty": 1, "price": 0.1}, map[string]any{"qty": 2, "price": 1250.75},
	}
	lines := make([]any, count)
	for i := range lines {
		lines[i] = kinds[i%len(kinds)]
	}
	return lines
}

func TestAMillionItemsFitTheBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("walks a million items")
	}
	e, err := variables.CompileExpression(`sum(map(filter(input, .qty > 0), round(.price * .qty, 2)))`)
	require.NoError(t, err)
	total, err := e.Eval(variables.Values{variables.Input: orderLines(1_000_000)})
	require.NoError(t, err)
	require.Equal(t, 640_392_500, total)
}
