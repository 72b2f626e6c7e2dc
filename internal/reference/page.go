package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/triggers"
)

const pageHead = `# Node types and triggers

<!-- Generated from the types' descriptions by "make docs". -->

Any config field may hold [placeholders](expressions.md) unless it is an expression, a schema or literal text. A node's
result is ` + "`jobsMapByNodeKey.<key>`" + `, and what it offers to its branches is under ` + "`scopes.<key>`" + `.

`

// Page gives the reference of node types and triggers, in Markdown.
func Page(nodeTypes []instructions.Description, triggerTypes []triggers.Description) (string, error) {
	var index, body page
	index.WriteString(pageHead + "| Group | Types |\n|---|---|\n")
	for _, group := range []string{
		instructions.GroupControl, instructions.GroupCalculation, instructions.GroupOutside,
		instructions.GroupData, instructions.GroupPeople, instructions.GroupExtended,
	} {
		var links []string
		for _, d := range nodeTypes {
			if d.Group == group {
				links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", d.Type))
				if err := body.nodeType(d); err != nil {
					return "", err
				}
			}
		}
		index.indexRow(group, links)
	}
	var links []string
	for _, d := range triggerTypes {
		links = append(links, fmt.Sprintf("[`%s`](#%[1]s-trigger)", d.Type))
		if err := body.entry(d.Type+" trigger", d.Summary, d.ConfigSchema); err != nil {
			return "", err
		}
		body.variables("Under `context`", d.Context)
	}
	index.indexRow("triggers", links)
	return index.String() + body.String(), nil
}

type page struct{ strings.Builder }

func (p *page) indexRow(group string, links []string) {
	if len(links) > 0 {
		fmt.Fprintf(p, "| %s | %s |\n", strings.ToUpper(group[:1])+group[1:], strings.Join(links, ", "))
	}
}

func (p *page) nodeType(d instructions.Description) error {
	summary := d.Summary
	if d.SyncOnly {
		summary += " Only in a sync workflow."
	} else if d.Unavailable(true) != "" {
		summary += " Not in a sync workflow."
	}
	if err := p.entry(d.Type, summary, d.ConfigSchema); err != nil {
		return err
	}
	if len(d.Branches) > 0 {
		p.WriteString("\n| Branch | Meaning |\n|---|---|\n")
	}
	for _, branch := range d.Branches {
		fmt.Fprintf(p, "| `%s` | %s |\n", branch.Name, cell(branch.Summary))
	}
	p.variables("Result", d.Result)
	p.variables("In its branches", d.Scope)
	return nil
}

func (p *page) entry(heading, summary string, configSchema jsontext.Value) error {
	fmt.Fprintf(p, "\n## %s\n\n%s\n", heading, cell(summary))
	config, err := readField(configSchema)
	if err != nil {
		return fmt.Errorf("the config schema of %s: %w", heading, err)
	}
	if len(config.fields) > 0 {
		p.WriteString("\n| Field | Kind | Meaning |\n|---|---|---|\n")
		p.rows("", config)
	}
	return nil
}

func (p *page) rows(prefix string, object field) {
	for _, f := range object.fields {
		meaning := cmp.Or(f.Description, f.Title)
		if meaning != "" && !strings.HasSuffix(meaning, ".") {
			meaning += "."
		}
		if meaning = cell(meaning); slices.Contains(object.Required, f.name) {
			meaning = "**Required.** " + meaning
		}
		if f.Default != nil {
			meaning += fmt.Sprintf(" Default: `%s`.", strings.Trim(string(f.Default), `"`))
		}
		fmt.Fprintf(p, "| `%s` | %s | %s |\n", prefix+f.name, kindOf(f.Schema), strings.TrimSpace(meaning))
		if f.Items != nil {
			p.rows(prefix+f.name+"[].", f)
		} else {
			p.rows(prefix+f.name+".", f)
		}
	}
}

func (p *page) variables(label string, tree []instructions.Variable) {
	if list := listVariables("", tree); len(list) > 0 {
		fmt.Fprintf(p, "\n%s: %s.\n", label, strings.Join(list, "; "))
	}
}

func listVariables(prefix string, tree []instructions.Variable) (list []string) {
	for _, v := range tree {
		switch {
		case len(v.Children) > 0:
			list = append(list, listVariables(prefix+v.Value+".", v.Children)...)
		case strings.EqualFold(v.Label, v.Value):
			list = append(list, "`"+prefix+v.Value+"`")
		default:
			list = append(list, "`"+prefix+v.Value+"` "+cell(v.Label))
		}
	}
	return list
}

// field is a schema with its properties, or those of its items, in their order.
type field struct {
	*jsonschema.Schema
	name   string
	fields []field
}

func readField(schema jsontext.Value) (f field, err error) {
	var inner struct {
		Properties jsontext.Value `json:"properties"`
		Items      jsontext.Value `json:"items"`
	}
	f.Schema = new(jsonschema.Schema)
	if err := f.UnmarshalJSON(schema); err != nil || schema.Kind() != '{' {
		return f, err
	}
	if err := json.Unmarshal(schema, &inner); err != nil {
		return f, err
	}
	if inner.Items != nil {
		item, err := readField(inner.Items)
		f.fields, f.Required = item.fields, item.Required
		return f, err
	}
	// The schema is valid JSON, so only its end stops the decoder.
	decoder := jsontext.NewDecoder(strings.NewReader(string(inner.Properties)))
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		token, _ := decoder.ReadToken()
		name := token.String()
		value, _ := decoder.ReadValue()
		property, err := readField(value)
		if err != nil {
			return f, err
		}
		property.name = name
		f.fields = append(f.fields, property)
	}
	return f, nil
}

func kindOf(schema *jsonschema.Schema) string {
	if schema.Enum != nil {
		var choices []string
		for _, choice := range schema.Enum {
			choices = append(choices, fmt.Sprintf("`%v`", choice))
		}
		return strings.Join(choices, ", ")
	}
	kind, _ := schema.Extra[instructions.KindKeyword].(string)
	if schema.Extra[instructions.WidgetKeyword] == "duration" {
		kind = "duration"
	}
	types := slices.DeleteFunc(slices.Clone(schema.Types), func(name string) bool { return name == "null" })
	kind = cmp.Or(kind, schema.Type, strings.Join(types, ", "), "any")
	return cmp.Or(map[string]string{"string": "text", "array": "list", instructions.KindTemplate: "any", instructions.KindLiteral: "literal text"}[kind], kind)
}

// cell keeps plain text from being read as HTML or as the end of a table's cell.
func cell(text string) string {
	return strings.NewReplacer("<", `\<`, "|", `\|`, "*", `\*`, "$", `\$`).Replace(text)
}
