package variables

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/trellis-workflow/trellis/nodes"
)

// schemaURL is the name that the validator knows a schema by.
const schemaURL = "trellis:///schema"

// Schema is a compiled JSON Schema.
type Schema struct {
	document any
	validate func(instance any) error
}

// CompileSchema compiles a JSON Schema, of draft 2020-12 unless it names another.
// Formats are checked, and a $ref may point only within the document. Its error
// is a nodes.Problems.
func CompileSchema(document any) (*Schema, error) {
	document, err := Normalize(document)
	if err != nil {
		return nil, problemsOf(err)
	}
	resource, problems := forValidator(document)
	if problems != nil {
		return nil, problems
	}
	if problems := schemaSlips(document, ""); problems != nil {
		return nil, problems
	}
	compiled, err := compileResource(newCompiler(), resource)
	switch {
	case err != nil:
		return nil, explainSchema(err, document)
	case hasReferences(resource):
		return &Schema{document, metered(resource)}, nil
	}
	return &Schema{document, compiled.Validate}, nil
}

func newCompiler() *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	return compiler
}

func compileResource(compiler *jsonschema.Compiler, resource any) (*jsonschema.Schema, error) {
	if err := compiler.AddResource(schemaURL, resource); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// Check lists, by path, up to 100 ways in which a value fails the schema, or gives
// nil. No message repeats the value.
func (s *Schema) Check(value any) nodes.Problems {
	instance, problems := forValidator(value)
	if problems != nil {
		return problems
	}
	err := s.validate(instance)
	if err == nil {
		return nil
	}
	return explainInvalid(err, s.document, value)
}

// Document gives the schema as a value.
func (s *Schema) Document() any { return s.document }

func explainSchema(err error, document any) nodes.Problems {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return explainInvalid(invalid.Err, nil, document)
	}
	local := strings.NewReplacer(schemaURL, "", "trellis:///", "")
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nodes.Problems{{
			Message:    "the schema refers to " + excerpt(local.Replace(outside.URL)) + ", which is outside it",
			Suggestion: "copy that schema into $defs",
		}}
	}
	return nodes.Problems{{Message: "invalid schema: " + local.Replace(err.Error())}}
}

// forValidator gives a value with each Number as the type that the validator knows.
func forValidator(value any) (any, nodes.Problems) {
	replaced, err := replaceNumbers(value)
	switch {
	case err != nil:
		return nil, problemsOf(err)
	case replaced == nil:
		return value, nil
	}
	return replaced, nil
}

// replaceNumbers gives a changed copy of v, or nil if it holds no Number.
func replaceNumbers(v any) (any, error) {
	switch v := v.(type) {
	case Number:
		// The validator would expand any exponent in full.
		_, err := parseDecimal(string(v))
		return json.Number(v), err
	case []any:
		var list []any
		for i, item := range v {
			if replaced, err := replaceNumbers(item); err != nil {
				return nil, problemsOf(err).Under(nodes.Path("").Index(i))
			} else if replaced != nil {
				if list == nil {
					list = slices.Clone(v)
				}
				list[i] = replaced
			}
		}
		if list != nil {
			return list, nil
		}
	case map[string]any:
		var object map[string]any
		for name, member := range v {
			if replaced, err := replaceNumbers(member); err != nil {
				return nil, problemsOf(err).Under(nodes.Path("").Field(name))
			} else if replaced != nil {
				if object == nil {
					object = maps.Clone(v)
				}
				object[name] = replaced
			}
		}
		if object != nil {
			return object, nil
		}
	}
	return nil, nil
}
