package variables

import (
	"cmp"
	"slices"
	"time"
)

var listFunctions = map[string]function{
	"len":     {1, 1, length},
	"first":   {1, 1, itemAt(0)},
	"last":    {1, 1, itemAt(-1)},
	"get":     {2, 2, get},
	"take":    {2, 2, take},
	"reverse": {1, 1, reverse},
	"concat":  {1, many, concat},
	"flatten": {1, 1, func(m *machine, a []any) any { return m.flatten([]any{}, asList(a[0]), MaxDepth) }},
	"uniq":    {1, 1, uniq},
	"sort":    {1, 2, func(m *machine, a []any) any { return m.sorted(asList(a[0]), asList(a[0]), optional(a, 1, "asc")) }},
}

func length(m *machine, args []any) any {
	switch v := args[0].(type) {
	case string:
		return m.characters(v)
	case map[string]any:
		return len(v)
	}
	return len(as[[]any](args[0], "a list, an object or text"))
}

func itemAt(index int) operation {
	return func(_ *machine, args []any) any {
		if args[0] == nil {
			return nil
		}
		v, _ := item(asList(args[0]), index)
		return v
	}
}

func take(_ *machine, args []any) any {
	list, count := asList(args[0]), asInt(args[1])
	if count < 0 {
		fail("cannot take a negative number of items")
	}
	return slices.Clip(list[:min(count, len(list))])
}

func reverse(m *machine, args []any) any {
	list := concat(m, args).([]any)
	slices.Reverse(list)
	return list
}

func concat(m *machine, args []any) any {
	total := 0
	for _, list := range args {
		total += len(asList(list))
	}
	m.spendList(total)
	all := make([]any, 0, total)
	for _, list := range args {
		all = append(all, asList(list)...)
	}
	return all
}

// flatten appends the items of list, and of the lists within it.
func (m *machine) flatten(into, list []any, depth int) []any {
	if depth < 0 {
		failOn(errTooDeep)
	}
	m.spend(len(list), len(list)*itemBytes)
	into = slices.Grow(into, len(list))
	for _, item := range list {
		if inner, ok := item.([]any); ok {
			into = m.flatten(into, inner, depth-1)
		} else {
			into = append(into, item)
		}
	}
	return into
}

func uniq(m *machine, args []any) any {
	kept, seen := []any{}, map[any]struct{}{}
	for _, item := range asList(args[0]) {
		m.spend(4, 0)
		if seen[m.identity(item)] = struct{}{}; len(seen) > len(kept) {
			m.spend(0, memberBytes+itemBytes)
			kept = append(kept, item)
		}
	}
	return kept
}

// identity gives a map key that equal values share.
func (m *machine) identity(v any) any {
	type encoded string
	switch x := v.(type) {
	case string:
		m.text(v)
	case vector:
		return m.identity([]any(x))
	case float64:
		return canonical(v)
	case Number:
		return m.fromDecimal(m.decimal(v), 0)
	case time.Time:
		return x.UTC()
	case []any, map[string]any:
		return encoded(m.json(v))
	}
	return v
}

func sortBy(m *machine, args []any) any {
	return m.sorted(asList(args[0]), asList(args[1]), optional(args, 2, "asc"))
}

// sorted orders a list by its keys. Items with equal keys keep their order.
func (m *machine) sorted(list, keys []any, order any) []any {
	sign := 1
	switch m.text(order) {
	case "asc":
	case "desc":
		sign = -1
	default:
		fail(`want "asc" or "desc", got %s`, describe(order))
	}
	type entry struct {
		key   any
		index int
	}
	m.spendList(3 * len(list))
	entries := make([]entry, len(list))
	for i, key := range keys {
		entries[i] = entry{key, i}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		m.spend(1, 0)
		return cmp.Or(sign*m.compare(a.key, b.key), a.index-b.index)
	})
	result := make([]any, len(list))
	for i, e := range entries {
		result[i] = list[e.index]
	}
	return result
}
