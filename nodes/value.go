package nodes

import "strconv"

// value is a piece of a file as it was written. YAML and JSON are both read into
// a tree of these, so all that follows is the same for the two.
type value struct {
	position // of the name for a field, else of the value
	kind     kind
	name     string  // in the enclosing object
	text     string  // of a scalar
	items    []value // a list's elements or an object's fields, repeated names included
	// flaw is why an ambiguous or broken value cannot be used. It is reported
	// only when the value is used, as that is when its path is known.
	flaw *Problem
}

type position struct{ line, column int32 }

// at gives p placed at pos.
func (p Problem) at(pos position) *Problem {
	p.Line, p.Column = int(pos.line), int(pos.column)
	return &p
}

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindNumber
	kindText
	kindAmbiguous // such as 010: usable only where nothing but text is allowed
	kindList
	kindObject
	kindBroken
)

func broken(message, suggestion string) value {
	return value{kind: kindBroken, flaw: &Problem{Message: message, Suggestion: suggestion}}
}

func (v *value) isScalar() bool { return v.kind < kindList }

// describe says what v is, for a message about a value of the wrong kind.
func (v *value) describe() string {
	switch v.kind {
	case kindNull:
		return "nothing"
	case kindText:
		return "the text " + mention(v.text)
	case kindList:
		return "a list"
	case kindObject:
		return "an object"
	default:
		return mention(v.text)
	}
}

// child gives the field or element that one step of a path names, or nil.
func (v *value) child(step string) *value {
	if v.kind == kindList {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.items) {
			return &v.items[i]
		}
		return nil
	}
	for i := range v.items {
		if v.items[i].name == step {
			return &v.items[i]
		}
	}
	return nil
}

// nearest gives the value at path or, if there is none, the closest one that
// would enclose it.
func (v *value) nearest(path Path) *value {
	for step := range path.steps() {
		next := v.child(step)
		if next == nil {
			break
		}
		v = next
	}
	return v
}
