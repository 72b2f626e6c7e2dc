package variables

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	errNotUTF8   = errors.New("the text is not valid UTF-8")
	errNotFinite = errors.New("the number is infinite or not a number")
)

// Normalize turns any Go value into a value, as JSON would carry it. Whatever is
// a value already, whole or in part, is kept and not copied. It refuses NaN,
// infinities, invalid UTF-8, and what passes MaxDepth or MaxSize, stopping as
// soon as it does.
func Normalize(v any) (any, error) {
	v, _, err := measure(v)
	return v, err
}

// Size gives about how many bytes a normal value takes as JSON.
func Size(v any) int {
	_, size, _ := measure(v)
	return size
}

// measure is Normalize that also gives the value's approximate size as JSON.
func measure(v any) (_ any, size int, err error) {
	n := normalizer{room: MaxSize}
	v, _, err = n.value(v, MaxDepth)
	return v, MaxSize - n.room, err
}

// A normalizer walks a value, counting down the bytes that it may still take.
type normalizer struct{ room int }

// floatSize stands in for a float's length, which only formatting would tell.
const floatSize = 6

func (n *normalizer) value(v any, depth int) (_ any, changed bool, err error) {
	switch x := v.(type) {
	case nil, bool:
		err = n.take(len("null"))
	case int:
		err = n.take(bits.Len(uint(max(x, -x)))*3/10 + 1)
	case string:
		err = n.text(x)
	case float64:
		if err = n.take(floatSize); !isFinite(x) {
			err = errNotFinite
		}
	case Number:
		if err = n.take(len(x)); err == nil && !isJSONNumber(string(x)) {
			err = errNotNumber
		}
	case []any:
		var list []any
		if list, err = n.list(x, depth); list != nil {
			return list, true, nil
		}
	case map[string]any:
		var object map[string]any
		if object, err = n.object(x, depth); object != nil {
			return object, true, nil
		}
	default:
		if v, err = n.foreign(v, depth); err == nil {
			v, _, err = n.value(v, depth)
		}
		changed = true
	}
	if err != nil {
		return nil, false, err
	}
	return v, changed, nil
}

// take counts size bytes, and one for the comma or colon that follows.
func (n *normalizer) take(size int) error {
	if n.room -= size + 1; n.room < 0 {
		return errTooLarge
	}
	return nil
}

func (n *normalizer) text(text string) error {
	if err := n.take(len(text) + len(`""`)); err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return errNotUTF8
	}
	return nil
}

func (n *normalizer) open(depth int) error {
	if depth == 0 {
		return errTooDeep
	}
	return n.take(len("[]"))
}

// list gives a changed copy, or nil if the list is a value as it is.
func (n *normalizer) list(list []any, depth int) (changed []any, _ error) {
	if err := n.open(depth); err != nil {
		return nil, err
	}
	for i, item := range list {
		item, differs, err := n.value(item, depth-1)
		if err != nil {
			return nil, err
		}
		if differs {
			if changed == nil {
				changed = slices.Clone(list)
			}
			changed[i] = item
		}
	}
	return changed, nil
}

// object gives a changed copy, or nil if the object is a value as it is.
func (n *normalizer) object(object map[string]any, depth int) (changed map[string]any, _ error) {
	if err := n.open(depth); err != nil {
		return nil, err
	}
	for name, member := range object {
		if err := n.text(name); err != nil {
			return nil, err
		}
		member, differs, err := n.value(member, depth-1)
		if err != nil {
			return nil, err
		}
		if differs {
			if changed == nil {
				changed = maps.Clone(object)
			}
			changed[name] = member
		}
	}
	return changed, nil
}

// foreign converts the outermost level, at least, of a type that is not a value.
func (n *normalizer) foreign(v any, depth int) (any, error) {
	switch v := v.(type) {
	case int64:
		return int(v), nil
	case time.Time, time.Duration:
		return Text(v), nil
	case vector:
		return []any(v), nil
	case []string:
		return listOf(v), nil
	case []map[string]any:
		return listOf(v), nil
	}
	out := cappedBuffer{room: n.room}
	if err := json.MarshalWrite(&out, v, foreignOptions); err != nil {
		if errors.Is(err, errTooLarge) {
			return nil, errTooLarge
		}
		return nil, fmt.Errorf("a Go %T cannot be written as JSON: %w", v, err)
	}
	return decode(out.data, depth)
}

// foreignOptions covers the standard types that would be refused or quoted.
var foreignOptions = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalToFunc(func(out *jsontext.Encoder, d time.Duration) error {
		return out.WriteToken(jsontext.String(d.String()))
	}),
	json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return Number(cmp.Or(n, "0")).MarshalJSON() }),
))

func listOf[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// A cappedBuffer stops an encoder that writes more than there is room for.
type cappedBuffer struct {
	data []byte
	room int
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.room {
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
