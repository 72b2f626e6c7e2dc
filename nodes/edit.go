package nodes

import (
	"fmt"
	"regexp"
	"slices"
)

// Position is a place between nodes: after one, at the start of a branch, or, if
// it is zero, at the start of the workflow.
type Position struct {
	After  string `json:"after,omitzero"`
	Opener string `json:"opener,omitzero"`
	Branch string `json:"branch,omitzero"`
}

// The methods below change a workflow in place, and leave it as it was if they
// fail. They keep the graph a tree; [Workflow.Check] has the last word on its shape.

// Insert puts a node at a position.
func (w *Workflow) Insert(node Node, at Position) error {
	list, index, err := w.locate(at)
	if err == nil {
		*list = slices.Insert(*list, index, node)
	}
	return err
}

// Update replaces a node's settings, its key included, and keeps its branches.
func (w *Workflow) Update(key string, node Node) error {
	list, index, err := w.find(key)
	if err == nil {
		node.Branches = (*list)[index].Branches
		(*list)[index] = node
	}
	return err
}

// Move takes a node, with its branches, to a position.
func (w *Workflow) Move(key string, to Position) error {
	list, index, err := w.find(key)
	if err != nil || to.After == key {
		return err
	}
	node := (*list)[index]
	for _, inner := range (&Workflow{Nodes: []Node{node}}).All() {
		if inner.Key == to.After || inner.Key == to.Opener {
			return editProblem("a node cannot be moved into its own branches")
		}
	}
	if _, _, err := w.locate(to); err != nil {
		return err
	}
	*list = slices.Delete(*list, index, index+1)
	return w.Insert(node, to)
}

// Duplicate puts a copy of a node and its branches after it, under new keys, and
// gives the new key of each. References inside the copy are the caller's to change.
func (w *Workflow) Duplicate(key string) (map[string]string, error) {
	list, index, err := w.find(key)
	if err != nil {
		return nil, err
	}
	copied, renamed := &Workflow{Nodes: cloneNodes((*list)[index : index+1])}, map[string]string{}
	taken := w.keySet()
	for _, node := range copied.All() {
		fresh := freeKey(node.Key, taken)
		renamed[node.Key], node.Key, taken[fresh] = fresh, fresh, true
	}
	*list = slices.Insert(*list, index+1, copied.Nodes[0])
	return renamed, nil
}

// Delete removes a node and its branches. The nodes of the branch named keep, if
// one is, take its place.
func (w *Workflow) Delete(key, keep string) error {
	list, index, err := w.find(key)
	if err != nil {
		return err
	}
	var kept []Node
	if keep != "" {
		node := &(*list)[index]
		branch := node.branchIndex(keep)
		if branch < 0 {
			return noBranch(key, keep)
		}
		kept = node.Branches[branch].Nodes
	}
	*list = slices.Replace(*list, index, index+1, kept...)
	return nil
}

// AddBranch gives a node an empty branch.
func (w *Workflow) AddBranch(key, name string) error {
	node, err := w.Node(key)
	if err == nil {
		node.Branches = append(node.Branches, Branch{Name: name, Nodes: []Node{}})
	}
	return err
}

// RemoveBranch removes a branch and its nodes.
func (w *Workflow) RemoveBranch(key, name string) error {
	node, err := w.Node(key)
	if err != nil {
		return err
	}
	branch := node.branchIndex(name)
	if branch < 0 {
		return noBranch(key, name)
	}
	node.Branches = slices.Delete(node.Branches, branch, branch+1)
	return nil
}

// Node finds a node by its key.
func (w *Workflow) Node(key string) (*Node, error) {
	list, index, err := w.find(key)
	if err != nil {
		return nil, err
	}
	return &(*list)[index], nil
}

// FreeKey gives the wanted key or, if a node has it, one like it that none has.
func (w *Workflow) FreeKey(wanted string) string { return freeKey(wanted, w.keySet()) }

// Clone gives a copy whose graph can be edited apart from the original's.
func (w *Workflow) Clone() *Workflow {
	clone := *w
	clone.Nodes = cloneNodes(w.Nodes)
	return &clone
}

func cloneNodes(list []Node) []Node {
	list = append([]Node{}, list...)
	for i := range list {
		list[i].Branches = slices.Clone(list[i].Branches)
		for j := range list[i].Branches {
			list[i].Branches[j].Nodes = cloneNodes(list[i].Branches[j].Nodes)
		}
	}
	return list
}

func (w *Workflow) keySet() map[string]bool {
	keys := map[string]bool{}
	for _, node := range w.All() {
		keys[node.Key] = true
	}
	return keys
}

// copyNumber ends the key of a copy, so that a copy of that counts on from it.
var copyNumber = regexp.MustCompile(`\B_\d+$`)

func freeKey(wanted string, taken map[string]bool) string {
	key, stem := wanted, copyNumber.ReplaceAllString(wanted, "")
	for n := 2; taken[key]; n++ {
		key = fmt.Sprintf("%.*s_%d", MaxKeyLength-8, stem, n)
	}
	return key
}

func (n *Node) branchIndex(name string) int {
	return slices.IndexFunc(n.Branches, func(b Branch) bool { return b.Name == name })
}

// find gives the list that holds a node, and its index there.
func (w *Workflow) find(key string) (list *[]Node, index int, err error) {
	var keys []string
	for lists := []*[]Node{&w.Nodes}; len(lists) > 0; lists = lists[1:] {
		for i := range *lists[0] {
			node := &(*lists[0])[i]
			if node.Key == key {
				return lists[0], i, nil
			}
			keys = append(keys, node.Key)
			for j := range node.Branches {
				lists = append(lists, &node.Branches[j].Nodes)
			}
		}
	}
	return nil, 0, Problems{{Message: "no node has the key " + mention(key), Suggestion: Suggest(key, keys)}}
}

// locate gives the list and index that a position stands for. A branch that the
// opener does not have yet is made.
func (w *Workflow) locate(at Position) (list *[]Node, index int, err error) {
	switch {
	case at.After != "" && at.Opener != "" || (at.Opener == "") != (at.Branch == ""):
		return nil, 0, editProblem("a position is either after a node, or an opener with one of its branches")
	case at.After != "":
		list, index, err = w.find(at.After)
		return list, index + 1, err
	case at.Opener == "":
		return &w.Nodes, 0, nil
	}
	opener, err := w.Node(at.Opener)
	if err != nil {
		return nil, 0, err
	}
	if opener.branchIndex(at.Branch) < 0 {
		opener.Branches = append(opener.Branches, Branch{Name: at.Branch})
	}
	return &opener.Branches[opener.branchIndex(at.Branch)].Nodes, 0, nil
}

func noBranch(key, name string) error {
	return editProblem("node " + key + " has no branch named " + mention(name))
}

func editProblem(message string) error { return Problems{{Message: message}} }
