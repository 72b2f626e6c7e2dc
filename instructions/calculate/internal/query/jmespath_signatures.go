package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/functions"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// jmesFunctionNames lists the standard functions, those of the library's others
// whose cost is in proportion to their arguments, and our own compare.
var jmesFunctionNames = strings.Fields(`abs avg ceil contains ends_with floor join keys length map max max_by merge
	min min_by not_null reverse sort sort_by starts_with sum to_array to_number to_string type values
	from_items group_by items lower upper compare`)

var jmesFunctions = func() map[string]*functions.FunctionEntry {
	anything := functions.ArgSpec{Types: []functions.JpType{functions.JpAny}}
	byName := map[string]*functions.FunctionEntry{"compare": {Name: "compare", Arguments: []functions.ArgSpec{anything, anything}}}
	for _, function := range functions.GetDefaultFunctions() {
		if slices.Contains(jmesFunctionNames, function.Name) {
			byName[function.Name] = &function
		}
	}
	return byName
}()

func checkJMESCall(name string, arguments int) error {
	function, known := jmesFunctions[name]
	if !known {
		return nodes.Problems{{Message: "JMESPath has no function " + name, Suggestion: nodes.Suggest(name, jmesFunctionNames)}}
	}
	if wanted := len(function.Arguments); arguments < wanted || arguments > wanted && !function.Arguments[wanted-1].Variadic {
		return fmt.Errorf("%s is given %d arguments, but takes %d", name, arguments, wanted)
	}
	return nil
}

// checkArguments stands in for the library's check, which knows only floats as
// numbers, and prints a whole value in its message.
func checkArguments(function *functions.FunctionEntry, arguments []any) error {
	for i, argument := range arguments {
		wanted := function.Arguments[min(i, len(function.Arguments)-1)].Types
		if !slices.ContainsFunc(wanted, func(kind functions.JpType) bool { return hasType(argument, kind) }) {
			kinds := strings.ReplaceAll(strings.Trim(fmt.Sprintf("%q", wanted), "[]"), " ", " or ")
			return fmt.Errorf("%s: argument %d must be %s, but is %s", function.Name, i+1, kinds, variables.Kind(argument))
		}
	}
	return nil
}

func hasType(value any, kind functions.JpType) bool {
	switch value := value.(type) {
	case []any:
		if itemKind, ok := strings.CutPrefix(string(kind), "array["); ok {
			itemKind := functions.JpType(strings.TrimSuffix(itemKind, "]"))
			return !slices.ContainsFunc(value, func(item any) bool { return !hasType(item, itemKind) })
		}
		return kind == functions.JpArray || kind == functions.JpAny
	case functions.ExpRef:
		return kind == functions.JpExpref
	case map[string]any:
		return kind == functions.JpObject || kind == functions.JpAny
	case string:
		return kind == functions.JpString || kind == functions.JpAny
	}
	return kind == functions.JpAny || kind == functions.JpNumber && isNumber(value)
}
