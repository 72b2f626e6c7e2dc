// Package nodes is the workflow graph: its types, its file format (YAML or
// JSON) and the checks on its shape. It knows no node type by name and does no
// I/O.
//
// [Parse] reads a file and reports all of its [Problems] at once, each with a
// [Path] and a line. Whoever checks the workflow further reports problems by
// path too, and [File.Locate] finds their lines.
package nodes

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Workflow is one version of a workflow. The json tags of this struct and of
// those below it define the file format.
type Workflow struct {
	Key         string `json:"key"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	// Sync makes the workflow answer its caller, so it may not wait.
	Sync bool `json:"sync,omitzero"`
	// Tool offers the workflow to agents.
	Tool bool `json:"tool,omitzero"`
	// Timeout limits a whole execution. Zero means no limit.
	Timeout     Duration     `json:"timeout,omitzero"`
	Concurrency *Concurrency `json:"concurrency,omitzero"`
	RateLimit   *RateLimit   `json:"rateLimit,omitzero"`
	Retention   *Retention   `json:"retention,omitzero"`
	Triggers    []Trigger    `json:"triggers,omitempty"`
	// Input and Output are JSON Schemas, or nil.
	Input  jsontext.Value `json:"input,omitempty"`
	Output jsontext.Value `json:"output,omitempty"`
	Nodes  []Node         `json:"nodes"`
}

// Trigger is one way in which executions of a workflow start.
type Trigger struct {
	Type string `json:"type"`
	// Config is a JSON object, or nil when there is nothing in it.
	Config jsontext.Value `json:"config,omitempty"`
}

// Node is one step of a workflow.
type Node struct {
	// Key is unique in the whole graph.
	Key string `json:"key"`
	// Type names the instruction that runs the node.
	Type        string `json:"type"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	// Timeout limits the node's job. Zero means no limit of its own.
	Timeout Duration `json:"timeout,omitzero"`
	// Retry is nil for a node that is tried once.
	Retry *Retry `json:"retry,omitzero"`
	// AtMostOnce fails outside work that a crash cut off, instead of repeating it.
	AtMostOnce bool `json:"atMostOnce,omitzero"`
	// Config is a JSON object with its key order and every digit as written, or
	// nil when there is nothing in it.
	Config   jsontext.Value `json:"config,omitempty"`
	Branches []Branch       `json:"branches,omitempty"`
}

// Branch is a named list of nodes that run under another node.
type Branch struct {
	Name  string `json:"name"`
	Nodes []Node `json:"nodes"`
}

// All yields every node with its path, depth first, in the order of the file.
func (w *Workflow) All() iter.Seq2[Path, *Node] {
	return func(yield func(Path, *Node) bool) {
		walk("", w.Nodes, yield)
	}
}

func walk(owner Path, nodes []Node, yield func(Path, *Node) bool) bool {
	list := owner.Field("nodes")
	for i := range nodes {
		path, node := list.Index(i), &nodes[i]
		if !yield(path, node) {
			return false
		}
		for j, branch := range node.Branches {
			if len(branch.Nodes) > 0 && !walk(path.Field("branches").Index(j), branch.Nodes, yield) {
				return false
			}
		}
	}
	return true
}
