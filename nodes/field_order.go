package nodes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// FieldOrder is the order in which the fields of forms were written, which a
// decoded JSON Schema has lost. It holds the names in each `properties` object of
// a document, the outermost first.
type FieldOrder [][]string

// FieldOrderOf reads the order from a JSON document.
func FieldOrderOf(document jsontext.Value) (FieldOrder, error) {
	root, problem := readJSON(document)
	if problem != nil {
		return nil, Problems{*problem}
	}
	var order FieldOrder
	root.arrange(func(fields []value) []string {
		names := make([]string, len(fields))
		for i, field := range fields {
			names[i] = field.name
		}
		order = append(order, names)
		return nil
	})
	return order, nil
}

// Arrange gives the document that the order was read from, however its members
// now stand, with the fields of its forms as written and all else by name.
func (o FieldOrder) Arrange(document jsontext.Value) (jsontext.Value, error) {
	root, problem := readJSON(document)
	if problem != nil {
		return nil, Problems{*problem}
	}
	root.arrange(func([]value) (names []string) {
		if len(o) > 0 {
			names, o = o[0], o[1:]
		}
		return names
	})
	var d decoder
	data := d.json(&root)
	return data, d.problems.Err()
}

// Outermost gives the names in the first `properties` object.
func (o FieldOrder) Outermost() []string {
	if len(o) == 0 {
		return nil
	}
	return o[0]
}

// canonical gives the same text for documents that differ only in an order that means nothing.
func canonical(document jsontext.Value) (jsontext.Value, error) {
	order, err := FieldOrderOf(document)
	if err != nil {
		return nil, err
	}
	return order.Arrange(document)
}

// arrange sorts every object by name, and each `properties` by the names that next
// gives for it. It meets those in a sequence that their written order has no say in.
func (v *value) arrange(next func(fields []value) []string) {
	var (
		form  *value
		names []string
	)
	if v.kind == kindObject {
		slices.SortFunc(v.items, func(a, b value) int { return strings.Compare(a.name, b.name) })
		if form = v.child("properties"); form != nil && form.kind == kindObject {
			names = next(form.items)
		}
	}
	for i := range v.items {
		v.items[i].arrange(next)
	}
	if len(names) > 0 {
		places := make(map[string]int, len(names))
		for i, name := range names {
			places[name] = i
		}
		slices.SortStableFunc(form.items, func(a, b value) int { return cmp.Compare(places[a.name], places[b.name]) })
	}
}
