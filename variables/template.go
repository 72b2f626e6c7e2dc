package variables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/nodes"
)

// maxProblems is how many problems are reported at once.
const maxProblems = 100

// Template is a compiled value whose texts and names may hold placeholders.
type Template struct {
	root       piece
	references []Reference
}

// CompileTemplate compiles any value. Its error is a nodes.Problems that lists
// every wrong placeholder, with paths relative to the value.
func CompileTemplate(value any) (*Template, error) {
	value, err := Normalize(value)
	if err != nil {
		return nil, problemsOf(err)
	}
	var c templateCompiler
	root := c.piece(value, "")
	if len(c.problems) > 0 {
		return nil, c.problems[:min(len(c.problems), maxProblems)]
	}
	return &Template{root, c.references.list}, nil
}

// Eval fills in the placeholders, which share one budget.
func (t *Template) Eval(scope Scope) (any, error) {
	if value, ok := t.Constant(); ok {
		return value, nil
	}
	m := newMachine(scope)
	defer m.release()
	return t.root.fill(m)
}

// References lists what the template reads. The caller must not change it.
func (t *Template) References() []Reference { return t.references }

// Authored reports whether the template reads nothing but env, so that no
// execution's data has a say in it.
func (t *Template) Authored() bool {
	return !slices.ContainsFunc(t.references, func(r Reference) bool { return r.Root != Env })
}

// Constant gives the template's value if it has no placeholders.
func (t *Template) Constant() (any, bool) {
	fixed, ok := t.root.(fixedPiece)
	return fixed.value, ok
}

// A piece is a part of a template that gives a value.
type piece interface {
	fill(m *machine) (any, error)
}

type (
	fixedPiece  struct{ value any }
	wholePiece  struct{ expression *Expression }
	textPiece   []part
	listPiece   []piece
	objectPiece []struct{ name, value piece }
)

func (p fixedPiece) fill(*machine) (any, error) { return p.value, nil }

func (p wholePiece) fill(m *machine) (any, error) { return m.eval(p.expression) }

func (p textPiece) fill(m *machine) (any, error) {
	text := make([]byte, 0, 128)
	for _, part := range p {
		addition := part.literal
		if part.expression != nil {
			var err error
			if addition, err = m.insertion(part.expression); err != nil {
				return nil, err
			}
		}
		if len(text)+len(addition) > MaxSize {
			return nil, errTooLarge
		}
		text = append(text, addition...)
	}
	return string(text), nil
}

// insertion gives a placeholder's value as it stands inside longer text.
func (m *machine) insertion(e *Expression) (string, error) {
	v, err := m.eval(e)
	if err != nil {
		return "", err
	}
	if v == nil {
		return "", fmt.Errorf(`%s has no value, so it cannot be written into text; if it is optional, give a default with ?? ""`, excerpt(e.source))
	}
	text := Text(v)
	m.count(len(text)/bytesPerStep, len(text))
	return text, m.check()
}

func (p listPiece) fill(m *machine) (_ any, err error) {
	list := make([]any, len(p))
	for i, item := range p {
		if list[i], err = item.fill(m); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (p objectPiece) fill(m *machine) (any, error) {
	object := make(map[string]any, len(p))
	for i, member := range p {
		name, err := member.name.fill(m)
		if err != nil {
			return nil, err
		}
		if object[Text(name)], err = member.value.fill(m); err != nil {
			return nil, err
		}
		if len(object) <= i {
			return nil, fmt.Errorf("two names in one object both came out as %s", describe(name))
		}
	}
	return object, nil
}

type templateCompiler struct {
	references references
	problems   nodes.Problems
}

func (c *templateCompiler) piece(value any, path nodes.Path) piece {
	switch v := value.(type) {
	case string:
		p := c.text(v, path)
		if text, ok := p.(textPiece); ok && len(text) == 1 {
			return wholePiece{text[0].expression}
		}
		return p
	case []any:
		list := make(listPiece, len(v))
		for i, item := range v {
			list[i] = c.piece(item, path.Index(i))
		}
		return c.fold(list, !slices.ContainsFunc(list, varies), path)
	case map[string]any:
		object, fixed := make(objectPiece, len(v)), true
		for i, name := range slices.Sorted(maps.Keys(v)) {
			member, at := &object[i], path.Field(name)
			member.name, member.value = c.text(name, at), c.piece(v[name], at)
			fixed = fixed && !varies(member.name) && !varies(member.value)
		}
		return c.fold(object, fixed, path)
	}
	return fixedPiece{value}
}

func (c *templateCompiler) text(text string, path nodes.Path) piece {
	if !strings.Contains(text, "<<") && !strings.Contains(text, "{{") {
		return fixedPiece{text}
	}
	parts, problems := split(text)
	c.problems = append(c.problems, problems.Under(path)...)
	fixed := true
	for _, part := range parts {
		if part.expression != nil {
			c.references.add(part.expression.references...)
			fixed = false
		}
	}
	return c.fold(textPiece(parts), fixed, path)
}

// fold computes now, once, a piece that has no placeholders.
func (c *templateCompiler) fold(p piece, fixed bool, path nodes.Path) piece {
	if !fixed {
		return p
	}
	value, err := p.fill(nil)
	if err != nil {
		c.problems = append(c.problems, problemsOf(err).Under(path)...)
	}
	return fixedPiece{value}
}

func varies(p piece) bool {
	_, fixed := p.(fixedPiece)
	return !fixed
}
