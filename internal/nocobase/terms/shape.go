package terms

// Kind is a set of the sorts of value that JavaScript tells apart.
type Kind uint8

// The kinds. Trellis has only null for both Missing and Null, and stores a Date as text.
const (
	Missing Kind = 1 << iota
	Null
	Bool
	Number
	Text
	List
	Object
	Date

	Nothing   = Missing | Null
	Container = List | Object
)

// manyPlaces stands for any number of decimal places.
const manyPlaces = 1000

// Shape is what is known of a value before a workflow runs. The zero Shape is
// that of a term which always fails.
type Shape struct {
	Kinds Kind
	// Places is the most decimal places that it has, if it is a number.
	Places int
	// Listed marks a value of unknown kind that stands where a list is expected.
	Listed bool
	// Trusted marks a value whose members are read without a test for null.
	Trusted bool

	item *Shape // nil if unknown
}

// The common shapes.
var (
	Anything = Shape{Kinds: Null | Bool | Number | Text | Container, Places: manyPlaces}
	Boolean  = Shape{Kinds: Bool}
	Whole    = Shape{Kinds: Number}
	Fraction = Shape{Kinds: Number, Places: manyPlaces}
	String   = Shape{Kinds: Text}
	Instant  = Shape{Kinds: Date}
	Record   = Shape{Kinds: Object}
)

// ListOf is the shape of a list.
func ListOf(item Shape) Shape { return Shape{Kinds: List, item: &item} }

// Item is the shape of a list's elements.
func (s Shape) Item() Shape {
	if s.item == nil {
		return Anything
	}
	return *s.item
}

// Is reports whether the value is always of one of the kinds.
func (s Shape) Is(kinds Kind) bool { return s.Kinds != 0 && s.Kinds&^kinds == 0 }

// May reports whether the value can be of one of the kinds.
func (s Shape) May(kinds Kind) bool { return s.Kinds&kinds != 0 }

// With adds kinds.
func (s Shape) With(kinds Kind) Shape {
	s.Kinds |= kinds
	return s
}

// Without takes kinds away.
func (s Shape) Without(kinds Kind) Shape {
	s.Kinds &^= kinds
	return s
}

// Only keeps the given kinds.
func (s Shape) Only(kinds Kind) Shape { return s.Without(^kinds) }

// Stored is the shape once the value is a job's result, where missing is null.
func (s Shape) Stored() Shape {
	if s.May(Missing) {
		return s.Without(Missing).With(Null)
	}
	return s
}

// Or is the shape of a value that has either shape.
func (s Shape) Or(other Shape) Shape {
	either := Shape{Kinds: s.Kinds | other.Kinds, Places: max(s.Places, other.Places)}
	switch {
	case !other.May(List):
		either.item = s.item
	case !s.May(List):
		either.item = other.item
	case s.item != nil && other.item != nil:
		either.item = new(s.item.Or(*other.item))
	}
	if either.May(Date) && !either.Is(Date|Nothing) { // It could not be told from text.
		return either.Without(Date).With(Text)
	}
	return either
}

// leaves is the shape of what is left when lists are opened at any depth.
func (s Shape) leaves() Shape {
	switch own := s.Stored().Without(List); {
	case !s.May(List):
		return own
	case s.item == nil:
		return Anything.Without(List)
	default:
		return own.Or(s.item.leaves())
	}
}
