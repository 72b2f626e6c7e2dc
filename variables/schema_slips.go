package variables

import (
	"maps"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/nodes"
)

var (
	// constraints are the keywords whose misspelling would let wrong values pass.
	constraints = strings.Fields(`type enum const format pattern required properties additionalProperties items
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems
		minProperties maxProperties allOf anyOf oneOf`)
	// The keywords that hold a schema or a list of them, and those that hold schemas by name.
	holdSchemas = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
	holdNamedSchemas = strings.Fields(`properties patternProperties dependentSchemas $defs definitions`)
	otherKeywords    = strings.Fields(`title description default example examples minContains maxContains dependencies dependentRequired`)
	fieldTypes       = strings.Fields(`string number integer boolean object array`)
)

// schemaSlips finds what JSON Schema would ignore as an unknown keyword, although
// it was plainly meant to constrain: a misspelt keyword, or a field outside properties.
func schemaSlips(schema any, path nodes.Path) (problems nodes.Problems) {
	if list, ok := schema.([]any); ok {
		for i, item := range list {
			problems = append(problems, schemaSlips(item, path.Index(i))...)
		}
	}
	object, _ := schema.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		switch value, at := object[keyword], path.Field(keyword); {
		case len(problems) >= maxProblems:
			return problems[:maxProblems]
		case slices.Contains(holdSchemas, keyword):
			problems = append(problems, schemaSlips(value, at)...)
		case slices.Contains(holdNamedSchemas, keyword):
			named, _ := value.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				problems = append(problems, schemaSlips(named[name], at.Field(name))...)
			}
		case slices.Contains(constraints, keyword), slices.Contains(otherKeywords, keyword),
			strings.HasPrefix(keyword, "$"), strings.HasPrefix(keyword, "x-"):
		default:
			suggestion := nodes.Suggest(keyword, constraints)
			if suggestion == "" && lacksFields(object) && namesType(value) {
				suggestion = "describe a field under properties, as in {properties: {name: {type: string}}}"
			}
			if suggestion != "" {
				problems = append(problems, nodes.Problem{
					Path: at, Message: excerpt(keyword) + " is not a JSON Schema keyword, so it would check nothing", Suggestion: suggestion,
				})
			}
		}
	}
	return problems
}

func lacksFields(schema map[string]any) bool {
	return (schema["type"] == nil || schema["type"] == "object") && schema["properties"] == nil && schema["$ref"] == nil
}

// namesType is true of string, and of {type: string}.
func namesType(value any) bool {
	if object, ok := value.(map[string]any); ok {
		value = object["type"]
	}
	name, _ := value.(string)
	return slices.Contains(fieldTypes, name)
}
