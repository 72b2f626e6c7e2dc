package nocobase_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/variables"
)

// evaluations is a line of testdata/expressions.jsonl, which record.js writes.
type evaluations struct {
	Values     []jsontext.Value `json:"values"`
	Engine     string           `json:"engine"`
	Expression string           `json:"expression"`
	Results    [][]any          `json:"results"`
}

var operandName = regexp.MustCompile(`\b[AB]\b`)

func readEvaluations(tb testing.TB) (values []jsontext.Value, all []evaluations) {
	data, err := os.ReadFile("testdata/expressions.jsonl")
	require.NoError(tb, err)
	for line := range strings.Lines(string(data)) {
		var e evaluations
		require.NoError(tb, json.Unmarshal([]byte(line), &e))
		all = append(all, e)
	}
	return append(all[0].Values, nil), all[1:]
}

func (e evaluations) source() string {
	return operandName.ReplaceAllString(e.Expression, "{{$$context.data.$0}}")
}

func TestExpressionsAgreeWithTheirLibraries(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	values, all := readEvaluations(t)
	compared := 0
	for _, e := range all {
		code := setting(t, h, calculation("c", e.Engine, e.source()), "expression")
		expression, err := variables.CompileExpression(code)
		require.NoError(t, err)

		var differences []string
		for i, input := range e.inputs(values) {
			if e.isKnownToDiffer(input) {
				continue
			}
			got := []any{}
			scope := variables.Values{variables.Input: h.Value(marshal(input)), variables.System: map[string]any{"now": "2025-03-08T17:00:00Z"}}
			if value, err := expression.Eval(scope); err == nil {
				got = append(got, asJSON(t, value))
			}
			if compared++; !reflect.DeepEqual(got, e.Results[i]) {
				differences = append(differences, fmt.Sprintf("%s gives %s, not %s", marshal(input), marshal(got), marshal(e.Results[i])))
			}
		}
		assert.Empty(t, differences, "%s: %s became %s", e.Engine, e.Expression, code)
	}
	t.Logf("%d expressions, %d evaluations", len(all), compared)
}

func (e evaluations) inputs(values []jsontext.Value) (inputs []map[string]jsontext.Value) {
	each := func(name string) []jsontext.Value {
		if slices.Contains(operandName.FindAllString(e.Expression, -1), name) {
			return values
		}
		return []jsontext.Value{nil}
	}
	for _, a := range each("A") {
		for _, b := range each("B") {
			input := map[string]jsontext.Value{"A": a, "B": b}
			maps.DeleteFunc(input, func(_ string, value jsontext.Value) bool { return value == nil })
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// takesNoList finds the logic, and the other places where a list makes no sense.
var takesNoList = regexp.MustCompile(`\b(and|or)\b|A [=!]= (B|null)|< A <|\? "|^(min|string|prod)\(|^sum\(1`)

// senseless holds, by expression, the values of A that make no sense for it. The docs
// say that either side may then fail where the other gives a value.
var senseless = map[string]string{
	`A ? "yes" : "no"`: `{"k":1}`, "sum(A)": `true {"k":1}`, "count(A)": "true", "size(A)": `{"k":1}`, "A[1]": `{"k":1}`, "A[end]": `{"k":1}`,
	"A.k": "[3,1,2] []", "A.substring(2, 1)": "[3,1,2] []", "A.substr(1, 1)": "[3,1,2] []", "A.charAt(1)": "[3,1,2] []",
	"A.at(-1)": `3 -2.5 0 true {"k":1}`, `A.padStart(5, "0")`: "3 -2.5 0 true",
}

var wantsNumbers = regexp.MustCompile(`^(SUMPRODUCT|ROUND\w*|INT|FLOOR|CEILING|ABS|MOD|POWER|SQRT|RIGHT|TEXT)\(`)

// isKnownToDiffer is for the differences that the docs list.
func (e evaluations) isKnownToDiffer(input map[string]jsontext.Value) bool {
	a, b := string(input["A"]), string(input["B"])
	switch {
	case slices.Contains(strings.Fields(senseless[e.Expression]), a), wantsNumbers.MatchString(e.Expression) && (a == "[]" || b == "[]"):
		return true
	case e.Engine != "math.js":
		return false
	case e.Expression == "A / B" && (b == "0" || b == `""`): // The divisor is tested first.
		return slices.Contains([]string{`"abc"`, "null", `{"k":1}`, "", "[3,1,2]", "[]"}, a)
	}
	isList := input["A"].Kind() == '[' || input["B"].Kind() == '['
	// math.js never looks at what stands beside an empty list.
	return isList && (takesNoList.MatchString(e.Expression) || a == "[]" || b == "[]") || e.Expression == "A % B" && input["B"].Kind() == '['
}
