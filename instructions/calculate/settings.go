package calculate

import (
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

// fill evaluates a config field and reads its value.
func fill[T any](scope variables.Scope, field string, template instructions.Template, read func(any) (T, error)) (result T, _ error) {
	value, err := template.Eval(scope)
	if err == nil {
		result, err = read(value)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", field, err)
	}
	return result, nil
}

func asAny(value any) (any, error) { return value, nil }

// asObject takes null as an empty object.
func asObject(value any) (map[string]any, error) {
	object, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, fmt.Errorf("want an object, got %s", variables.Kind(value))
	}
	return object, nil
}
