package variables

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/trellis-workflow/trellis/nodes"
)

// explainInvalid turns the validator's tree of errors into plain problems.
func explainInvalid(err error, schema, value any) nodes.Problems {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return problemsOf(err)
	}
	failures := leaves(nil, invalid)
	// The validator walks objects in no fixed order.
	slices.SortStableFunc(failures, func(a, b *jsonschema.ValidationError) int {
		return slices.CompareFunc(a.InstanceLocation, b.InstanceLocation, compareTokens)
	})
	var problems nodes.Problems
	for _, failure := range failures {
		for _, p := range explainFailure(failure, schema, value) {
			if !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
			if len(problems) == maxProblems {
				return problems
			}
		}
	}
	return problems
}

// compareTokens puts indexes in the order of their numbers, before any names.
func compareTokens(a, b string) int {
	x, y := nameStep(a), nameStep(b)
	switch {
	case x.isIndex && y.isIndex:
		return cmp.Compare(x.index, y.index)
	case x.isIndex:
		return -1
	case y.isIndex:
		return +1
	}
	return strings.Compare(a, b)
}

// leaves appends the errors under failure that are worth telling.
func leaves(into []*jsonschema.ValidationError, failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			into = leaves(into, cause)
		}
		return into
	case *kind.AnyOf, *kind.OneOf:
		return append(into, closestAlternative(failure)...)
	}
	return append(into, failure)
}

// closestAlternative gives the errors of the only alternative that is of the
// value's type, or else one error for them all.
func closestAlternative(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	var (
		types []string
		near  [][]*jsonschema.ValidationError
	)
	for _, alternative := range failure.Causes {
		failures := leaves(nil, alternative)
		if len(failures) == 1 && len(failures[0].InstanceLocation) == len(failure.InstanceLocation) {
			if wrong, ok := failures[0].ErrorKind.(*kind.Type); ok {
				types = append(types, wrong.Want...)
				continue
			}
		}
		near = append(near, failures)
	}
	switch {
	case len(near) == 1:
		return near[0]
	case len(near) == 0 && len(types) > 0:
		failure = &jsonschema.ValidationError{InstanceLocation: failure.InstanceLocation, ErrorKind: &kind.Type{Want: types}}
	}
	return []*jsonschema.ValidationError{failure}
}

func explainFailure(failure *jsonschema.ValidationError, schema, value any) (problems nodes.Problems) {
	path, got := locate(value, failure.InstanceLocation)
	each := func(names []string, message string) nodes.Problems {
		for _, name := range names {
			problems = append(problems, nodes.Problem{Path: path.Field(name), Message: message})
		}
		return problems
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.DependentRequired:
		return each(k.Missing, "is required when "+k.Prop+" is given")
	case *kind.Dependency:
		return each(k.Missing, "is required when "+k.Prop+" is given")
	case *kind.PropertyNames:
		return each([]string{k.Property}, "is not an allowed name")
	case *kind.AdditionalProperties:
		names := slices.Sorted(slices.Values(k.Properties))[:min(len(k.Properties), maxProblems)]
		known := propertyNames(schema, failure.SchemaURL)
		for i := range each(names, "unknown field") {
			problems[i].Suggestion = nodes.Suggest(names[i], known)
		}
		return problems
	case *kind.Enum:
		choices := make([]string, len(k.Want))
		for i, choice := range k.Want {
			choices[i] = Text(choice)
		}
		p := nodes.Problem{Path: path, Message: "must be one of " + excerpt(strings.Join(choices, ", "))}
		if text, ok := got.(string); ok {
			p.Suggestion = nodes.Suggest(text, choices)
		}
		return nodes.Problems{p}
	}
	return nodes.Problems{{Path: path, Message: failureMessage(failure.ErrorKind, got)}}
}

var typeNames = map[string]string{
	"null": "null", "boolean": "true or false", "integer": "a whole number", "number": "a number",
	"string": "text", "array": "a list", "object": "an object",
}

func failureMessage(failure jsonschema.ErrorKind, got any) string {
	switch k := failure.(type) {
	case *kind.Type:
		var want []string
		for _, name := range k.Want {
			if !slices.Contains(want, typeNames[name]) {
				want = append(want, typeNames[name])
			}
		}
		if isNumber(got) && slices.Contains(k.Want, "integer") {
			return "must be " + strings.Join(want, " or ") + ", not a fraction"
		}
		return "must be " + strings.Join(want, " or ") + ", not " + Kind(got)
	case *kind.Const:
		return "must be " + excerpt(Text(k.Want))
	case *kind.Format:
		return "is not a valid " + k.Want
	case *kind.Pattern:
		return "must match " + excerpt(k.Want)
	case *kind.Minimum:
		return "must be at least " + ratText(k.Want)
	case *kind.Maximum:
		return "must be at most " + ratText(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + ratText(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + ratText(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + ratText(k.Want)
	case *kind.MinLength:
		return mustHave("least", k.Want, "character")
	case *kind.MaxLength:
		return mustHave("most", k.Want, "character")
	case *kind.MinItems:
		return mustHave("least", k.Want, "item")
	case *kind.MaxItems:
		return mustHave("most", k.Want, "item")
	case *kind.MinProperties:
		return mustHave("least", k.Want, "field")
	case *kind.MaxProperties:
		return mustHave("most", k.Want, "field")
	case *kind.Contains:
		return mustHave("least", 1, "matching item")
	case *kind.MinContains:
		return mustHave("least", k.Want, "matching item")
	case *kind.MaxContains:
		return mustHave("most", k.Want, "matching item")
	case *kind.AdditionalItems:
		return "has too many items"
	case *kind.UniqueItems:
		return fmt.Sprintf("items %d and %d are the same", k.Duplicates[0], k.Duplicates[1])
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	case *kind.AnyOf, *kind.OneOf:
		if one, ok := k.(*kind.OneOf); ok && len(one.Subschemas) > 0 {
			return "fits more than one of the allowed forms"
		}
		return "fits none of the allowed forms"
	case *kind.RefCycle:
		return "cannot be checked, because the schema refers to itself without end"
	case *kind.InvalidJsonValue:
		return Kind(got) + " is not a JSON value"
	}
	return "does not meet the schema's " + strings.Join(failure.KeywordPath(), ".")
}

func mustHave(bound string, count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("must have at %s %d %s", bound, count, noun)
}

func ratText(r *big.Rat) string {
	places, _ := r.FloatPrec()
	return excerpt(r.FloatString(places))
}

// propertyNames lists the properties of the subschema at location.
func propertyNames(schema any, location string) []string {
	_, fragment, _ := strings.Cut(location, "#")
	pointer, _ := url.PathUnescape(fragment) // At worst there is no suggestion.
	_, found := locate(schema, append(slices.Collect(jsontext.Pointer(pointer).Tokens()), "properties"))
	properties, _ := found.(map[string]any)
	return slices.Sorted(maps.Keys(properties))
}
