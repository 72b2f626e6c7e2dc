package instructions

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Keywords that a config schema adds to JSON Schema.
const (
	// KindKeyword marks a value that is not filled in before Run.
	KindKeyword = "x-trellis-kind"
	// WidgetKeyword suggests a form control, such as "textarea" or "javascript".
	WidgetKeyword = "x-trellis-widget"
)

// The values of KindKeyword, one for each field type.
const (
	KindExpression = "expression"
	KindTemplate   = "template"
	KindURL        = "url"
	KindLiteral    = "literal"
	KindSchema     = "schema"
)

// SchemaOf derives a JSON Schema from a config struct, as [Define] describes.
func SchemaOf(prototype any) (jsontext.Value, error) {
	kind := func(name string, types ...string) *jsonschema.Schema {
		schema := &jsonschema.Schema{Types: types, Extra: map[string]any{KindKeyword: name}}
		if len(types) == 1 {
			schema.Type, schema.Types = types[0], nil
		}
		return schema
	}
	schema, err := jsonschema.ForType(reflect.TypeOf(prototype), &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[Expression]():     kind(KindExpression, "string", "number", "boolean"),
			reflect.TypeFor[Template]():       kind(KindTemplate),
			reflect.TypeFor[URL]():            kind(KindURL, "string"),
			reflect.TypeFor[Literal]():        kind(KindLiteral, "string"),
			reflect.TypeFor[Schema]():         kind(KindSchema, "object", "boolean"),
			reflect.TypeFor[nodes.Duration](): {Type: "string", Extra: map[string]any{WidgetKeyword: "duration"}},
		},
	})
	if err != nil {
		return nil, err
	}
	if err := annotate(schema, reflect.ValueOf(prototype)); err != nil {
		return nil, err
	}
	return schema.MarshalJSON()
}

// annotate adds what the struct's tags and the prototype's values say.
func annotate(schema *jsonschema.Schema, prototype reflect.Value) error {
	switch t := prototype.Type(); {
	case t.Kind() == reflect.Pointer:
		return annotate(schema, reflect.Zero(t.Elem()))
	case t.Kind() == reflect.Slice && schema.Items != nil:
		return annotate(schema.Items, reflect.Zero(t.Elem()))
	case t.Kind() != reflect.Struct || schema.Properties == nil:
		return nil
	}
	for name, field := range configFields(prototype.Type()) {
		property, value := schema.Properties[name], prototype.FieldByIndex(field.Index)
		if err := annotateField(property, field.Tag, value); err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
		if property.Default != nil {
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		}
	}
	return nil
}

func annotateField(property *jsonschema.Schema, tag reflect.StructTag, value reflect.Value) (err error) {
	property.Title, property.Description = tag.Get("title"), tag.Get("doc")
	if widget := tag.Get("widget"); widget != "" {
		extra := map[string]any{WidgetKeyword: widget}
		if kind, ok := property.Extra[KindKeyword]; ok {
			extra[KindKeyword] = kind
		}
		property.Extra = extra
	}
	if choices := tag.Get("enum"); choices != "" {
		for choice := range strings.SplitSeq(choices, ",") {
			property.Enum = append(property.Enum, choice)
		}
	}
	for name, bound := range map[string]**float64{"minimum": &property.Minimum, "maximum": &property.Maximum} {
		if text, ok := tag.Lookup(name); ok {
			number, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return fmt.Errorf("tag %s: %w", name, err)
			}
			*bound = &number
		}
	}
	if !value.IsZero() {
		if property.Default, err = variables.Encode(value.Interface()); err != nil {
			return fmt.Errorf("default: %w", err)
		}
	}
	return annotate(property, value)
}

// configFields gives a struct's config fields by their JSON names.
func configFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		if field.IsExported() && !field.Anonymous && name != "-" {
			fields[name] = field
		}
	}
	return fields
}
