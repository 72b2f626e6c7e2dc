package sandbox

import (
	"slices"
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

// encode gives a value as JSON, and the list of its wide integers that the
// harness puts right after parsing.
func encode(value any) (json, wide string, err error) {
	data, err := variables.Encode(value)
	if err != nil {
		return "", "", err
	}
	finder := wideFinder{found: []any{}}
	finder.visit([]any{value})
	list, err := variables.Encode(finder.found)
	return string(data), string(list), err
}

type wideFinder struct {
	keys  []any
	found []any
}

func (f *wideFinder) visit(value any) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if mayHoldWide(item) {
				f.enter(i, item)
			}
		}
	case map[string]any:
		for name, member := range value {
			if mayHoldWide(member) {
				f.enter(name, member)
			}
		}
	default:
		f.found = append(f.found, append(slices.Clone(f.keys), variables.Text(value)))
	}
}

func (f *wideFinder) enter(key, value any) {
	f.keys = append(f.keys, key)
	f.visit(value)
	f.keys = f.keys[:len(f.keys)-1]
}

func mayHoldWide(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return IsWide(value)
}
