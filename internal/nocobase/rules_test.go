package nocobase_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
)

const data = `{"a": 7, "b": 2, "num": "42", "s": "Hello", "nil": null, "xs": [3, 1, 2], "smile": "😀ab", "us": "3/4/2025", "one": [9], "at": "2024-01-31T10:20:30.400Z",
	"rows": [{"v": 1, "n": "x", "tags": ["p", "q"]}, {"v": 2.5, "n": "y", "tags": ["r"]}, {"v": 4, "n": "x", "tags": []}]}`

// short lets a config write @ for the input and # for the results.
var short = strings.NewReplacer("{{@", "{{$context.data.", "{{#", "{{$jobsMapByNodeKey.")

func variable(key, value string) step { return of(key, "variable", `{"value": `+value+`}`) }

func basic(calculator, operands string) step {
	return of("c", "condition", `{"calculation": {"calculator": "`+calculator+`", "operands": [`+operands+`]}}`)
}

func script(code, settings string) step {
	return of("s", "script", `{"content": `+marshal(code)+`, "arguments": [{"name": "a", "value": "{{@a}}"}, {"name": "gone", "value": "{{@gone}}"}]`+settings+`}`)
}

func query(engine, expression string) step {
	return of("q", "json-query", marshal(map[string]string{"engine": engine, "expression": expression, "source": "{{$context.data}}"}))
}

