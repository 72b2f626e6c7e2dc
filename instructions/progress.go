package instructions

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/trellis-workflow/trellis/variables"
)

// Progress gives the job's state as a struct to read and change: zero at first,
// and afterwards as the last step left it, across restarts too. Its exported
// fields are stored, by name, as JSON.
func Progress[T any](call *Call) (*T, error) {
	if held, ok := call.State.(*T); ok {
		return held, nil
	}
	progress := new(T)
	stored, _ := call.State.(map[string]any)
	for field, value := range reflect.ValueOf(progress).Elem().Fields() {
		member := stored[field.Name]
		if member == nil {
			continue
		}
		if list, ok := member.([]any); ok && field.Type == reflect.TypeFor[List]() {
			value.Set(reflect.ValueOf(List(slices.Clip(list))))
		} else if err := variables.Convert(member, value.Addr().Interface()); err != nil {
			return nil, fmt.Errorf("reading the job's progress: %s: %w", field.Name, err)
		}
	}
	call.State = progress
	return progress, nil
}

// List is a field of a [Progress] struct that holds JSON values and is only ever
// appended to. A long one is not copied or stored again at each commit.
type List []any

// StateValue turns a call's State into the JSON value that is stored.
func StateValue(state any) (any, error) {
	progress := reflect.ValueOf(state)
	if progress.Kind() != reflect.Pointer || progress.Elem().Kind() != reflect.Struct {
		return state, nil
	}
	stored := map[string]any{}
	for field, value := range progress.Elem().Fields() {
		if !field.IsExported() || value.IsZero() {
			continue
		}
		if list, ok := reflect.TypeAssert[List](value); ok {
			stored[field.Name] = []any(list)
			continue
		}
		// Through bytes, so that what is stored shares nothing with a struct that will change.
		encoded, err := variables.Encode(value.Interface())
		if err == nil {
			stored[field.Name], err = variables.DecodeStored(encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("storing the job's progress: %s: %w", field.Name, err)
		}
	}
	return stored, nil
}
