package nodes_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

// requireProblem checks that text has one problem, and that it says all of parts.
func requireProblem(t *testing.T, text string, parts ...string) {
	t.Helper()
	_, problems := nodes.Parse([]byte(text))
	require.Len(t, problems, 1)
	for _, part := range parts {
		require.Contains(t, problems[0].String(), part)
	}
}

func TestAmbiguousValuesNameTheLineTheCauseAndTheMend(t *testing.T) {
	for _, c := range []struct{ value, where, cause, mend string }{
		{"{{ input.x }}", "line 6: nodes[0].config.v:", "unquoted {{", "quotes"},
		{"{{input.x}}/orders", "line 6:", "unquoted {{", "quotes"},
		{"[1, 010]", "line 6: nodes[0].config.v[1]:", "number or text", `"010"`},
		{"+15550100", "line 6:", "number or text", `"+15550100"`},
		{"Order #<<input.id>> is late", "line 6: nodes[0].config.v:", "as a comment", "whole value in quotes"},
		{"Posted in #sales by {{input.name}}", "line 6:", "as a comment", "whole value in quotes"},
		{"#general", "line 6:", "drops #general as a comment", "space after its #"},
		{"#ff0000\n      w: 1", "line 6:", "drops #ff0000 as a comment", "whole value in quotes"},
		{"0x1F", "line 6:", "number or text", `"0x1F"`},
		{"1_000", "line 6:", "number or text", "plain decimal digits"},
		{"-.inf", "line 6:", "not a number that JSON can hold", "finite"},
		{".nan", "line 6:", "not a number that JSON can hold", "finite"},
		{"! input.ok", "line 6:", "as a tag", "quotes"},
		{"!input.ok", "line 6:", "as a tag", "quotes"},
		{"{a:1}", "line 6:", "a:1 has no value", "space after each colon"},
		{"{text: Hello, world}", "line 6:", "world has no value", "quotes around text with a comma"},
		{"{[a]: 1}", "line 6:", "name must be text", "quotes"},
		{"1\n      v: 2", "line 7: nodes[0].config.v:", "repeated; it is first on line 6", "keep one"},
		{"{<<: {a: 1, a: 2}}", "line 6:", "a is repeated", "keep one"},
		{"{<<: {a: 1}, <<: {b: 2}}", "line 6:", "<< is repeated", "[*a, *b]"},
		{"{<<: 1}", "line 6:", "needs an object", "*anchor"},
		{"&a [*a]", "line 6:", "inside its own anchor", "cannot hold itself"},
		{"\n\t- a", "line 7:", "indented with a tab", "spaces"},
		{"1\n---\nkey: b", "line 7:", "more than one YAML document", "---"},
		{"caf\xe9", "line 6:", "not valid UTF-8", "save it"},
		{"\a", "line 6:", "control characters", "escape"},
		{"a ? b : c", "line 6:", "not valid YAML", "`: ` in quotes"},
		{"- a", "line 6:", "not valid YAML", "`- ` in quotes"},
		{"*/5 * * * *", "line 6:", "not valid YAML", "starts with *"},
		{"*missing", "line 6:", "unknown anchor", "define the anchor"},
		{"@daily", "line 6:", "not valid YAML", "starts with @"},
		{"{k: <<input.a[0]>>}", "line 6:", "not valid YAML", "brackets or commas in quotes"},
		{"\"open\n\n", "line 6:", "not valid YAML", "close the quote"},
		{`"a" + b`, "line 6:", "not valid YAML", "whole value in quotes"},
		{`"C:\Users"`, "line 6:", "not valid YAML", "double each backslash"},
		{`"\d+"`, "line 6:", "not valid YAML", "double each backslash"},
		{`"\ud83d\ude00"`, "line 6:", "not valid YAML", "the character itself"},
		{"1\n      w:2\n      x: 3", "line 7:", "not valid YAML", "space after the colon"},
	} {
		t.Run(c.value, func(t *testing.T) { requireProblem(t, withValue(c.value), c.where, c.cause, c.mend) })
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                  "line 1: the file is empty",
		"```yaml\nkey: a\n```":       "line 1: this line is a Markdown code fence",
		"key:\u00a0a\nnodes: []":     "line 1: a no-break space follows this colon",
		"# c\n%TAG ! x\n---\nkey: a": "line 2: YAML tags cannot be used",
		"// c\n{\"key\": \"a\"}":     "line 1: JSON has no comments",
		"{key: a, nodes: [{key: n, type: t, retry: {attempts: 2.5}}]}": "expected a whole number, found 2.5",
		"- key: a":                                "line 1: expected a workflow, found a list",
		"key: a":                                  "line 1: nodes: a workflow needs a list of nodes",
		"nodes: []":                               "line 1: key: a workflow needs a key",
		"key: ..\nnodes: []":                      "line 1: key: a key cannot be only dots",
		"key: a\nnode: []":                        "line 2: node: unknown field node; did you mean nodes?",
		"key: a\nnodes: []\ninput: [a]":           "line 3: input: expected a JSON Schema",
		"key: a\nnodes: []\ntriggers: [{}]":       "line 3: triggers[0].type: a trigger needs a type",
		"key: a\nnodes: []\ntitle: [a]":           "line 3: title: expected text, found a list",
		"{\"key\": \"a\",\n\"nodes\": [],\n}":     "line 2: not valid JSON: invalid character ',' at start of value; remove the comma",
		"{\"key\": \"a\",\n\"sync\": true // c":   "line 2: JSON has no comments",
		"{\n// c\n\"key\": \"a\"}":                "line 2: JSON has no comments",
		"{\"key\": \"a\",\n\"nodes\": [":          "line 2: the JSON ends too early",
		"{\"key\": \"a\", \"nodes\": []}\n{}":     "line 2: there is more text after",
		`{"key": "a", "key": "b", "nodes": []}`:   "line 1: key: the field key is repeated",
		`{"key": "a", "title": "\ud83d", "a": 1}`: "line 1: not valid JSON: invalid surrogate pair",
	} {
		t.Run(text, func(t *testing.T) { requireProblem(t, text, want) })
	}
}

