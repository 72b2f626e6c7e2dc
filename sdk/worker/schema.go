package worker

import (
	"encoding"
	stdjson "encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf derives the JSON Schema of a type. A field is required unless it is
// tagged omitzero or omitempty, and the tag jsonschema describes it.
func schemaOf(t reflect.Type) (jsontext.Value, error) {
	opaque := map[reflect.Type]*jsonschema.Schema{}
	findOpaque(t, nil, opaque)
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: opaque})
	if err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", t, err)
	}
	if schema.Type == "" && schema.Types == nil {
		return jsontext.Value("{}"), nil
	}
	return schema.MarshalJSON()
}

// findOpaque notes the types within t whose JSON does not follow from their
// fields, since a schema made from those would refuse their values.
func findOpaque(t reflect.Type, around []reflect.Type, opaque map[reflect.Type]*jsonschema.Schema) {
	kind, methods := t.Kind(), reflect.PointerTo(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		opaque[t] = &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[stdjson.Number]():
		opaque[t] = &jsonschema.Schema{Type: "number"}
	case methods.Implements(reflect.TypeFor[json.Marshaler]()), methods.Implements(reflect.TypeFor[json.MarshalerTo]()),
		kind != reflect.Pointer && slices.Contains(around, t),
		kind == reflect.Map && t.Key().Kind() != reflect.String:
		opaque[t] = anyValue()
	case methods.Implements(reflect.TypeFor[encoding.TextMarshaler]()),
		(kind == reflect.Slice || kind == reflect.Array) && t.Elem() == reflect.TypeFor[byte]():
		opaque[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		findOpaque(t.Elem(), append(around, t), opaque)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				findOpaque(field.Type, append(around, t), opaque)
			}
			if field.Anonymous && opaque[field.Type] != nil {
				opaque[t] = anyValue()
			}
		}
	}
}

// anyValue lists every type, because an empty schema behind a pointer would become one of null alone.
func anyValue() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"null", "boolean", "number", "string", "array", "object"}}
}
