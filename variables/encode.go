package variables

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Encode writes v as compact JSON with sorted keys and no HTML escaping. Other
// Go types are written as Normalize would convert them.
func Encode(v any) ([]byte, error) {
	return Append(make([]byte, 0, 64), v)
}

// Append is Encode onto dst. After an error it returns dst at its first length.
func Append(dst []byte, v any) ([]byte, error) {
	out, err := appendValue(dst, v, maxStoredDepth)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func appendValue(dst []byte, v any, depth int) ([]byte, error) {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...), nil
	case bool:
		return strconv.AppendBool(dst, v), nil
	case string:
		return appendString(dst, v)
	case int:
		return strconv.AppendInt(dst, int64(v), 10), nil
	case float64:
		return appendFloat(dst, v)
	case Number:
		if !isJSONNumber(string(v)) {
			return nil, errNotNumber
		}
		return append(dst, v...), nil
	case []any:
		return appendList(dst, v, depth)
	case map[string]any:
		return appendObject(dst, v, depth)
	}
	value, err := Normalize(v)
	if err != nil {
		return nil, err
	}
	return appendValue(dst, value, depth)
}

func appendString(dst []byte, text string) ([]byte, error) {
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return nil, errNotUTF8
	}
	return dst, nil
}

func appendFloat(dst []byte, f float64) ([]byte, error) {
	switch {
	case !isFinite(f):
		return nil, errNotFinite
	case f == 0: // and negative zero, which would not be read back
		return append(dst, '0'), nil
	}
	return jsontext.AppendFloat(dst, f, 64), nil
}

func appendList(dst []byte, list []any, depth int) (_ []byte, err error) {
	if depth == 0 {
		return nil, errTooDeep
	}
	dst = append(dst, '[')
	for i, item := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = appendValue(roomy(dst), item, depth-1); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func appendObject(dst []byte, object map[string]any, depth int) (_ []byte, err error) {
	if depth == 0 {
		return nil, errTooDeep
	}
	type member struct {
		name  string
		value any
	}
	members := slices.Grow(make([]member, 0, 16), len(object))
	for name, value := range object {
		members = append(members, member{name, value})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })

	dst = append(dst, '{')
	for i, m := range members {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = appendString(dst, m.name); err != nil {
			return nil, err
		}
		if dst, err = appendValue(append(dst, ':'), m.value, depth-1); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

// roomy doubles a large buffer that is nearly full. Left to itself, append would
// grow it by a quarter, and copy a long list five times over.
func roomy(buffer []byte) []byte {
	if len(buffer) > 4096 && cap(buffer)-len(buffer) < 512 {
		return slices.Grow(buffer, len(buffer))
	}
	return buffer
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }
