package variables_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/expr-lang/expr/builtin"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

func readReference(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/expressions.md")
	require.NoError(t, err)
	return string(page)
}

func TestReferenceExamples(t *testing.T) {
	page := readReference(t)
	scope := scopeOf(t, regexp.MustCompile("(?s)```json(.*?)```").FindStringSubmatch(page)[1])
	evaluators := map[string]evaluator{"Expression": expression, "Template": template, "URL": address, "HTML": markup(variables.HTML)}
	example := regexp.MustCompile("^\\| `(.+?)` \\| (fails: |refused: )?`(.+?)` \\|")

	ran := 0
	for _, table := range regexp.MustCompile(`\| (\w+) \| Result \|.*\n.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(page, -1) {
		for row := range strings.Lines(table[2]) {
			cells := example.FindStringSubmatch(row)
			require.NotNil(t, cells, row)
			source := strings.ReplaceAll(cells[1], `\|`, "|")
			t.Run(source, func(t *testing.T) { check(t, evaluators[table[1]], scope, source, cells[2]+cells[3]) })
			ran++
		}
	}
	require.Greater(t, ran, 80)
}

func TestReferenceShowsEveryFunction(t *testing.T) {
	page := readReference(t)
	for _, name := range variables.FunctionNames() {
		require.Regexp(t, `\b`+name+`\(`, page)
	}
}

func TestEveryFunctionOfExprExists(t *testing.T) {
	require.Subset(t, variables.FunctionNames(), builtin.Names)
}
