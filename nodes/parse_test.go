package nodes_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/trellis-workflow/trellis/nodes"
)

func sample(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n") // Git may have converted it.
}

func parse(t require.TestingT, text string) *nodes.Workflow {
	file, problems := nodes.Parse([]byte(text))
	require.NoError(t, problems.Err(), "%.2000s", text)
	return file.Workflow
}

// withValue is a file whose one node has the config {v: value}, on line 6.
func withValue(value string) string {
	return "key: a\nnodes:\n  - key: n\n    type: t\n    config:\n      v: " + value + "\n"
}

func TestParseReadsFilesAsPeopleSaveThem(t *testing.T) {
	want := &nodes.Workflow{
		Key:      "refund",
		Title:    "Refund an order",
		Timeout:  nodes.Duration(24 * time.Hour),
		Triggers: []nodes.Trigger{{Type: "webhook"}},
		Input:    jsontext.Value(`{"type":"object","required":["price","qty"]}`),
		Nodes: []nodes.Node{
			{Key: "total", Type: "calculation", Config: jsontext.Value(`{"expression":"input.price * input.qty"}`)},
			{Key: "paid", Type: "callback", Timeout: nodes.Duration(2 * time.Hour), Branches: []nodes.Branch{{
				Name: "register",
				Nodes: []nodes.Node{{
					Key:        "ask",
					Type:       "request",
					Retry:      &nodes.Retry{Attempts: 3, Delay: new(nodes.Duration(time.Second))},
					AtMostOnce: true,
					Config: jsontext.Value(`{"url":"<<env.PAYMENTS>>/refunds","body":{"note":"Remboursé\nin full\n",` +
						`"amount":"<<jobsMapByNodeKey.total>>","account":9007199254740993}}`),
				}},
			}}},
		},
	}
	yaml, json := sample(t, "refund.yaml"), sample(t, "refund.json")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(json)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"YAML":                 yaml,
		"YAML with a BOM":      "\ufeff" + yaml,
		"YAML with CRLF":       strings.ReplaceAll(yaml, "\n", "\r\n"),
		"document markers":     "---\n" + yaml + "...\n",
		"empty last document":  yaml + "---\n# the end\n",
		"comments":             "# Refunds\n" + strings.ReplaceAll(yaml, "h\n", "h # at most\n\t\n"),
		"trailing spaces":      strings.ReplaceAll(strings.ReplaceAll(yaml, ":\n", ":  \n"), "}\n", "} \t\n"),
		"no final newline":     strings.TrimSpace(yaml),
		"empty fields":         yaml + "    config: {}\n    retry:\ndescription:\n",
		"3 written as 3.0":     strings.Replace(json, ": 3,", ": 3.0,", 1),
		"JSON with tabs":       json,
		"JSON with a BOM":      "\ufeff" + json,
		"JSON with CRLF":       strings.ReplaceAll(json, "\n", "\r\n"),
		"JSON with escapes":    strings.NewReplacer("é", `\u00e9`, "<", `\u003c`, "/", `\/`).Replace(json),
		"JSON from PowerShell": utf16,
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, want, parse(t, text)) })
	}
}

