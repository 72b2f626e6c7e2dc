package nodes_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trellis-workflow/trellis/nodes"
)

// TestMain fixes the seed of the property tests, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func requireRoundTrips(t require.TestingT, w *nodes.Workflow) {
	for _, encode := range []func() ([]byte, error){w.JSON, w.YAML} {
		data, err := encode()
		require.NoError(t, err)
		require.Equal(t, w, parse(t, string(data)), "%s", data)
	}
}

func TestWorkflowsSurviveBothFormats(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"", " ", "  ", "\t", "\n", "\n\n", "\r", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "😀", "é",
		"<<", "<<input.x>>", "{{ x }}", "#", " #", ": ", ":", "- ", "-", "? ", "---", "...", "'", `"`, `\`, "&a", "*a", "!", "|", ">", "%", "=",
		"null", "~", "true", "yes", "0", "010", "1e3", ".5", "+1", "0x1F", "1_0", ".inf", "2026-01-02", "word", strings.Repeat("long ", 40),
	})
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(awkward, 0, 4), func(parts []string) string {
		return strings.Join(parts, "")
	}))
	number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,3})?`)
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		options := []*rapid.Generator[any]{
			text.AsAny(),
			rapid.Map(number, func(digits string) any { return jsontext.Value(digits) }),
			rapid.SampledFrom([]any{nil, true, false}),
		}
		if depth > 0 {
			inner := value(depth - 1)
			options = append(options, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(text, inner, 0, 3).AsAny())
		}
		return rapid.OneOf(options...)
	}
	object := rapid.MapOfN(text, value(2), 1, 4)
	duration := rapid.Map(rapid.Int64Min(0), func(n int64) nodes.Duration { return nodes.Duration(n) })

	rapid.Check(t, func(t *rapid.T) {
		raw := func() jsontext.Value {
			data, err := json.Marshal(object.Draw(t, "object"), json.Deterministic(true))
			require.NoError(t, err)
			return data
		}
		key := rapid.StringMatching(`null|true|[0-9a-fx_-]{1,4}`).Draw(t, "key")
		requireRoundTrips(t, &nodes.Workflow{
			Key:         key,
			Description: text.Draw(t, "description"),
			Sync:        rapid.Bool().Draw(t, "sync"),
			Timeout:     duration.Draw(t, "timeout"),
			Triggers:    []nodes.Trigger{{Type: "t", Config: raw()}},
			Output:      raw(),
			Nodes: []nodes.Node{{
				Key:   key,
				Type:  "t",
				Title: text.Draw(t, "title"),
				Retry: &nodes.Retry{
					Attempts: rapid.IntRange(1, nodes.MaxAttempts).Draw(t, "attempts"),
					Delay:    rapid.Ptr(duration, true).Draw(t, "delay"),
					Factor:   rapid.Float64Range(1, 1e30).Draw(t, "factor"),
				},
				Branches: []nodes.Branch{{Name: key}, {Name: "with nodes", Nodes: []nodes.Node{{Key: "inner", Type: "t", Config: raw()}}}},
			}},
		})
	})
}

func TestYAMLIsReadable(t *testing.T) {
	data, err := parse(t, withValue(`{url: <<env.API>>/a, code: "one\ntwo\n", zip: "010", n: 1.10}`)).YAML()
	require.NoError(t, err)
	require.Equal(t, `key: a
nodes:
  - key: n
    type: t
    config:
      v:
        url: <<env.API>>/a
        code: |
          one
          two
        zip: "010"
        n: 1.10
`, string(data))
}

func TestYAMLGivesJSONWhenIndentationWouldPassTheLimit(t *testing.T) {
	t.Parallel()
	wide := `"a":[` + strings.Repeat("0,", 10_000) + "0]"
	w := parse(t, strings.Replace(nested(nodes.MaxBranchDepth, nodes.MaxValueDepth-1), `"a":1`, wide, 1))
	data, err := w.YAML()
	require.NoError(t, err)
	require.Equal(t, w, parse(t, string(data)))
}

func TestFingerprintChangesOnlyWithTheMeaning(t *testing.T) {
	fingerprint := func(text string) string {
		sum, err := parse(t, text).Fingerprint()
		require.NoError(t, err)
		return sum
	}
	require.Equal(t, fingerprint(sample(t, "refund.yaml")), fingerprint(sample(t, "refund.json")))
	require.Equal(t, fingerprint(withValue(`{a: é, b: 1}`)), fingerprint(withValue(`{b: 1, a: "\u00e9"} # same`)))

	seen := map[string]string{}
	for _, value := range []string{
		"9007199254740992", "9007199254740993", `"9007199254740993"`, "0.1", "0.10000000000000000001", "[1, 2]", "[2, 1]",
	} {
		sum := fingerprint(withValue(value))
		require.NotContains(t, seen, sum, value)
		seen[sum] = value
	}
}

func ExampleWorkflow_JSON() {
	file, _ := nodes.Parse([]byte("nodes: [{type: delay, key: wait, timeout: 90s}]\nkey: nap"))
	stored, _ := file.Workflow.JSON()
	fmt.Println(string(stored))
	// Output: {"key":"nap","nodes":[{"key":"wait","type":"delay","timeout":"1m30s"}]}
}
