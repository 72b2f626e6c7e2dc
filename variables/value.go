package variables

import (
	"fmt"
	"strconv"
	"time"
)

const (
	// MaxDepth is how deeply lists and objects may nest in a value.
	MaxDepth = 200
	// MaxSize is about how many bytes a value may take as JSON.
	MaxSize = 32 << 20

	// maxStoredDepth leaves room for the records that the engine wraps values in.
	maxStoredDepth = 2 * MaxDepth
	// maxEcho is the longest text that a message repeats.
	maxEcho = 40
)

var (
	errTooDeep  = fmt.Errorf("the value is nested more than %d levels deep", MaxDepth)
	errTooLarge = fmt.Errorf("the value is larger than %d MiB", MaxSize>>20)
)

// Text gives v as it is written inside longer text: text as it is, anything
// else as JSON.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case time.Duration:
		return v.String()
	}
	data, err := Encode(v)
	if err != nil {
		return Kind(v)
	}
	return string(data)
}

// Kind names the sort of value that v is, for messages.
func Kind(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "text"
	case int, float64, Number:
		return "a number"
	case []any:
		return "a list"
	case vector:
		return "a vector"
	case map[string]any:
		return "an object"
	case time.Time:
		return "a date"
	case time.Duration:
		return "a duration"
	}
	return fmt.Sprintf("a Go %T", v)
}

// describe is Kind with a short scalar spelled out. A long one is left out
// rather than cut, because masking would not recognise part of a secret.
func describe(v any) string {
	switch v := v.(type) {
	case bool:
		return strconv.FormatBool(v)
	case string:
		if len(v) <= maxEcho {
			return `the text "` + v + `"`
		}
	case int, float64, Number:
		if text := Text(v); len(text) <= maxEcho {
			return "the number " + text
		}
	}
	return Kind(v)
}
