package nodes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

// nested is a file with the given depth of branches, whose innermost node has a
// config of the given depth.
func nested(branches, values int) string {
	var text strings.Builder
	text.WriteString(`{"key":"w","nodes":[`)
	for i := range branches {
		fmt.Fprintf(&text, `{"key":"n%d","type":"t","branches":[{"name":"b","nodes":[`, i)
	}
	text.WriteString(`{"key":"last","type":"t","config":` + strings.Repeat(`{"a":`, values) + "1" + strings.Repeat("}", values) + "}")
	text.WriteString(strings.Repeat("]}]}", branches) + "]}")
	return text.String()
}

// chain is a file with count nodes, each with the given further fields.
func chain(count int, fields string) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf(`{"key":"n%d","type":"t"%s}`, i, fields)
	}
	return `{"key":"w","nodes":[` + strings.Join(list, ",") + "]}"
}

func TestLimitsHoldAtTheirEdge(t *testing.T) {
	for _, c := range []struct {
		limit int
		file  func(int) string
		want  string
	}{
		{nodes.MaxNodes, func(n int) string { return chain(n, "") }, "limit of 10000 nodes"},
		{nodes.MaxBranchDepth, func(n int) string { return nested(n, nodes.MaxValueDepth) }, "branches are nested deeper than the limit of 64"},
		{nodes.MaxValueDepth, func(n int) string { return nested(1, n) }, "values are nested deeper than the limit of 200"},
		{nodes.MaxKeyLength, func(n int) string { return `{"key":"` + strings.Repeat("k", n) + `","nodes":[]}` }, "limit of 128 characters"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			for _, start := range []string{"", "---\n"} { // As JSON, then as YAML.
				parse(t, start+c.file(c.limit))
				requireProblem(t, start+c.file(c.limit+1), c.want)
			}
		})
	}
}

func TestFileSizeLimitHoldsAtItsEdge(t *testing.T) {
	t.Parallel()
	text := chain(1, "")
	text += strings.Repeat(" ", nodes.MaxFileSize-len(text))
	parse(t, text)
	requireProblem(t, text+" ", "limit of 8 MiB")
}

func TestAWorkflowTooLargeToStoreIsRefused(t *testing.T) {
	t.Parallel()
	nuls := strings.Repeat(`\0`, 1<<14) // Each takes six bytes in JSON.
	requireProblem(t, withValue(`[&a "`+nuls+`"`+strings.Repeat(", *a", 100)+"]"), "as JSON", "limit of 8 MiB")
}

func TestAFileOfTooManyValuesIsRefusedUnread(t *testing.T) {
	t.Parallel()
	const want = "limit of 500000 commas"
	withTitle := func(title string) string { return `{"key":"w","nodes":[],"title":"` + title + `"}` }
	parse(t, withTitle(strings.Repeat(",", nodes.MaxMarks-4)))
	requireProblem(t, withTitle(strings.Repeat(",", nodes.MaxMarks-3)), want)
	requireProblem(t, withValue("[{a: "+strings.Repeat(`"" `, nodes.MaxMarks)+"}]"), want)

	// What could not be read back is neither stored nor exported as YAML.
	requireProblem(t, withValue("[&a ["+strings.Repeat("1,", 1000)+"]"+strings.Repeat(", *a", 500)+"]"), "as JSON", want)
	exported, err := parse(t, withTitle(strings.Repeat("a-", nodes.MaxMarks))).YAML()
	require.NoError(t, err)
	parse(t, string(exported))
}

func TestEndlessNestingIsRefused(t *testing.T) {
	const depth = 100_000
	requireProblem(t, nested(0, depth), "line 1:", "nested too deep")
	requireProblem(t, withValue(strings.Repeat("[", depth)), "line 6:", "nested too deep")
	requireProblem(t, withValue("\n        "+strings.Repeat("- ", depth)), "line 7:", "nested too deep")

	open, end := strings.Repeat("[", 600), strings.Repeat("]", 600)
	_, problems := nodes.Parse([]byte(withValue("[&a " + open + end + ", " + open + "*a" + end + "]")))
	require.ErrorContains(t, problems, "nested too deep")
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	var laughs strings.Builder
	laughs.WriteString("\n        - &a0 lol")
	for i := range 100 {
		fmt.Fprintf(&laughs, "\n        - &a%d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	requireProblem(t, withValue(laughs.String()), "aliases expanded", "limit of 8 MiB")
}

func TestALongListOfProblemsIsCutShort(t *testing.T) {
	_, problems := nodes.Parse([]byte(chain(nodes.MaxProblems, `,"colour":1`)))
	require.Len(t, problems, nodes.MaxProblems)
	require.NotContains(t, problems.Error(), "more problems")

	for _, fields := range []string{`,"colour":1`, `,"config":1`} {
		file, problems := nodes.Parse([]byte(chain(nodes.MaxProblems+1, fields)))
		require.Len(t, problems, nodes.MaxProblems)
		require.Contains(t, problems[nodes.MaxProblems-1].Message, "more problems")
		require.Equal(t, problems, file.Locate(problems))
	}
}

func TestProblemsBelowAHugeNameStayShort(t *testing.T) {
	_, problems := nodes.Parse([]byte(`{"key":"a","nodes":[],"input":{"` + strings.Repeat("k", 100_000) + `":{"a":1,"a":2}}}`))
	require.EqualError(t, problems, "line 1: input: the field a is repeated; it is first on line 1; keep one of the two")
}

func BenchmarkParse(b *testing.B) {
	for _, count := range []int{10, nodes.MaxNodes} {
		json := []byte(chain(count, `,"timeout":"30s","config":{"url":"<<env.API>>/orders","body":{"qty":2,"tags":["a","b"]}}`))
		yaml, err := parse(b, string(json)).YAML()
		require.NoError(b, err)
		for _, file := range []struct {
			format string
			data   []byte
		}{{"json", json}, {"yaml", yaml}} {
			b.Run(fmt.Sprintf("%s/%d", file.format, count), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(file.data)))
				for b.Loop() {
					if _, problems := nodes.Parse(file.data); problems != nil {
						b.Fatal(problems)
					}
				}
			})
		}
	}
}
