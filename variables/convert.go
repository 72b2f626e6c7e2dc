package variables

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/nodes"
)

// Convert stores a value in what into points at, as unmarshalling its JSON would.
// Unknown fields are errors, null gives the zero value, a time.Duration is read
// from text such as "30d", and an interface receives a value. A mismatch is
// reported as nodes.Problems, with a path relative to the value.
func Convert(value any, into any) error {
	if assign[string](value, into) || assign[int](value, into) || assign[bool](value, into) {
		return nil
	}
	if target, ok := into.(*any); ok && target != nil {
		var err error
		*target, err = Normalize(value)
		return err
	}
	data, err := Encode(value)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, into, convertOptions)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return nodes.Problems{explainMismatch(mismatch, value)}
	}
	return err
}

func assign[T any](value, into any) bool {
	v, fits := value.(T)
	target, wanted := into.(*T)
	if !fits || !wanted || target == nil {
		return false
	}
	*target = v
	return true
}

var convertOptions = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFunc(func(data []byte, into *any) (err error) {
			*into, err = DecodeStored(data)
			return err
		}),
		json.UnmarshalFunc(unmarshalDuration),
	)),
)

func unmarshalDuration(data []byte, into *time.Duration) error {
	v, err := Decode(data)
	if v == nil {
		return err
	}
	*into, err = nodes.ParseDuration(Text(v))
	return err
}

func explainMismatch(mismatch *json.SemanticError, value any) nodes.Problem {
	path, got := locate(value, slices.Collect(mismatch.JSONPointer.Tokens()))
	problem := nodes.Problem{Path: path}
	switch cause := mismatch.Err; {
	case errors.Is(cause, json.ErrUnknownName):
		name := mismatch.JSONPointer.LastToken()
		problem.Message = "unknown field " + name
		problem.Suggestion = nodes.Suggest(name, fieldNames(mismatch.GoType))
	case errors.Is(cause, strconv.ErrRange):
		problem.Message = describe(got) + " is out of range"
	case cause == nil || errors.Is(cause, strconv.ErrSyntax) || readsText(mismatch.GoType) && mismatch.JSONKind != jsontext.KindString:
		problem.Message = fmt.Sprintf("must be %s, not %s", wanted(mismatch.GoType), describe(got))
	default:
		problem.Message = cause.Error()
	}
	return problem
}

// locate follows the tokens of a JSON pointer into a value.
func locate(value any, tokens []string) (path nodes.Path, _ any) {
	for _, token := range tokens {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(token); err == nil && 0 <= i && i < len(list) {
			path, value = path.Index(i), list[i]
			continue
		}
		object, _ := value.(map[string]any)
		path, value = path.Field(token), object[token]
	}
	return path, value
}

// readsText reports whether t is unmarshalled from text and nothing else.
func readsText(t reflect.Type) bool {
	if t == nil {
		return false
	}
	pointer := reflect.PointerTo(t)
	return t == reflect.TypeFor[time.Time]() ||
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) &&
			!pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) &&
			!pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]())
}

// wanted names the sort of value that fits t.
func wanted(t reflect.Type) string {
	if t == nil {
		return "something else"
	}
	switch zero := reflect.Zero(t); {
	case readsText(t), t.Kind() == reflect.String:
		return "text"
	case zero.CanInt():
		return "a whole number"
	case zero.CanUint():
		return "a whole number that is not negative"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "a list"
	}
	return "an object"
}

func fieldNames(t reflect.Type) (names []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case !field.IsExported() || name == "-":
		case name != "":
			names = append(names, name)
		case !field.Anonymous:
			names = append(names, field.Name)
		}
	}
	return names
}