func TestRulesThatTheRecordingsLeaveOut(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	for name, test := range map[string]struct {
		chain []step
		// last is the last job's result, and status the execution's if it is not resolved.
		last, status, warning string
	}{
		"a default is for what is missing": {chain: []step{variable("v", `["{{@gone:a:b}}", "{{@nil:x}}", "<{{@gone:d}}>"]`)}, last: `["a:b", null, "<d>"]`},
		"outer spaces make text":           {chain: []step{variable("v", `[" {{@a}}", "{{@a}}{{@b}}", "{{@rows.0.tags}}!"]`)}, last: `[" 7", "72", "p,q!"]`},
		"names collect into one list":      {chain: []step{variable("v", `["{{@rows.tags}}", "{{@rows.tags.length}}"]`)}, last: `[["p", "q", "r"], 3]`},
		"ctx repeats the roots":            {chain: []step{variable("v", `"{{ctx.$context.data.a}}"`)}, last: `7`},
		"Trellis's placeholders stay text": {chain: []step{variable("v", `["<<input.a>>", "{{input.a}}"]`)}, last: `["<<input.a>>", null]`},
		"an unknown node is null":          {chain: []step{variable("v", `"{{#nosuch.x}}"`)}, last: `null`},
		"the string engine":                {chain: []step{calculation("c", "string", " {{@s}} {{@nil}}{{@xs}} ")}, last: `"Hello 3,1,2"`},

		"text equals its number":       {chain: []step{basic("equal", `"{{@num}}", 42`)}, last: `true`},
		"null is not zero":             {chain: []step{basic("equal", `"{{@nil}}", 0`)}, last: `false`},
		"null orders as zero":          {chain: []step{basic("lt", `"{{@nil}}", "{{@a}}"`)}, last: `true`},
		"missing has no order":         {chain: []step{basic("lt", `"{{@gone}}", "{{@a}}"`)}, last: `false`},
		"membership is strict":         {chain: []step{basic("includes", `"{{@xs}}", "3"`)}, last: `false`},
		"a number includes nothing":    {chain: []step{basic("includes", `"{{@a}}", 7`)}, status: "error"},
		"a number starts as its text":  {chain: []step{basic("startsWith", `"{{@a}}", 7`)}, last: `true`},
		"a date compares as a time":    {chain: []step{of("d", "dateCalculation", `{"input": "{{@at}}"}`), basic("equal", `"{{#d}}", "2024-01-31T18:20:30.400+08:00"`)}, last: `true`},
		"a date is not above null":     {chain: []step{of("d", "dateCalculation", `{"input": "{{@at}}"}`), basic("gt", `"{{#d}}", null`)}, last: `false`},
		"one enters neither branch":    {chain: []step{of("c", "condition", `{"engine": "math.js", "expression": "1"}`).with(1, variable("y", "2")).with(0, variable("n", "3")), variable("v", `["{{#c}}", "{{#y}}", "{{#n}}"]`)}, last: `[1, null, null]`},
		"a guard takes any truth":      {chain: []step{of("c", "condition", `{"engine": "formula.js", "expression": "{{@s}}", "rejectOnFalse": true}`)}, last: `true`, warning: "always true or false"},
		"text is no match":             {chain: []step{of("m", "multi-conditions", `{"conditions": [{"engine": "formula.js", "expression": "{{@s}}"}]}`)}, status: "error"},
		"a loop reads its target anew": {chain: []step{variable("n", "1"), of("l", "loop", `{"target": "{{#n}}"}`).with(0, of("set", "variable", `{"target": "n", "value": 3}`), variable("i", `"{{$scopes.l.sequence}}"`))}, last: `3`},
		"a scope goes by id too":       {chain: []step{of("l", "loop", `{"target": "{{@xs}}"}`).with(0, variable("i", `"{{$scopes.1.item}}"`))}, last: `2`},
		"a delay below one":            {chain: []step{variable("n", `"0.5"`), of("d", "delay", `{"duration": "{{#n}}", "endStatus": 1}`)}, status: "error"},

		"arithmetic inside a sum":         {chain: []step{calculation("c", "math.js", "sum({{@rows.v}} * {{@b}} + 1)")}, last: `18`},
		"a summary inside a summary":      {chain: []step{calculation("c", "math.js", "sum(min({{@a}}, 5) * {{@xs}})")}, last: `30`},
		"arithmetic on a list":            {chain: []step{calculation("c", "math.js", "{{@rows.v}} * 2")}, last: `[2, 5, 8]`},
		"a list of one stays a list":      {chain: []step{calculation("c", "math.js", "{{@one}} / {{@b}}")}, last: `[4.5]`},
		"two lists multiply to a number":  {chain: []step{calculation("c", "math.js", "{{@xs}} * {{@rows.v}}")}, last: `13.5`},
		"a calculated list is one later":  {chain: []step{calculation("d", "math.js", "{{@xs}} * 2"), calculation("e", "math.js", "{{#d}} + 1"), calculation("c", "math.js", "sum({{#e}})")}, last: `15`},
		"a calculated list has an index":  {chain: []step{calculation("c", "math.js", "({{@xs}} * 2)[1]")}, last: `6`},
		"a calculated list meets another": {chain: []step{calculation("c", "math.js", "[1, 2, 3] + {{@xs}} / {{@b}}")}, last: `[2.5, 2.5, 4]`},
		"a calculated list is sorted":     {chain: []step{calculation("c", "math.js", "concat(sort({{@xs}} * 2), {{@one}})")}, last: `[2, 4, 6, 9]`},
		"a list is written by element":    {chain: []step{calculation("c", "math.js", "string({{@xs}})")}, last: `["3", "1", "2"]`},
		"a complex number in data fails":  {chain: []step{calculation("c", "math.js", "log(-{{@a}})")}, status: "error"},
		"a complex power fails":           {chain: []step{calculation("c", "math.js", "(-{{@a}}) ^ 0.5")}, status: "error"},
		"a certain complex number":        {chain: []step{calculation("c", "math.js", "sqrt(-4)")}, status: "error", warning: "complex number"},
		"an emoji counts twice":           {chain: []step{calculation("c", "formula.js", `[LEN({{@smile}}), {{@smile.length}}, LEFT({{@smile}}, 3), FIND("b", {{@smile}}), {{@smile}}.padStart(5, "0")]`)}, last: `[4, 4, "😀a", 4, "0😀ab"]`},
		"data has the month first":        {chain: []step{calculation("c", "formula.js", `MONTH({{@us}})`)}, last: `3`},
		"a date in the American form":     {chain: []step{calculation("c", "formula.js", `DAYS("3/15/11", "2/1/11")`)}, last: `42`},
		"an unknown engine":               {chain: []step{calculation("c", "nosuch", "1")}, last: `null`},
		"a fixed dynamic expression":      {chain: []step{of("d", "dynamic-calculation", `{"expression": {"expression": "2 ^ 3"}}`)}, last: `8`},
		"a format by default":             {chain: []step{of("d", "dateCalculation", `{"input": "{{@at}}", "steps": [{"function": "format"}]}`)}, last: `"2024-01-31T10:20:30+00:00"`},

		"a bare JMESPath literal":     {chain: []step{query("jmespath", "rows[?n==`x`].v")}, last: `[1, 4]`},
		"JMESPath orders any kinds":   {chain: []step{query("jmespath", "[rows[?v > '2' && v <= `4`].v, rows[?v > length(tags)].v]")}, last: `[[2.5, 4], [2.5, 4]]`},
		"a descent in JSONPath":       {chain: []step{query("jsonpathplus", "$..v")}, last: `[1, 2.5, 4]`, warning: "order of their names"},
		"a negative index":            {chain: []step{query("jsonpathplus", "$.xs[-1]")}, last: `2`, warning: "counts from the end"},
		"JSONPath converts kinds":     {chain: []step{query("jsonpathplus", "$.rows[?(@.v == '1' || @['v'] > '3')].v")}, last: `[1, 4]`},
		"JSONPath can be strict":      {chain: []step{query("jsonpathplus", "$.rows[?(@.v === '1' || @.n != 'x')].v")}, last: `[2.5]`},
		"missing is null in JSONPath": {chain: []step{query("jsonpathplus", "$.rows[?(@.gone == null && @.tags.length >= 1 && @.n != 'a == 1')].v")}, last: `[1, 2.5]`},
		"a range in JSONata":          {chain: []step{query("jsonata", "[1..b]")}, last: `[1, 2]`},

		"arguments can be assigned": {chain: []step{script("a++; return [a, typeof gone]", "")}, last: `[8, "undefined"]`},
		"arguments can be hidden":   {chain: []step{script("const a = 1; return a", "")}, last: `1`},
		"arguments are globals":     {chain: []step{script("return globalThis.a", "")}, last: `7`},
		"a script goes on in time":  {chain: []step{script("for (;;);", `, "timeout": 20, "continue": true`), variable("v", "1")}, last: `1`},
		"a slow script is an error": {chain: []step{script("for (;;);", `, "timeout": 20`)}, status: "error"},
	} {
		key, warnings := publish(t, h, short.Replace(export(test.chain...)))
		execution := h.Finish(h.Begin(key, data).ID)
		require.Equal(t, cmp.Or(test.status, "resolved"), statusOf(execution), "%s: %+v", name, execution.Error)
		if all := h.AllJobs(execution.ID); test.last != "" {
			assert.JSONEq(t, test.last, marshal(asJSON(t, all[len(all)-1].Result)), name)
		}
		if test.warning == "" {
			assert.Empty(t, warnings, name)
		} else if assert.Len(t, warnings, 1, name) {
			assert.Contains(t, warnings[0].Message, test.warning, name)
		}
	}
}

