package sandbox

import (
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/variables"
)

// MaxSafeInteger is the largest integer that a JavaScript number holds unambiguously.
const MaxSafeInteger = 1<<53 - 1

// IsWide reports whether a value is an integer that JavaScript is given as a BigInt.
func IsWide(value any) bool {
	switch value := value.(type) {
	case int:
		return value > MaxSafeInteger || value < -MaxSafeInteger
	case variables.Number:
		return !strings.ContainsAny(string(value), ".eE")
	}
	return false
}

// encode gives a value as JSON, and beside it the wide integers that the harness
// puts right after parsing.
func encode(value any) (json, wide string, err error) {
	data, err := variables.Encode(value)
	if err != nil {
		return "", "", err
	}
	digits, err := variables.Encode(widePart(value))
	return string(data), string(digits), err
}

// widePart gives the digits of a wide integer, an object of the parts that hold
// any, by name or index, or nil.
func widePart(value any) any {
	var parts map[string]any
	add := func(key string, part any) {
		if parts == nil {
			parts = map[string]any{}
		}
		parts[key] = part
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if part := widePart(item); part != nil {
				add(strconv.Itoa(i), part)
			}
		}
	case map[string]any:
		for name, member := range value {
			if part := widePart(member); part != nil {
				add(name, part)
			}
		}
	}
	switch {
	case IsWide(value):
		return variables.Text(value)
	case parts != nil:
		return parts
	}
	return nil
}
