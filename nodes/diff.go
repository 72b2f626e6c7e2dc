package nodes

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Change is one difference between two workflows.
type Change struct {
	// Kind is "added", "removed", "moved" or "changed".
	Kind string `json:"kind"`
	// Node is empty for a change to the workflow's own settings.
	Node string `json:"node,omitzero"`
	// Field is what has changed, such as timeout or config.url.
	Field  string         `json:"field,omitzero"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}

// Diff lists what differs between two workflows, matching nodes by their keys.
func Diff(before, after *Workflow) ([]Change, error) {
	var d differ
	d.fields("", settingsOf(before), settingsOf(after))
	old, now := placesOf(before, after.keySet()), placesOf(after, before.keySet())
	for _, node := range after.All() {
		was, existed := old[node.Key]
		if !existed {
			d.changes = append(d.changes, Change{Kind: "added", Node: node.Key})
			continue
		}
		if was.at != now[node.Key].at {
			d.changes = append(d.changes, Change{Kind: "moved", Node: node.Key})
		}
		d.fields(node.Key, outlineOf(was.node), outlineOf(node))
	}
	for _, node := range before.All() {
		if _, remains := now[node.Key]; !remains {
			d.changes = append(d.changes, Change{Kind: "removed", Node: node.Key})
		}
	}
	return d.changes, d.err
}

func settingsOf(w *Workflow) Workflow {
	settings := *w
	settings.Nodes = nil
	return settings
}

// outlineOf gives a node with its branches' names and not their nodes.
func outlineOf(n *Node) Node {
	outline := *n
	outline.Branches = nil
	for _, branch := range n.Branches {
		outline.Branches = append(outline.Branches, Branch{Name: branch.Name})
	}
	return outline
}

type place struct {
	node *Node
	at   Position
}

// placesOf says where each node stands among those that both workflows have, so
// that adding or removing a neighbour is no move.
func placesOf(w *Workflow, shared map[string]bool) map[string]place {
	places := map[string]place{}
	var visit func(list []Node, at Position)
	visit = func(list []Node, at Position) {
		for i := range list {
			node := &list[i]
			if places[node.Key] = (place{node, at}); shared[node.Key] {
				at.After = node.Key
			}
			for _, branch := range node.Branches {
				visit(branch.Nodes, Position{Opener: node.Key, Branch: branch.Name})
			}
		}
	}
	visit(w.Nodes, Position{})
	return places
}

type differ struct {
	changes []Change
	err     error
}

func (d *differ) fields(node string, before, after any) {
	old, now := d.flatten(before), d.flatten(after)
	names := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(old[name], now[name]) {
			d.changes = append(d.changes, Change{"changed", node, name, old[name], now[name]})
		}
	}
}

// flatten gives a struct's fields, and those of its config, in canonical form.
func (d *differ) flatten(value any) map[string]jsontext.Value {
	var fields, config map[string]jsontext.Value
	data, err := json.Marshal(value)
	if err == nil {
		data, err = canonical(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if raw, has := fields["config"]; has {
		delete(fields, "config")
		err = json.Unmarshal(raw, &config)
	}
	if err != nil {
		d.err = fmt.Errorf("comparing workflows: %w", err)
	}
	for name, raw := range config {
		fields["config."+name] = raw
	}
	return fields
}
