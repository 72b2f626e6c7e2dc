package drafts

import (
	"context"
	"regexp"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
)

// Edit is one change to the graph of a draft. It gives the key of the node that
// it concerned, as that is afterwards.
type Edit func(*nodes.Workflow) (key string, err error)

// Edited is a draft after an edit.
type Edited struct {
	Draft
	Node string
	// Broken holds the problems that the edit gave to other nodes, such as a
	// reference to one that it deleted.
	Broken []NodeProblem
}

// Apply changes the graph of a draft that has the revision.
func (ed *Editor) Apply(ctx context.Context, key, revision string, edit Edit) (edited Edited, err error) {
	draft, err := ed.readAt(ctx, key, revision)
	if err != nil {
		return edited, err
	}
	before := ed.problemsOf(draft.Definition)
	if edited.Node, err = edit(draft.Definition); err != nil {
		return edited, err
	}
	if edited.Draft, err = ed.write(ctx, draft); err != nil {
		return edited, err
	}
	for _, problem := range edited.Problems {
		known := slices.ContainsFunc(before, func(p NodeProblem) bool { return p.Node == problem.Node && p.Message == problem.Message })
		if !known && problem.Node != edited.Node {
			edited.Broken = append(edited.Broken, problem)
		}
	}
	return edited, nil
}

// InsertNode is the edit that adds a node. One with no key gets one from its type.
func InsertNode(node nodes.Node, at nodes.Position) Edit {
	return func(w *nodes.Workflow) (string, error) {
		if node.Key == "" {
			node.Key = w.FreeKey(notInKey.ReplaceAllString(node.Type, "_"))
		}
		return node.Key, w.Insert(node, at)
	}
}

// UpdateNode is the edit that replaces a node's settings. If its key changes,
// references to it follow.
func UpdateNode(key string, node nodes.Node) Edit {
	return func(w *nodes.Workflow) (string, error) {
		err := w.Update(key, node)
		if err == nil && node.Key != key {
			renameReferences(w, map[string]string{key: node.Key})
		}
		return node.Key, err
	}
}

// DuplicateNode is the edit that copies a node and its branches. The copies refer to each other.
func DuplicateNode(key string) Edit {
	return func(w *nodes.Workflow) (string, error) {
		renamed, err := w.Duplicate(key)
		if err != nil {
			return "", err
		}
		copied, err := w.Node(renamed[key])
		if err != nil {
			return "", err
		}
		inside := &nodes.Workflow{Nodes: []nodes.Node{*copied}}
		renameReferences(inside, renamed)
		*copied = inside.Nodes[0]
		return copied.Key, nil
	}
}

var (
	notInKey = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	// Other ways to write a reference are left, and so are reported as broken.
	reference = regexp.MustCompile(`((?:jobsMapByNodeKey|scopes)\.)([A-Za-z0-9_-]+)`)
)

func renameReferences(w *nodes.Workflow, renamed map[string]string) {
	for _, node := range w.All() {
		if len(node.Config) == 0 {
			continue
		}
		node.Config = reference.ReplaceAllFunc(node.Config, func(match []byte) []byte {
			parts := reference.FindSubmatch(match)
			if key, ok := renamed[string(parts[2])]; ok {
				return append(slices.Clip(parts[1]), key...)
			}
			return match
		})
	}
}
