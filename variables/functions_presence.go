package variables

import "strings"

// presenceFunctions tell what is missing from what is null, which a path does not.
var presenceFunctions = map[string]function{
	"has":  {2, 2, func(m *machine, a []any) any { _, found := m.lookup(a[0], a[1]); return found }},
	"pick": {2, 2, pick},
	"fail": {1, 1, func(m *machine, a []any) any { fail("%s", m.text(a[0])); return nil }},
}

// lookup follows a dotted path. A name applied to a list always finds a list.
func (m *machine) lookup(v, path any) (_ any, found bool) {
	for name := range strings.SplitSeq(m.text(path), ".") {
		m.spend(1, 0)
		if v, found = m.member(v, new(nameStep(name))); v == nil && !found {
			return nil, false
		}
	}
	return v, true
}

func pick(m *machine, args []any) any {
	picked := map[string]any{}
	take := func(name, path any) {
		m.spendObject(1)
		if v, found := m.lookup(args[0], path); found {
			picked[m.text(name)] = v
		}
	}
	if paths, ok := args[1].(map[string]any); ok {
		for name, path := range paths {
			take(name, path)
		}
		return picked
	}
	for _, name := range as[[]any](args[1], "a list of names, or an object of paths") {
		take(name, name)
	}
	return picked
}