func TestParseKeepsValuesAsWritten(t *testing.T) {
	for yaml, want := range map[string]string{
		`<<input.x>>`:                        `"<<input.x>>"`,
		`<<env.X>>/refunds`:                  `"<<env.X>>/refunds"`,
		`{key: <<input.customer>>}`:          `{"key":"<<input.customer>>"}`,
		`{k: <<input.name ?? "guest">>}`:     `{"k":"<<input.name ?? \"guest\">>"}`,
		`[<<a.b>>, <<a?.c>>, <<]`:            `["<<a.b>>","<<a?.c>>","<<"]`,
		`{<<input.x>>: 1, "<<": 2}`:          `{"<<input.x>>":1,"<<":2}`,
		"\n        a <<input.x>>: b":         `{"a <<input.x>>":"b"}`,
		`"{{ input.x }}"`:                    `"{{ input.x }}"`,
		`{z: 1, a: 2, 10: 3, true: 4}`:       `{"z":1,"a":2,"10":3,"true":4}`,
		`123456789012345678901234567890`:     `123456789012345678901234567890`,
		`[0.100000000000000000001, 1.10]`:    `[0.100000000000000000001,1.10]`,
		`[1e400, -0, .5, -5., .5e3]`:         `[1e400,-0,0.5,-5.0,0.5e3]`,
		`[yes, no, on, off, y]`:              `["yes","no","on","off","y"]`,
		`[2026-01-02, 12:30, 1.2.3, 1d]`:     `["2026-01-02","12:30","1.2.3","1d"]`,
		`[True, FALSE, ~, null]`:             `[true,false,null,null]`,
		``:                                   `null`,
		`["010", '5', !!str 010, !!int "5"]`: `["010","5","010",5]`,
		`"\0\U0001F600"`:                     `"\u0000😀"`,
		`[&a {x: 1}, *a]`:                    `[{"x":1},{"x":1}]`,
		`[&a {x: 1, y: 1}, {<<: *a, y: 2}]`:  `[{"x":1,"y":1},{"x":1,"y":2}]`,
		`{x: 0, <<: [{x: 1, y: 1}, {y: 2}]}`: `{"x":0,"y":1}`,
	} {
		t.Run(yaml, func(t *testing.T) {
			require.Equal(t, `{"v":`+want+`}`, string(parse(t, withValue(yaml)).Nodes[0].Config))
		})
	}

	w := parse(t, `{"key":"a","nodes":[{"key":"n","type":"t","config":{"v":["\u0000","\ud83d\ude00",1.10,1E400]}}]}`)
	require.Equal(t, `{"v":["\u0000","😀",1.10,1E400]}`, string(w.Nodes[0].Config))
}

func TestKeysAndNamesAreTheTextThatWasTyped(t *testing.T) {
	w := parse(t, `{key: 1.10, nodes: [{key: 010, type: t, branches: [{name: 1}, {name: True}]}, {key: 2e5, type: t}]}`)
	require.Equal(t, "1.10", w.Key)
	require.Equal(t, "010", w.Nodes[0].Key)
	require.Equal(t, "2e5", w.Nodes[1].Key)
	require.Equal(t, []nodes.Branch{{Name: "1"}, {Name: "True"}}, w.Nodes[0].Branches)
}

func TestNodesCanShareFieldsThroughAnAnchor(t *testing.T) {
	w := parse(t, "key: a\nnodes:\n- &call {key: one, type: request, timeout: 5s}\n- <<: *call\n  key: two\n")
	require.Equal(t, nodes.Node{Key: "two", Type: "request", Timeout: nodes.Duration(5 * time.Second)}, w.Nodes[1])
}

func TestAllVisitsNodesDepthFirst(t *testing.T) {
	w := parse(t, `{key: w, nodes: [
		{key: a, type: t, branches: [{name: x}, {name: y, nodes: [{key: b, type: t}, {key: c, type: t}]}]},
		{key: d, type: t}]}`)
	var visited []string
	for path, node := range w.All() {
		visited = append(visited, node.Key+" "+string(path))
	}
	require.Equal(t, []string{
		"a nodes[0]", "b nodes[0].branches[1].nodes[0]", "c nodes[0].branches[1].nodes[1]", "d nodes[1]",
	}, visited)

	for _, node := range w.All() {
		if node.Key == "b" {
			node.Title = "edited"
			break
		}
	}
	require.Equal(t, "edited", w.Nodes[0].Branches[1].Nodes[0].Title)
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f, "refund.yaml"))
	f.Add(sample(f, "refund.json"))
	f.Add(withValue(`[&a {x: .5, y: !!str 1}, {<<: *a, y: "\0"}]`))
	f.Fuzz(func(t *testing.T, text string) {
		file, problems := nodes.Parse([]byte(text))
		if len(problems) == 0 {
			requireRoundTrips(t, file.Workflow)
		}
		require.LessOrEqual(t, len(problems), nodes.MaxProblems)
	})
}
