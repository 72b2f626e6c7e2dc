package nocobase

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trellis-workflow/trellis/nodes"
)

// A graph is a NocoBase workflow, with its rows of nodes linked into a tree.
type graph struct {
	settings object
	main     []*node
	rows     []*node
	// byID and byKey go by NocoBase's ids and keys.
	byID, byKey map[string]*node
}

// A node is one of NocoBase's.
type node struct {
	row    object
	index  int // among the rows
	kind   string
	config object
	// key is its key in Trellis, which differs only if NocoBase's is not allowed.
	key      string
	branches []branch

	opener *node   // of the branch that it is in
	after  []*node // in its chain
	linked bool
}

type branch struct {
	index int
	nodes []*node
}

// branch gives the nodes of the branch with the index.
func (n *node) branch(index int) []*node {
	if i, found := slices.BinarySearchFunc(n.branches, index, func(b branch, index int) int { return cmp.Compare(b.index, index) }); found {
		return n.branches[i].nodes
	}
	return nil
}

// problem names the node, or if that is nil the workflow.
func (n *node) problem(format string, args ...any) nodes.Problem {
	message := fmt.Sprintf(format, args...)
	if n == nil {
		return nodes.Problem{Message: message}
	}
	name := cmp.Or(n.row.text("key"), "with the id "+n.row.text("id"))
	return nodes.Problem{Path: nodes.Path("nodes").Index(n.index), Message: fmt.Sprintf("node %.128s: %s", name, message)}
}

func readWorkflow(export []byte) (*graph, error) {
	root, err := decodeExport(export)
	if err != nil {
		return nil, nodes.Problems{{Message: "cannot read the export: " + err.Error()}}
	}
	settings, _ := root.(object)
	if !settings.has("nodes") {
		settings = settings.object("data")
	}
	if _, ok := settings.get("nodes").([]any); !ok {
		return nil, nodes.Problems{{
			Message:    "expected one NocoBase workflow with its list of nodes",
			Suggestion: "export it with /api/workflows:get?filterByTk=ID&appends=nodes",
		}}
	}
	rows := settings.objects("nodes")
	if len(rows) > nodes.MaxNodes {
		return nil, nodes.Problems{{Path: "nodes", Message: fmt.Sprintf("the workflow has more than the limit of %d nodes", nodes.MaxNodes)}}
	}
	g := &graph{settings: settings, byID: map[string]*node{}, byKey: map[string]*node{}}
	problems := g.index(rows)
	if problems == nil {
		problems = g.link()
	}
	return g, problems[:min(len(problems), nodes.MaxProblems)].Err()
}

func decodeExport(export []byte) (any, error) {
	if len(export) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), export)
	if err != nil {
		return nil, err
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(text))
	root, err := decodeValue(in)
	if err == nil {
		if _, err = in.ReadToken(); errors.Is(err, io.EOF) {
			return root, nil
		}
		return nil, errors.New("there is more after the workflow; import one at a time")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:min(syntax.ByteOffset, int64(len(text)))], []byte("\n"))
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	}
	return nil, err
}

func (g *graph) index(rows []object) (problems nodes.Problems) {
	for i, row := range rows {
		n := &node{row: row, index: i, kind: row.text("type"), config: row.object("config")}
		switch id, key := row.text("id"), row.text("key"); {
		case id == "":
			problems = append(problems, n.problem("it has no id, so this is not a node as NocoBase exports it"))
		case g.byID[id] != nil:
			problems = append(problems, n.problem("another node has the id %.40s too", id))
		case g.byKey[key] != nil:
			problems = append(problems, n.problem("another node has the same key"))
		case key == "":
			g.byID[id] = n
		default:
			g.byID[id], g.byKey[key] = n, n
		}
		g.rows = append(g.rows, n)
	}
	return problems
}

// link finds the head and each node's branches, and then follows the chains.
func (g *graph) link() (problems nodes.Problems) {
	var head *node
	for _, n := range g.rows {
		for _, field := range []string{"upstreamId", "downstreamId"} {
			if id := n.row.text(field); id != "" && g.byID[id] == nil {
				problems = append(problems, n.problem("its %s is %.40s, and no node has that id", field, id))
			}
		}
		switch upstream := g.byID[n.row.text("upstreamId")]; {
		case n.row.text("upstreamId") == "" && head != nil:
			problems = append(problems, n.problem("it has no upstreamId, but the workflow already starts at %.128s", head.row.text("key")))
		case n.row.text("upstreamId") == "":
			head = n
		case upstream != nil && n.row.text("branchIndex") != "":
			upstream.branches = append(upstream.branches, branch{int(n.row.number("branchIndex")), []*node{n}})
		}
	}
	if head == nil && len(g.rows) > 0 {
		problems = append(problems, nodes.Problem{Path: "nodes", Message: "every node has an upstreamId, so none is the first"})
	}
	if problems != nil {
		return problems
	}
	g.main = g.chain(head, nil, 0, &problems)
	for _, n := range g.rows {
		if !n.linked && problems == nil {
			problems = append(problems, n.problem("no path leads to it from the first node"))
		}
	}
	return problems
}

func (g *graph) chain(first, opener *node, depth int, problems *nodes.Problems) (chain []*node) {
	for n := first; n != nil; n = g.byID[n.row.text("downstreamId")] {
		if n.linked {
			*problems = append(*problems, n.problem("two paths lead to it, or it is part of a cycle"))
			return nil
		}
		if depth > nodes.MaxBranchDepth {
			*problems = append(*problems, n.problem("branches are nested deeper than the limit of %d", nodes.MaxBranchDepth))
			return nil
		}
		n.linked, n.opener, chain = true, opener, append(chain, n)
		slices.SortStableFunc(n.branches, func(a, b branch) int { return cmp.Compare(a.index, b.index) })
		for i := range n.branches {
			b := &n.branches[i]
			if i > 0 && b.index == n.branches[i-1].index {
				*problems = append(*problems, n.problem("two of its branches have the index %d", b.index))
			}
			b.nodes = g.chain(b.nodes[0], n, depth+1, problems)
		}
	}
	for i, n := range chain {
		n.after = chain[i+1:]
	}
	return chain
}
