package nocobase

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/variables"
)

// How deep the JSON of an export may nest, and how wide an object in it may be.
const (
	maxDepth   = 150
	maxMembers = 10_000
)

// An object is a JSON object in the order in which it was written. Its values are
// objects, []any and the scalars of package variables. It is read as leniently as
// JavaScript would: a member of the wrong kind counts as absent.
type object []member

type member struct {
	name  string
	value any
}

// absent stands for a member that is not there, which is not the same as null.
type absent struct{}

func (o object) get(name string) any {
	if i := slices.IndexFunc(o, func(m member) bool { return m.name == name }); i >= 0 {
		return o[i].value
	}
	return absent{}
}

func (o object) has(name string) bool {
	_, isAbsent := o.get(name).(absent)
	return !isAbsent
}

// or gives a member, or the default if it is absent.
func (o object) or(name string, otherwise any) any {
	if !o.has(name) {
		return otherwise
	}
	return o.get(name)
}

// text gives text, or a number as text.
func (o object) text(name string) string { return textOf(o.get(name)) }

func textOf(value any) string {
	switch value.(type) {
	case string, int, float64, variables.Number:
		return variables.Text(value)
	}
	return ""
}

// number gives a number, or text that is one, and otherwise 0.
func (o object) number(name string) float64 {
	number, _ := strconv.ParseFloat(o.text(name), 64)
	return number
}

// is reports whether a member is truthy.
func (o object) is(name string) bool {
	switch value := o.get(name).(type) {
	case absent, nil:
		return false
	case object, []any:
		return true
	default:
		return value != false && value != "" && value != 0
	}
}

func (o object) object(name string) object {
	inner, _ := o.get(name).(object)
	return inner
}

func (o object) list(name string) []any {
	list, _ := o.get(name).([]any)
	return list
}

// objects gives a list's elements as objects.
func (o object) objects(name string) []object {
	list := o.list(name)
	objects := make([]object, len(list))
	for i, item := range list {
		objects[i], _ = item.(object)
	}
	return objects
}

// set adds a member, in place of one with the same name.
func (o *object) set(name string, value any) {
	*o = append(slices.DeleteFunc(*o, func(m member) bool { return m.name == name }), member{name, value})
}

// MarshalJSONTo implements [json.MarshalerTo].
func (o object) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginObject)
	for _, m := range o {
		err = errors.Join(err, out.WriteToken(jsontext.String(m.name)), json.MarshalEncode(out, m.value))
	}
	return errors.Join(err, out.WriteToken(jsontext.EndObject))
}

// json gives the object as a node's config. A name used twice is left for
// validation to report.
func (o object) json() jsontext.Value {
	if len(o) == 0 {
		return nil
	}
	data, _ := json.Marshal(o, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // Nothing else can fail.
	return data
}

func decodeValue(in *jsontext.Decoder) (any, error) {
	kind := in.PeekKind()
	if kind != '{' && kind != '[' {
		scalar, err := in.ReadValue()
		if err != nil {
			return nil, err
		}
		return variables.Decode(scalar)
	}
	if in.StackDepth() == maxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	members, items := object{}, []any{}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != '}' && in.PeekKind() != ']' {
		var item any
		if item, err = decodeValue(in); kind == '[' {
			items = append(items, item)
		} else if name, _ := item.(string); err == nil {
			item, err = decodeValue(in)
			if members = append(members, member{name, item}); len(members) > maxMembers {
				return nil, fmt.Errorf("an object has more than %d members", maxMembers)
			}
		}
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	if kind == '[' {
		return items, err
	}
	return members, err
}
