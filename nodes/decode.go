package nodes

import (
	"encoding"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decoder fills the workflow's structs from a tree of values, guided by their
// json tags. Unlike a JSON library it goes on after a problem, leaving that one
// field zero.
type decoder struct {
	trail    []step // the path to the value at hand, spelled out only for a problem
	nodes    int
	scratch  []byte
	problems Problems
}

// step leads to the field called name or, if index is not negative, to an element.
type step struct {
	name  string
	index int
}

func (d *decoder) decode(v *value, target reflect.Value) {
	if v.kind == kindBroken {
		d.report(v, *v.flaw)
		return
	}
	switch pointer := target.Addr().Interface().(type) {
	case *jsontext.Value:
		if raw := d.json(v); string(raw) != "{}" {
			*pointer = slices.Clone(raw)
		}
		return
	case *Retention:
		if v.isScalar() {
			d.reportText(v, pointer.Set(v.text))
			return
		}
	case encoding.TextUnmarshaler:
		if !v.isScalar() {
			d.mismatch(v, "text")
		} else {
			d.reportText(v, pointer.UnmarshalText([]byte(v.text)))
		}
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(v, target.Elem())
	case reflect.Struct:
		d.object(v, target)
	case reflect.Slice:
		d.list(v, target)
	case reflect.String:
		if v.isScalar() { // A key typed as 123 or true is that text.
			target.SetString(v.text)
		} else {
			d.mismatch(v, "text")
		}
	default:
		d.other(v, target)
	}
}

func (d *decoder) object(v *value, target reflect.Value) {
	if v.kind != kindObject {
		d.mismatch(v, "an object")
		return
	}
	format := formatOf(target.Type())
	for item := range d.items(v) {
		i := slices.Index(format.names, item.name)
		if i < 0 {
			i = d.unknownField(v, item, format.names)
		}
		if i < 0 || item.kind == kindNull {
			continue
		}
		field, before := target.FieldByIndex(format.fields[i].Index), len(d.problems)
		d.decode(item, field)
		if (field.CanInt() || field.CanFloat()) && field.IsZero() && len(d.problems) == before &&
			strings.Contains(format.fields[i].Tag.Get("json"), ",omitzero") {
			// Zero stands for "not set" here, which is not what its author meant.
			d.report(item, Problem{Message: "cannot be zero", Suggestion: "give a larger value, or leave the field out"})
		}
	}
}

// unknownField reports a field that object may not have. If it looks like a
// misspelling of one that is missing, it takes that name, so that its value is
// checked too and the field is not reported as missing. The result is that name's
// index, or -1.
func (d *decoder) unknownField(object, field *value, names []string) int {
	if d.full() {
		return -1
	}
	if field.kind == kindBroken {
		d.report(field, *field.flaw)
		return -1
	}
	problem := Problem{Message: "unknown field " + mention(field.name), Suggestion: Suggest(field.name, names)}
	if problem.Suggestion == "" {
		problem.Suggestion = "the fields here are " + strings.Join(names, ", ")
	}
	d.report(field, problem)
	meant := closest(field.name, names)
	if meant == "" || object.child(meant) != nil {
		return -1
	}
	field.name, d.trail[len(d.trail)-1].name = meant, meant
	return slices.Index(names, meant)
}

func (d *decoder) list(v *value, target reflect.Value) {
	if v.kind != kindList {
		d.mismatch(v, "a list")
		return
	}
	if target.Type() == reflect.TypeFor[[]Node]() {
		if d.nodes += len(v.items); d.nodes > MaxNodes {
			if !slices.Contains(d.problems, tooManyNodes) {
				d.problems = append(d.problems, tooManyNodes)
			}
			return
		}
	}
	target.Grow(len(v.items))
	for item := range d.items(v) {
		target.SetLen(target.Len() + 1)
		d.decode(item, target.Index(target.Len()-1))
	}
}

// other leaves numbers, booleans and any further type to the JSON library.
func (d *decoder) other(v *value, target reflect.Value) {
	before := len(d.problems)
	raw := d.json(v)
	if len(d.problems) > before {
		return
	}
	if whole, fraction, _ := strings.Cut(string(raw), "."); target.CanInt() && strings.Trim(fraction, "0") == "" {
		raw = []byte(whole) // Some programs write 3 as 3.0.
	}
	switch err := json.Unmarshal(raw, target.Addr().Interface()); {
	case err == nil:
	case target.Kind() == reflect.Bool:
		d.mismatch(v, "true or false")
	case target.CanInt():
		d.mismatch(v, "a whole number")
	case target.CanFloat():
		d.mismatch(v, "a number")
	default:
		d.report(v, Problem{Message: err.Error()})
	}
}

// json gives v as compact JSON, valid until the next call. What is unusable in it
// is reported and written as null.
func (d *decoder) json(v *value) []byte {
	d.scratch = d.appendJSON(d.scratch[:0], v)
	return d.scratch
}

func (d *decoder) appendJSON(out []byte, v *value) []byte {
	switch v.kind {
	case kindBool:
		return append(out, strings.ToLower(v.text)...)
	case kindNumber:
		return append(out, numberAsJSON(v.text)...)
	case kindText:
		return appendQuoted(out, v.text)
	case kindList, kindObject:
		brackets := "[]"
		if v.kind == kindObject {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		start := len(out)
		for item := range d.items(v) {
			if len(out) > start {
				out = append(out, ',')
			}
			if v.kind == kindObject {
				out = append(appendQuoted(out, item.name), ':')
			}
			out = d.appendJSON(out, item)
		}
		return append(out, brackets[1])
	case kindAmbiguous, kindBroken:
		d.report(v, *v.flaw)
	}
	return append(out, "null"...)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // It fails only on invalid UTF-8, which read refuses.
	return out
}

// items yields a list's elements or an object's fields, keeping the trail on the
// one at hand. A repeated field is reported and skipped.
func (d *decoder) items(v *value) iter.Seq[*value] {
	return func(yield func(*value) bool) {
		depth := len(d.trail)
		if depth > maxNesting { // Aliases can nest deeper than the text does.
			d.report(v, tooDeep)
			return
		}
		seen := map[string]*value{}
		for i := range v.items {
			item := &v.items[i]
			if v.kind == kindList {
				d.trail = append(d.trail[:depth], step{index: i})
			} else {
				d.trail = append(d.trail[:depth], step{name: item.name, index: -1})
				if first, repeated := seen[item.name]; repeated {
					d.report(item, Problem{
						Message:    fmt.Sprintf("the field %s is repeated; it is first on line %d", mention(item.name), first.line),
						Suggestion: "keep one of the two",
					})
					continue
				}
				seen[item.name] = item
			}
			if !yield(item) {
				break
			}
		}
		d.trail = d.trail[:depth]
	}
}

func (d *decoder) mismatch(v *value, want string) {
	problem := Problem{Message: "expected " + want + ", found " + v.describe()}
	switch {
	case want == "a list" && v.kind == kindObject:
		problem.Suggestion = "start each element with `- `, or put the elements in [ ]"
	case want == "text":
		problem.Suggestion = "put it in quotes"
	case v.kind == kindText && want != "a list" && want != "an object" && plainScalar(v.text).kind != kindText:
		problem.Suggestion = "remove the quotes"
	}
	d.report(v, problem)
}

// reportText reports why v's text cannot be read, if it cannot.
func (d *decoder) reportText(v *value, err error) {
	if err != nil {
		cause, mend, _ := strings.Cut(err.Error(), "; ")
		d.report(v, Problem{Message: cause, Suggestion: mend})
	}
}

// full reports whether there are more problems than will be shown.
func (d *decoder) full() bool { return len(d.problems) > MaxProblems }

// report adds a problem with v, which the trail leads to.
func (d *decoder) report(v *value, problem Problem) {
	if d.full() {
		return
	}
	for _, step := range d.trail {
		if len(problem.Path)+len(step.name) > maxPathLength {
			break
		}
		if step.index >= 0 {
			problem.Path = problem.Path.Index(step.index)
		} else {
			problem.Path = problem.Path.Field(step.name)
		}
	}
	d.problems = append(d.problems, *problem.at(v.position))
}

// format is the fields that a struct has in a file.
type format struct {
	names  []string
	fields []reflect.StructField
}

var formats sync.Map // a cache, from reflect.Type to *format

func formatOf(t reflect.Type) *format {
	if cached, ok := formats.Load(t); ok {
		return cached.(*format)
	}
	f := new(format)
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			f.names, f.fields = append(f.names, name), append(f.fields, field)
		}
	}
	formats.Store(t, f)
	return f
}
