package variables

import (
	"fmt"
	"strconv"
	"strings"
)

// A step goes from a value to one of its members.
type step struct {
	name    string
	index   int
	isIndex bool // whether name is a number, and so indexes a list
	dashed  bool // whether name was written after a dot and holds a dash
}

func nameStep(name string) step {
	if name == "" || !isDigit(name[0]) {
		return step{name: name}
	}
	index, err := strconv.Atoi(name)
	return step{name: name, index: index, isIndex: err == nil}
}

func indexStep(index int) step {
	return step{name: strconv.Itoa(index), index: index, isIndex: true}
}

// A rootPath is a root and the constant steps that follow it.
type rootPath struct {
	root  Root
	steps []step
}

func (p *rootPath) reference() Reference {
	switch {
	case len(p.steps) == 0:
		return Reference{Root: p.root}
	case p.root == Scopes && len(p.steps) > 1:
		return Reference{Root: p.root, Key: p.steps[0].name, Member: p.steps[1].name}
	}
	return Reference{Root: p.root, Key: p.steps[0].name}
}

// read gives the value at a path, or nil if any part of it is missing.
func (m *machine) read(p *rootPath) (any, error) {
	if p.root == Input || len(p.steps) == 0 {
		return m.walk(m.root(p.root), p.steps)
	}
	first := &p.steps[0]
	if first.dashed && !p.root.keyedByNode() {
		if err := checkDashes(first.name, func(key string) (any, bool) { return m.scope.Member(p.root, key) }); err != nil {
			return nil, err
		}
	}
	v, _ := m.scope.Member(p.root, first.name)
	return m.walk(v, p.steps[1:])
}

// root gives a whole root, asking the scope for a costly one only once.
func (m *machine) root(root Root) any {
	if root == Input {
		return m.scope.Root(root)
	}
	v, ok := m.roots[root]
	if !ok {
		if m.roots == nil {
			m.roots = Values{}
		}
		v = m.scope.Root(root)
		m.roots[root] = v
	}
	return v
}

func (m *machine) walk(v any, steps []step) (any, error) {
	for i := range steps {
		s := &steps[i]
		if s.dashed {
			if err := checkDashes(s.name, func(key string) (any, bool) { return m.member(v, new(nameStep(key))) }); err != nil {
				return nil, err
			}
		}
		v, _ = m.member(v, s)
	}
	return v, m.check()
}

// member takes one step, and reports whether there was anything there.
func (m *machine) member(v any, s *step) (any, bool) {
	switch v := v.(type) {
	case map[string]any:
		member, ok := v[s.name]
		return member, ok
	case []any:
		if s.isIndex {
			return item(v, s.index)
		}
		collected, found := m.collect(make([]any, 0, len(v)), v, s.name, MaxDepth)
		if !found && s.name == "length" {
			return len(v), true
		}
		return collected, found
	}
	return nil, false
}

// item indexes a list, from its end if index is negative.
func item(list []any, index int) (any, bool) {
	if index < 0 {
		index += len(list)
	}
	if index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}

// collect appends the named member of each element, as one flat list.
func (m *machine) collect(into, list []any, name string, depth int) (_ []any, found bool) {
	m.count(len(list), len(list)*itemBytes)
	for _, element := range list {
		if m.check() != nil {
			break
		}
		if inner, ok := element.([]any); ok && depth > 0 {
			into, ok = m.collect(into, inner, name, depth-1)
			found = found || ok
			continue
		}
		object, _ := element.(map[string]any)
		member, ok := object[name]
		found = found || ok
		if inner, ok := member.([]any); ok {
			m.count(0, len(inner)*itemBytes)
			into = append(into, inner...)
		} else {
			into = append(into, member)
		}
	}
	return into, found
}

// checkDashes refuses a key such as qty-1 or price-tax where the data shows that
// it may have been meant as a subtraction. Guessing would give a wrong result
// in silence, whichever way it went.
func checkDashes(key string, lookup func(key string) (any, bool)) error {
	dash := strings.LastIndexByte(key, '-')
	left, right := key[:dash], key[dash+1:]
	minuend, ok := lookup(left)
	if !ok {
		return nil
	}
	_, keyExists := lookup(key)
	var doubtful bool
	if isDigit(right[0]) && numberLiteral.FindString(right) == right {
		doubtful = !keyExists || isNumber(minuend)
	} else if !keyExists {
		subtrahend, _ := lookup(right)
		doubtful = isNumber(minuend) && isNumber(subtrahend)
	}
	if !doubtful {
		return nil
	}
	return fmt.Errorf(`%s could be a key or a subtraction; write ["%[1]s"] for the key, or put spaces around the minus sign`, key)
}
