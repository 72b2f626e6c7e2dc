package calculate

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const variableType = "variable"

// Variable is the node type that declares a variable, or assigns to one.
func Variable() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  variableType,
		Title: "Variable",
		Summary: "Declares a variable, which is read as jobsMapByNodeKey.<key>, or with a target gives one a new value. " +
			"Its result is the value.",
		Group: instructions.GroupCalculation,
		Pure:  true,
	}, variable{})
}

type variable struct {
	Value  instructions.Template `json:"value,omitzero" title:"Value" doc:"Any value; null if left out. For example: <<jobsMapByNodeKey.total + scopes.each.item.price>>"`
	Target instructions.Literal  `json:"target,omitzero" title:"Assign to" doc:"The key of the variable node that declared the variable. Leave it out to declare one. Concurrent rounds of a loop cannot assign to a variable from outside the loop."`
}

func (v *variable) Prepare(site instructions.Site) error {
	target := string(v.Target)
	if target == "" {
		return nil
	}
	declaration := findNode(site.Workflow.Nodes, target)
	switch {
	case declaration == nil:
		return instructions.Invalid("target", "no node has the key %s", target)
	case declaration.Type != variableType:
		return instructions.Invalid("target", "%s is a %s node, and only a variable can be assigned to", target, declaration.Type)
	}
	if assigned := setting(declaration, "target"); assigned != nil && assigned != "" {
		return instructions.Invalid("target", "%s does not declare a variable, but assigns to %v", target, assigned)
	}
	for _, enclosure := range site.Enclosing {
		if loop := enclosure.Node; mayRunRoundsAtOnce(loop) && findInBranches(loop, target) == nil {
			return instructions.Invalid("target",
				"%s is declared outside the loop %s, whose rounds may run at once and would lose each other's changes; "+
					"use the loop's collect, or a concurrency of 1", target, loop.Key)
		}
	}
	return nil
}

func (v variable) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	value, err := v.Value.Eval(call.Scope)
	outcome := instructions.Resolve(value)
	outcome.Assign = string(v.Target)
	return outcome, err
}

func mayRunRoundsAtOnce(node *nodes.Node) bool {
	if node.Type != "loop" {
		return false
	}
	concurrency := setting(node, "concurrency")
	return concurrency != nil && concurrency != 1
}

// setting gives a field of another node's config, as it is written.
func setting(node *nodes.Node, field string) any {
	config, _ := variables.Decode(node.Config) // That node reports its own problems.
	fields, _ := config.(map[string]any)
	return fields[field]
}

func findNode(list []nodes.Node, key string) *nodes.Node {
	for i := range list {
		if list[i].Key == key {
			return &list[i]
		}
		if found := findInBranches(&list[i], key); found != nil {
			return found
		}
	}
	return nil
}

func findInBranches(node *nodes.Node, key string) *nodes.Node {
	for _, branch := range node.Branches {
		if found := findNode(branch.Nodes, key); found != nil {
			return found
		}
	}
	return nil
}