func TestARequestIsSentAsNocoBaseSentIt(t *testing.T) {
	t.Parallel()
	h, service := enginetest.New(t), enginetest.NewService(t)
	key, warnings := publish(t, h, short.Replace(export(
		of("r", "request", `{"url": "`+service.URL+`/orders/{{@a}}", "data": {"s": "{{@s}}", "gone": "{{@gone}}"},
			"headers": [{"name": "X-N", "value": "1"}, {"name": "X-N", "value": " {{@b}} "}], "params": [{"name": "q", "value": "{{@s}}"}]}`),
		of("o", "output", `{"value": ["{{#r.status}}", "{{#r.data.id}}"]}`),
	)))
	require.Empty(t, warnings)
	id, call := h.Begin(key, data).ID, service.Next()
	assert.Equal(t, []string{"POST", "/orders/7?q=Hello", "2"}, []string{call.Method, call.URL.String(), call.Header.Get("X-N")})
	assert.JSONEq(t, `{"s": "Hello"}`, call.Text)
	call.Reply(201, `{"id": 5}`, "Content-Type", "application/json")
	h.RequireOutput(h.Finish(id), `[201, 5]`)
}

func TestASubflowGetsItsDataAndGivesItsOutput(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	h.Apply(`{key: double, nodes: [{key: o, type: output, config: {value: <<input.n * 2>>}}]}`)
	key, warnings := publish(t, h, short.Replace(export(
		of("f", "subflow", `{"workflow": "double", "context": {"data": {"n": "{{@a}}"}, "userId": 1}}`),
		of("o", "output", `{"value": "{{#f}}"}`),
	)))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, "userId")
	h.RequireOutput(h.Finish(h.Begin(key, data).ID), `14`)
}
