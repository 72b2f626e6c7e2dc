package nodes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

func editable(t *testing.T) *nodes.Workflow {
	file, problems := nodes.Parse([]byte(`
key: w
nodes:
  - {key: a, type: t, config: {x: 1, y: {p: 1, q: 2}}}
  - {key: if, type: t, branches: [{name: then, nodes: [{key: b, type: t}, {key: c, type: t}]}]}
  - {key: d, type: t}`))
	require.Empty(t, problems)
	return file.Workflow
}

func sketch(list []nodes.Node) string {
	var words []string
	for _, node := range list {
		word := node.Key
		for _, branch := range node.Branches {
			word += "(" + branch.Name + ":" + sketch(branch.Nodes) + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestEditsKeepTheGraphWhole(t *testing.T) {
	type at = nodes.Position
	n := nodes.Node{Key: "n", Type: "t"}
	original := editable(t)
	for want, edit := range map[string]func(*nodes.Workflow) error{
		"n a if(then:b c) d":       func(w *nodes.Workflow) error { return w.Insert(n, at{}) },
		"a if(then:b n c) d":       func(w *nodes.Workflow) error { return w.Insert(n, at{After: "b"}) },
		"a if(then:b c)(else:n) d": func(w *nodes.Workflow) error { return w.Insert(n, at{Opener: "if", Branch: "else"}) },
		"a n(then:b c) d":          func(w *nodes.Workflow) error { return w.Update("if", n) },
		"if(then:b c a) d":         func(w *nodes.Workflow) error { return w.Move("a", at{After: "c"}) },
		"a d if(then:b c)":         func(w *nodes.Workflow) error { return w.Move("if", at{After: "d"}) },
		"a d":                      func(w *nodes.Workflow) error { return w.Delete("if", "") },
		"a b c d":                  func(w *nodes.Workflow) error { return w.Delete("if", "then") },
		"a if d":                   func(w *nodes.Workflow) error { return w.RemoveBranch("if", "then") },
		"a if(then:b c)(else:) d":  func(w *nodes.Workflow) error { return w.AddBranch("if", "else") },
		"a if(then:b c) if_2(then:b_2 c_2) d": func(w *nodes.Workflow) error {
			_, err := w.Duplicate("if")
			return err
		},
	} {
		w := original.Clone()
		require.NoError(t, edit(w))
		require.Equal(t, want, sketch(w.Nodes))
		require.Empty(t, w.Check())
	}

	require.ErrorContains(t, original.Move("if", at{After: "b"}), "its own branches")
	require.ErrorContains(t, original.Move("a", at{After: "iff"}), "did you mean if?")
	require.ErrorContains(t, original.Delete("if", "else"), "no branch named else")
	require.Equal(t, editable(t), original)
}

func TestDiffNamesWhatChanged(t *testing.T) {
	before := editable(t)
	after := before.Clone()
	after.Title = "New"
	require.NoError(t, after.Update("a", nodes.Node{Key: "a", Type: "t", Config: []byte(`{"y":{"q":2,"p":1},"x":9007199254740993}`)}))
	require.NoError(t, after.Insert(nodes.Node{Key: "n", Type: "t"}, nodes.Position{}))
	require.NoError(t, after.Delete("b", ""))
	require.NoError(t, after.Move("d", nodes.Position{After: "c"}))

	changes, err := nodes.Diff(before, after)
	require.NoError(t, err)
	require.Equal(t, []nodes.Change{
		{Kind: "changed", Field: "title", After: []byte(`"New"`)},
		{Kind: "added", Node: "n"},
		{Kind: "changed", Node: "a", Field: "config.x", Before: []byte(`1`), After: []byte(`9007199254740993`)},
		{Kind: "moved", Node: "d"},
		{Kind: "removed", Node: "b"},
	}, changes)
}

func TestACopyOfACopyCountsOn(t *testing.T) {
	w := nodes.Workflow{Nodes: []nodes.Node{{Key: "ask"}, {Key: "ask_2"}}}
	require.Equal(t, "ask_3", w.FreeKey("ask_2"))
}
