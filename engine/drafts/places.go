package drafts

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// Bounds on the variables that are drawn from a schema or a sample.
const (
	maxVariableDepth    = 6
	maxVariableChildren = 100
	// sampleJobs is how many of an execution's jobs serve as samples.
	sampleJobs = 1000
)

// Place is what an editor can offer at one place in a draft.
type Place struct {
	// Unavailable gives, by node type, the reason why it cannot stand there.
	Unavailable map[string]string
	Variables   []instructions.Variable

	definition *nodes.Workflow
}

var envReference = regexp.MustCompile(`\benv\.(\w+)`)

// HideEnv is for a reader who may not learn which variables and secrets are stored.
// It offers instead the names that the draft itself uses.
func (p *Place) HideEnv() error {
	file, err := p.definition.JSON()
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, match := range envReference.FindAllSubmatch(file, -1) {
		used[string(match[1])] = true
	}
	for i, root := range p.Variables {
		if root.Value == string(variables.Env) {
			p.Variables[i].Children = named(slices.Sorted(maps.Keys(used)))
		}
	}
	return nil
}

// Place describes the place of a node in a draft or, if node is empty, a position
// between nodes. Shapes that are not declared come from a recent execution.
func (ed *Editor) Place(ctx context.Context, key, node string, at nodes.Position) (Place, error) {
	draft, err := ed.Read(ctx, key)
	if err != nil {
		return Place{}, err
	}
	definition := draft.Definition
	if node == "" {
		node = definition.FreeKey("here")
		err = definition.Insert(nodes.Node{Key: node}, at)
	} else {
		_, err = definition.Node(node)
	}
	if err != nil {
		return Place{}, err
	}
	sample, results, err := ed.sample(ctx, key)
	if err != nil {
		return Place{}, err
	}

	registry := ed.host.Registry()
	program, _ := processor.Compile(definition, registry) // the draft tells of its own problems
	around := program.Surroundings(node)
	place := Place{Unavailable: map[string]string{}, definition: definition}
	for _, description := range registry.Descriptions() {
		if reason := around.Unavailable(&description); reason != "" {
			place.Unavailable[description.Type] = reason
		}
	}
	input, _ := variables.Decode(definition.Input) // none is no schema
	place.Variables = []instructions.Variable{
		{Value: string(variables.Input), Label: "Input", Children: merge(declared(input, 0), observed(sample.Input, 0))},
		{Value: string(variables.Context), Label: "Trigger", Children: merge(ed.triggerContext(definition), observed(sample.Context, 0))},
		{Value: string(variables.Jobs), Label: "Earlier nodes", Children: offered(around.Earlier, results)},
		{Value: string(variables.Scopes), Label: "Enclosing nodes", Children: scoped(around.Enclosing)},
		{Value: string(variables.System), Label: "System", Children: named(processor.SystemNames())},
		{Value: string(variables.Env), Label: "Variables and secrets", Children: named(ed.host.EnvNames())},
	}
	return place, nil
}

// triggerContext gives the variables that a workflow's triggers declare.
func (ed *Editor) triggerContext(definition *nodes.Workflow) (tree []instructions.Variable) {
	for _, description := range ed.host.Triggers() {
		if slices.ContainsFunc(definition.Triggers, func(t nodes.Trigger) bool { return t.Type == description.Type }) {
			tree = merge(tree, description.Context)
		}
	}
	return tree
}

// sample reads a workflow's last completed execution, or else its last, and its results by node.
func (ed *Editor) sample(ctx context.Context, key string) (sample jobs.Execution, results map[string]any, err error) {
	recent, err := ed.store.Executions(ctx, store.ExecutionFilter{Workflow: key, Limit: 20})
	if err != nil || len(recent) == 0 {
		return sample, nil, err
	}
	sample = recent[max(0, slices.IndexFunc(recent, func(l store.Listed) bool { return l.Status == jobs.ExecutionCompleted }))].Execution
	page, err := ed.store.Jobs(ctx, sample.ID, 0, sampleJobs)
	if err != nil {
		return sample, nil, err
	}
	results = map[string]any{}
	for _, job := range page.Jobs {
		if job.Result != nil {
			results[job.Node] = job.Result
		}
	}
	return sample, results, nil
}

func offered(offers []processor.Offer, samples map[string]any) (list []instructions.Variable) {
	for _, offer := range offers {
		key := offer.Node.Key
		list = append(list, instructions.Variable{Value: key, Label: cmp.Or(offer.Node.Title, key), Children: merge(offer.Variables, observed(samples[key], 0))})
	}
	return list
}

func scoped(offers []processor.Offer) []instructions.Variable {
	return slices.DeleteFunc(offered(offers, nil), func(v instructions.Variable) bool { return len(v.Children) == 0 })
}

func named(names []string) (list []instructions.Variable) {
	for _, name := range names {
		list = append(list, instructions.Variable{Value: name, Label: name})
	}
	return list
}

// declared gives the variables in a JSON Schema. A name applied to a list
// collects from its elements, so a list offers what they do.
func declared(schema any, depth int) []instructions.Variable {
	object, _ := schema.(map[string]any)
	if items, isList := object["items"]; isList {
		return declared(items, depth+1)
	}
	properties, _ := object["properties"].(map[string]any)
	list := members(properties, depth, declared)
	for i, variable := range list {
		property, _ := properties[variable.Value].(map[string]any)
		if title, _ := property["title"].(string); title != "" {
			list[i].Label = title
		}
	}
	return list
}

// observed gives the variables in a value.
func observed(value any, depth int) []instructions.Variable {
	if list, _ := value.([]any); len(list) > 0 {
		return observed(list[0], depth+1)
	}
	object, _ := value.(map[string]any)
	return members(object, depth, observed)
}

func members(object map[string]any, depth int, children func(any, int) []instructions.Variable) []instructions.Variable {
	if depth >= maxVariableDepth {
		return nil
	}
	names := slices.Sorted(maps.Keys(object))
	list := named(names[:min(len(names), maxVariableChildren)])
	for i := range list {
		list[i].Children = children(object[list[i].Value], depth+1)
	}
	return list
}

// merge adds to a tree of variables what only the other has.
func merge(tree, other []instructions.Variable) []instructions.Variable {
	tree = slices.Clone(tree)
	for _, variable := range other {
		if i := slices.IndexFunc(tree, func(v instructions.Variable) bool { return v.Value == variable.Value }); i >= 0 {
			tree[i].Children = merge(tree[i].Children, variable.Children)
		} else {
			tree = append(tree, variable)
		}
	}
	return tree
}
