package wire

import (
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// EncodeNode puts a node and its surroundings into a message. The config of
// other nodes and of triggers is left out: it is not the plugin's to see.
func EncodeNode(site instructions.Site, constants map[string]any) (*pluginv1.Node, error) {
	workflow, node := *site.Workflow, *site.Node
	workflow.Nodes, workflow.Triggers, node.Branches = nil, nil, nil
	for _, trigger := range site.Workflow.Triggers {
		workflow.Triggers = append(workflow.Triggers, nodes.Trigger{Type: trigger.Type})
	}
	for _, branch := range site.Node.Branches {
		outline := nodes.Branch{Name: branch.Name}
		for _, inner := range branch.Nodes {
			outline.Nodes = append(outline.Nodes, nodes.Node{Key: inner.Key, Type: inner.Type})
		}
		node.Branches = append(node.Branches, outline)
	}

	var codec Codec
	var workflowErr, nodeErr error
	m := &pluginv1.Node{Constants: codec.Encode("the config", constants)}
	m.Workflow, workflowErr = json.Marshal(&workflow)
	m.Definition, nodeErr = json.Marshal(&node)
	for _, around := range site.Enclosing {
		m.Enclosing = append(m.Enclosing, &pluginv1.Enclosure{Key: around.Node.Key, Type: around.Node.Type, Branch: around.Branch})
	}
	return m, errors.Join(codec.Err, workflowErr, nodeErr)
}

// DecodeNode undoes EncodeNode.
func DecodeNode(m *pluginv1.Node) (site instructions.Site, constants map[string]any, err error) {
	site = instructions.Site{Workflow: new(nodes.Workflow), Node: new(nodes.Node)}
	for _, around := range m.GetEnclosing() {
		opener := &nodes.Node{Key: around.GetKey(), Type: around.GetType()}
		site.Enclosing = append(site.Enclosing, instructions.Enclosure{Node: opener, Branch: around.GetBranch()})
	}
	var codec Codec
	constants, _ = codec.Decode("the config", m.GetConstants()).(map[string]any)
	return site, constants, errors.Join(codec.Err, json.Unmarshal(m.GetWorkflow(), site.Workflow), json.Unmarshal(m.GetDefinition(), site.Node))
}
