package api

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// fields reads a body that is a JSON object. Users' values in it are decoded
// once, straight into the form that the engine works on.
type fields struct {
	checks
	values map[string]any
}

// readFields reads the body as JSON, whatever its label; an empty one has no
// fields. One that is not known is told the mend, unless it looks misspelt.
func (c *call) readFields(mend string, known ...string) (fields, error) {
	data, err := c.readBody(maxBodySize)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return fields{}, err
	}
	value, err := decodeJSON(data)
	if err != nil {
		return fields{}, err
	}
	object, ok := value.(map[string]any)
	if !ok && value != nil {
		return fields{}, nodes.Problems{{Message: "the body must be an object, not " + variables.Kind(value), Suggestion: mend}}
	}
	f := fields{values: object}
	f.refuseUnknown(mend, known)
	return f, nil
}

func (f *fields) refuseUnknown(mend string, known []string) {
	var unknown []string
	for name := range f.values {
		if !slices.Contains(known, name) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	for _, name := range unknown[:min(len(unknown), nodes.MaxProblems)] {
		f.fail(pathOf("", name), "unknown field", cmp.Or(nodes.Suggest(name, known), mend))
	}
}

// within reads a value that is an object with fields of its own, unless it is null.
func (f *fields) within(path nodes.Path, value any, known []string, read func(*fields)) {
	object, ok := value.(map[string]any)
	if !ok {
		if value != nil {
			f.mismatch(path, "an object", value)
		}
		return
	}
	inner := fields{values: object}
	inner.refuseUnknown("remove it", known)
	read(&inner)
	for _, p := range inner.problems {
		f.fail(path.Join(p.Path), p.Message, p.Suggestion)
	}
}

// whole gives a field that is a whole number from 0.
func (f *fields) whole(name string) int {
	n := field[int](f, name, "a whole number")
	if n < 0 {
		f.fail(nodes.Path(name), "must not be negative", "")
	}
	return n
}

// duration gives a field that is a length of time, or zero.
func (f *fields) duration(name string) time.Duration {
	if f.values[name] == nil {
		return 0
	}
	text, _ := f.values[name].(string)
	length, err := nodes.ParseDuration(text)
	if err != nil {
		f.fail(nodes.Path(name), "is not a duration", "write one with its unit, such as 500ms, 30s or 5m")
	}
	return length
}

func decodeJSON(data []byte) (any, error) {
	value, err := variables.Decode(data)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read: "+err.Error())
	}
	return value, nil
}

// field gives a field of type T, which want names. Null counts as not given.
func field[T any](f *fields, name, want string) T {
	value, ok := f.values[name].(T)
	if !ok && f.values[name] != nil {
		f.mismatch(nodes.Path(name), want, f.values[name])
	}
	return value
}

// texts gives a field that is an object whose values are all text.
func (f *fields) texts(name string) map[string]string {
	object := field[map[string]any](f, name, "an object")
	if len(object) == 0 {
		return nil
	}
	texts := make(map[string]string, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var ok bool
		if texts[key], ok = object[key].(string); !ok {
			f.mismatch(pathOf(nodes.Path(name), key), "text", object[key])
		}
	}
	return texts
}

func (f *fields) mismatch(path nodes.Path, want string, got any) {
	kind, suggestion := variables.Kind(got), ""
	if want == "text" && (kind == "a number" || kind == "a boolean") {
		suggestion = "put it in quotes"
	}
	f.fail(path, "must be "+want+", not "+kind, suggestion)
}

// given is field, but gives nil for one that is left out.
func given[T any](f *fields, name, want string) *T {
	if f.values[name] == nil {
		return nil
	}
	return new(field[T](f, name, want))
}

// required gives a field that is text and not empty.
func (f *fields) required(name string) string {
	if value := f.values[name]; value == nil || value == "" {
		f.fail(nodes.Path(name), "is required", "")
	}
	return field[string](f, name, "text")
}

// textList gives a field that is a list of texts, or nil if it is left out.
func (f *fields) textList(name string) []string {
	list := field[[]any](f, name, "a list")
	if f.values[name] == nil {
		return nil
	}
	texts := make([]string, len(list))
	for i, item := range list {
		var ok bool
		if texts[i], ok = item.(string); !ok {
			f.mismatch(nodes.Path(name).Index(i), "text", item)
		}
	}
	return texts
}

// time gives a field that is a moment, or zero.
func (f *fields) time(name string) time.Time {
	if f.values[name] == nil {
		return time.Time{}
	}
	text, _ := f.values[name].(string)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil || at.Unix() <= 0 || at.UTC().Year() > 9999 {
		f.fail(nodes.Path(name), "is not a time after 1970", "write one such as 2030-01-31T09:00:00Z")
	}
	return at
}

func (c *call) readNoFields(mend string) error {
	body, err := c.readFields(mend)
	if err != nil {
		return err
	}
	return body.err()
}

// readInto reads a JSON body into a struct. An empty body leaves it as it is.
func (c *call) readInto(target any) error {
	data, err := c.readBody(maxBodySize)
	if err != nil || len(data) == 0 {
		return err
	}
	value, err := decodeJSON(data)
	if err != nil {
		return err
	}
	return variables.Convert(value, target)
}
