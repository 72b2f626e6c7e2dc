package api

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// pageForm is a task's form in plain HTML, which needs no script.
type pageForm struct {
	Inputs  []pageInput
	Comment string
	Actions []jobs.TaskAction
}

// pageInput is the control for one property of a form's schema.
type pageInput struct {
	Name, Label, Hint string
	Control           control
	Required          bool
	Options           []pageOption
	// Value is JSON, unless the control is one for text.
	Value string

	property string
}

type pageOption struct{ Value, Label string }

type control string

const (
	controlLine     control = "line"
	controlLines    control = "lines"
	controlNumber   control = "number"
	controlCheckbox control = "checkbox"
	controlChoice   control = "choice"
	controlJSON     control = "json"
)

// wholeForm names the one control of a form whose schema lists no properties.
const wholeForm = "values"

func formOf(task engine.Task) *pageForm {
	draft := cmp.Or(task.Draft, &engine.TaskDraft{})
	values := draft.Values
	if values == nil {
		values = task.Form.Values
	}
	return &pageForm{Inputs: inputsOf(task.Form, values), Comment: draft.Comment, Actions: task.Form.Actions}
}

// schemaOf gives a form's schema with its fields as their author ordered them.
func schemaOf(form *jobs.TaskForm) jsontext.Value {
	if form.Schema == nil {
		return nil
	}
	byName := jsonOf(form.Schema)
	if arranged, err := nodes.FieldOrder(form.Order).Arrange(byName); err == nil {
		return arranged
	}
	return byName // the task can still be done
}

// inputsOf gives the properties as they were written, and then those that are only required.
func inputsOf(form *jobs.TaskForm, values map[string]any) (inputs []pageInput) {
	schema, _ := form.Schema.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	if form.Schema != nil && len(properties) == 0 {
		return []pageInput{{Name: wholeForm, Label: "Values", Control: controlJSON, Value: indented(values)}}
	}
	required, _ := schema["required"].([]any)
	listed := map[string]bool{}
	add := func(name string) {
		if !listed[name] {
			property, _ := properties[name].(map[string]any)
			listed[name], inputs = true, append(inputs, inputOf(name, property, values[name], slices.Contains(required, any(name))))
		}
	}
	for _, name := range slices.Concat(nodes.FieldOrder(form.Order).Outermost(), slices.Sorted(maps.Keys(properties))) {
		if _, declared := properties[name]; declared {
			add(name)
		}
	}
	for _, name := range required {
		add(variables.Text(name))
	}
	return inputs
}

func inputOf(name string, property map[string]any, value any, required bool) pageInput {
	input := pageInput{Name: "values." + name, property: name, Control: controlJSON, Required: required}
	title, _ := property["title"].(string)
	input.Label = cmp.Or(title, name)
	input.Hint, _ = property["description"].(string)
	if value == nil {
		value = property["default"]
	}
	if value != nil {
		input.Value = indented(value)
	}
	choices, _ := property["enum"].([]any)
	switch kind, _ := property["type"].(string); {
	case len(choices) > 0:
		input.Control = controlChoice
		for _, choice := range choices {
			input.Options = append(input.Options, pageOption{indented(choice), variables.Text(choice)})
		}
	case kind == "boolean":
		input.Control = controlCheckbox
	case kind == "number" || kind == "integer":
		input.Control = controlNumber
		if mistyped, isText := value.(string); isText {
			input.Value = mistyped
		}
	case kind == "string":
		input.Control = controlLine
		if input.Value, _ = value.(string); strings.Contains(input.Value, "\n") || property["format"] == "textarea" {
			input.Control = controlLines
		}
	}
	return input
}

// postedValues reads a posted form, over the values that it held at first. What
// cannot be read as its control's type stays text, for the schema to refuse.
func postedValues(form *jobs.TaskForm, posted url.Values) (map[string]any, error) {
	if form.Schema == nil {
		return nil, nil
	}
	values := map[string]any{}
	maps.Copy(values, form.Values)
	for _, input := range inputsOf(form, nil) {
		text := posted.Get(input.Name)
		var value any = text
		if input.Control != controlLine && input.Control != controlLines {
			if decoded, err := variables.Decode([]byte(text)); err == nil {
				value = decoded
			}
		}
		whole, isObject := value.(map[string]any)
		switch {
		case input.Control == controlCheckbox:
			values[input.property] = value == true
		case !posted.Has(input.Name):
		case input.Name == wholeForm && isObject:
			return whole, nil
		case input.Name == wholeForm:
			return nil, refuse(http.StatusUnprocessableEntity, "the values must be a JSON object; go back and mend them")
		case text == "":
			delete(values, input.property)
		default:
			values[input.property] = value
		}
	}
	return values, nil
}

// dataFields shows all of a task's data: nobody should decide on a part of it.
func dataFields(data any) (fields []pageField) {
	object, isObject := data.(map[string]any)
	if !isObject && data != nil {
		object = map[string]any{"Details": data}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		text, isText := object[name].(string)
		if !isText {
			text = indented(object[name])
		}
		fields = append(fields, pageField{name, text})
	}
	return fields
}

func indented(value any) string {
	text := jsonOf(value)
	_ = text.Indent(jsontext.WithIndent("  ")) // it is valid JSON
	return string(text)
}