func TestParseReportsEveryProblemOnceAndKeepsTheRest(t *testing.T) {
	file, problems := nodes.Parse([]byte(`key: a
sync: yes
timeout: 30
nodes:
  - just text
  - key: one
    tpye: request
    url: x
    retry: {attempts: "3", factor: 0.5, delay: 2m, maxDelay: 1m}
  - key: a.b
    config: [x]
    retry: {attempts: 1001, factor: 0}
    branches:
      - name: then
        nodes: [{key: one, type: output}]
      - name: then
      - nodes: {key: x}
`))
	require.EqualError(t, problems, `line 2: sync: expected true or false, found the text yes
line 3: timeout: duration 30 needs a unit; write 30s for seconds, or 30ms, 30m, 30h or 30d
line 5: nodes[0]: expected an object, found the text "just text"
line 7: nodes[1].tpye: unknown field tpye; did you mean type?
line 8: nodes[1].url: unknown field url; the fields here are key, type, title, description, timeout, retry, atMostOnce, config, branches
line 9: nodes[1].retry.attempts: expected a whole number, found the text 3; remove the quotes
line 9: nodes[1].retry.factor: the factor must be at least 1; 1 keeps the delay the same, and 2 doubles it each time
line 9: nodes[1].retry.maxDelay: maxDelay 1m is shorter than delay 2m; raise it, or leave it out
line 10: nodes[2].key: the key a.b holds '.'; use only a-z, A-Z, digits, _ and -
line 10: nodes[2].type: a node needs a type
line 11: nodes[2].config: a config must be an object; write each setting as `+"`name: value`"+`
line 12: nodes[2].retry.attempts: a retry needs from 1 to 1000 attempts; count the first attempt too
line 12: nodes[2].retry.factor: cannot be zero; give a larger value, or leave the field out
line 15: nodes[2].branches[0].nodes[0].key: the key one is already used by nodes[1]; give each node a key of its own, across all branches
line 16: nodes[2].branches[1].name: this node already has a branch named then; rename one, or join their nodes
line 17: nodes[2].branches[2].nodes: expected a list, found an object; start each element with `+"`- `"+`, or put the elements in [ ]
line 17: nodes[2].branches[2].name: a branch needs a name`)
	require.Equal(t, "request", file.Workflow.Nodes[1].Type)
	require.Equal(t, "output", file.Workflow.Nodes[2].Branches[0].Nodes[0].Type)
}

