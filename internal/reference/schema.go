// Package reference derives what people and editors read from the descriptions
// of node types and triggers: the workflow file's JSON Schema, and docs/nodes.md.
package reference

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers"
)

// FileSchema gives the JSON Schema of a workflow file, for completion in editors.
// It accepts every valid file, but only validation finds every problem.
func FileSchema(nodeTypes []instructions.Description, triggerTypes []triggers.Description) (jsontext.Value, error) {
	workflow, node, trigger, err := fileShapes()
	if err != nil {
		return nil, err
	}
	for _, d := range nodeTypes {
		then, err := addType(node, d.Type, d.Summary, d.ConfigSchema)
		if err != nil {
			return nil, err
		}
		if !d.AnyBranches && len(d.Branches) > 0 {
			name := &jsonschema.Schema{}
			for _, branch := range d.Branches {
				name.Enum = append(name.Enum, branch.Name)
			}
			then.Properties["branches"] = &jsonschema.Schema{Items: &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"name": name}}}
		}
	}
	for _, d := range triggerTypes {
		if _, err := addType(trigger, d.Type, d.Summary, d.ConfigSchema); err != nil {
			return nil, err
		}
	}
	workflow.Schema, workflow.Title = "https://json-schema.org/draft/2020-12/schema", "Trellis workflow"
	workflow.Defs = map[string]*jsonschema.Schema{"node": node, "trigger": trigger}
	return json.Marshal(workflow, jsontext.WithIndent("  "))
}

// fileShapes derives the schemas of the structs that define the file format.
func fileShapes() (workflow, node, trigger *jsonschema.Schema, err error) {
	listOf := func(definition string) *jsonschema.Schema {
		return &jsonschema.Schema{Types: []string{"array", "null"}, Items: &jsonschema.Schema{Ref: "#/$defs/" + definition}}
	}
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]nodes.Node]():    listOf("node"),
		reflect.TypeFor[[]nodes.Trigger](): listOf("trigger"),
		reflect.TypeFor[jsontext.Value]():  {Types: []string{"object", "boolean", "null"}},
		reflect.TypeFor[nodes.Duration]():  {Type: "string", Examples: []any{"90s", "1h30m", "30d"}},
		reflect.TypeFor[nodes.Overflow]():  {Enum: []any{nodes.Queue, nodes.Drop, nodes.Replace}},
	}}
	if workflow, err = jsonschema.For[nodes.Workflow](options); err != nil {
		return nil, nil, nil, err
	}
	if node, err = jsonschema.For[nodes.Node](options); err != nil {
		return nil, nil, nil, err
	}
	retention := workflow.Properties["retention"]
	retention.Types = append(retention.Types, "string")
	node.Properties["branches"].Items.Required = []string{"name"}
	// YAML reads an unquoted 1 as a number, and a file may have that for a name.
	node.Properties["key"] = &jsonschema.Schema{Types: []string{"string", "integer"}}
	trigger, err = jsonschema.For[nodes.Trigger](options)
	return workflow, node, trigger, err
}

// addType lets a node or trigger have one more type, and gives the schema that then applies.
func addType(to *jsonschema.Schema, name, summary string, configSchema jsontext.Value) (*jsonschema.Schema, error) {
	config := new(jsonschema.Schema)
	if err := config.UnmarshalJSON(configSchema); err != nil {
		return nil, fmt.Errorf("the config schema of %s: %w", name, err)
	}
	allowPlaceholders(config)
	config.Type, config.Types = "", nil // an empty config may be null
	choices := to.Properties["type"]
	choices.AnyOf = append(choices.AnyOf, &jsonschema.Schema{Const: new(any(name)), Description: summary})
	then := &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"config": config}}
	to.AllOf = append(to.AllOf, &jsonschema.Schema{
		If:   &jsonschema.Schema{Required: []string{"type"}, Properties: map[string]*jsonschema.Schema{"type": {Const: new(any(name))}}},
		Then: then,
	})
	return then, nil
}

// allowPlaceholders lets a placeholder stand for any value inside the schema.
func allowPlaceholders(schema *jsonschema.Schema) {
	either := func(inner *jsonschema.Schema) *jsonschema.Schema {
		allowPlaceholders(inner)
		if inner.Enum == nil && (inner.Type == "string" || inner.Type == "" && inner.Types == nil) {
			return inner
		}
		return &jsonschema.Schema{
			Title: inner.Title, Description: inner.Description,
			AnyOf: []*jsonschema.Schema{inner, {Type: "string", Pattern: `<<|\{\{`}},
		}
	}
	for _, name := range slices.Collect(maps.Keys(schema.Properties)) {
		schema.Properties[name] = either(schema.Properties[name])
	}
	if schema.Items != nil {
		schema.Items = either(schema.Items)
	}
	if schema.AdditionalProperties != nil {
		schema.AdditionalProperties = either(schema.AdditionalProperties)
	}
}
