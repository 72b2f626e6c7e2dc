package variables

import (
	"maps"
	"math/bits"
	"slices"
	"time"
)

var objectFunctions = map[string]function{
	"keys":      {1, 1, members(func(name string, _ any) any { return name })},
	"values":    {1, 1, members(func(_ string, v any) any { return v })},
	"toPairs":   {1, 1, members(func(name string, v any) any { return []any{name, v} })},
	"fromPairs": {1, 1, fromPairs},
	"merge":     {2, many, merge},
	"type":      {1, 1, typeName},
}

// members makes a list from an object, in the order of its names.
func members(pick func(name string, v any) any) operation {
	return func(m *machine, args []any) any {
		object := asObject(args[0])
		names := m.names(object)
		comparisons := bits.Len(uint(len(names)))
		m.spend(len(names)*comparisons, len(names)*memberBytes)
		slices.Sort(names)
		list := make([]any, len(names))
		for i, name := range names {
			list[i] = pick(name, object[name])
		}
		return list
	}
}

// names lists an object's names in no order, and pays for reading them.
func (m *machine) names(object map[string]any) []string {
	m.spend(len(object), len(object)*itemBytes)
	names := slices.AppendSeq(make([]string, 0, len(object)), maps.Keys(object))
	for _, name := range names {
		m.spend(len(name)/bytesPerStep, 0)
	}
	return names
}

func fromPairs(m *machine, args []any) any {
	pairs := asList(args[0])
	m.spendObject(len(pairs))
	object := make(map[string]any, len(pairs))
	for _, item := range pairs {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			fail("want pairs of a name and a value, such as [[\"a\", 1]]")
		}
		object[m.key(pair[0])] = pair[1]
	}
	return object
}

func merge(m *machine, args []any) any {
	merged := map[string]any{}
	for _, arg := range args {
		object := asObject(arg)
		m.spendObject(len(object))
		for _, name := range m.names(object) {
			merged[name] = object[name]
		}
	}
	return merged
}

func groupBy(m *machine, args []any) any {
	list, groups := asList(args[0]), map[string][]any{}
	m.spend(2*len(list), 2*len(list)*itemBytes)
	for i, key := range asList(args[1]) {
		name := "null"
		if key != nil {
			name = m.key(key)
		}
		groups[name] = append(groups[name], list[i])
	}
	m.spendObject(2 * len(groups))
	object := make(map[string]any, len(groups))
	for name, group := range groups {
		object[name] = group
	}
	return object
}

// typeName uses expr's names for the kinds.
func typeName(_ *machine, args []any) any {
	switch canonical(args[0]).(type) {
	case bool:
		return "bool"
	case int:
		return "int"
	case float64, Number:
		return "float"
	case string:
		return "string"
	case []any, vector:
		return "array"
	case map[string]any:
		return "map"
	case time.Time:
		return "time.Time"
	case time.Duration:
		return "time.Duration"
	}
	return "nil"
}