func TestCheckFindsWhatOnlyAProgramCanGetWrong(t *testing.T) {
	for want, node := range map[string]nodes.Node{
		"nodes[0].timeout: duration -1ns is negative": {Timeout: -1},
		"encode the workflow":                         {Config: []byte(`{"a":`)},
		"invalid UTF-8":                               {Title: "\xff"},
	} {
		node.Key, node.Type = "n", "t"
		w := nodes.Workflow{Key: "w", Nodes: []nodes.Node{node}}
		require.ErrorContains(t, w.Check().Err(), want)
	}
}

func TestLocateFindsThePathOrTheNearestThatEnclosesIt(t *testing.T) {
	config := nodes.Path("nodes[0].config")
	for text, want := range map[string][]string{
		"key: a\nnodes:\n- key: n\n  type: t\n  config:\n    é: 1\n    a.b: [x,\n      y]": {"5:3 missing", "8:7 element"},
		`{"key": "a", "nodes": [{"key": "n", "type": "t",
"config": {
"é": 1, "a.b": ["x", "y"]}}]}`: {"2:1 missing", "3:22 element"},
	} {
		file, problems := nodes.Parse([]byte(text))
		require.Empty(t, problems)
		var got []string
		for _, p := range file.Locate(nodes.Problems{
			{Path: nodes.Path("").Field("a.b").Index(1), Message: "element"},
			{Path: "url.host", Message: "missing"},
		}.Under(config)) {
			got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Message))
		}
		require.Equal(t, want, got)
	}
}

func TestLocateDropsEchoesButKeepsDistinctProblems(t *testing.T) {
	file, problems := nodes.Parse([]byte("key: a\nnodes:\n- key: n\n  config: {v: 010, value: x}"))
	problems = file.Locate(append(problems,
		nodes.Problem{Path: "nodes[0].type", Message: "unknown type"},
		nodes.Problem{Path: "nodes[0].config.v.x", Message: "is required"},
		nodes.Problem{Path: "nodes[0].config.value", Message: "one"},
		nodes.Problem{Path: "nodes[0].config.value", Message: "one"},
		nodes.Problem{Path: "nodes[0].config.value", Message: "another"},
	))
	var messages []string
	for _, p := range problems {
		messages = append(messages, p.Message)
	}
	require.Equal(t, []string{"a node needs a type", "010 could be a number or text", "one", "another"}, messages)
}

func TestPathQuotesOddNames(t *testing.T) {
	path := nodes.Path("").Field("nodes").Index(0).Field("2-a").Field("a.b").Field("").Join("[1].x").Join("").Join("y")
	require.EqualValues(t, `nodes[0].2-a["a.b"][""][1].x.y`, path)
}

func TestSuggest(t *testing.T) {
	known := []string{"output", "end", "loop", "atMostOnce", "request", "try"}
	for word, want := range map[string]string{
		"outptu":       "did you mean output?",
		"edn":          "did you mean end?",
		"LOOP":         "did you mean loop?",
		"at_most_once": "did you mean atMostOnce?",
		"reqest":       "did you mean request?",
		"sql":          "",
		"loop":         "",
		"":             "",
	} {
		require.Equal(t, want, nodes.Suggest(word, known), word)
	}
}

func ExampleFile_Locate() {
	file, problems := nodes.Parse([]byte(`
key: greet
nodes:
  - key: done
    type: outptu
    timout: 5s
`))
	for path, node := range file.Workflow.All() {
		problems = append(problems, nodes.Problem{
			Path:       path.Field("type"),
			Message:    "unknown type " + node.Type,
			Suggestion: nodes.Suggest(node.Type, []string{"output", "end"}),
		})
	}
	fmt.Println(file.Locate(problems))
	// Output:
	// line 5: nodes[0].type: unknown type outptu; did you mean output?
	// line 6: nodes[0].timout: unknown field timout; did you mean timeout?
}

func TestOrdinaryCommentsAreNoProblem(t *testing.T) {
	for _, value := range []string{"a # was <<input.id>>", "1h #1 hour", "a #note", "# none", "#not set yet", `"a" #<<input.id>>`, "#note\n        a: 1"} {
		_, problems := nodes.Parse([]byte(withValue(value)))
		require.Empty(t, problems, value)
	}
}
