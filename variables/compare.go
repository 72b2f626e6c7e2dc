package variables

import (
	"cmp"
	"strings"
	"time"
)

// equal compares two values all the way down. Values of different kinds differ,
// except that text may equal a date.
func (m *machine) equal(a, b any, depth int) bool {
	if m.spend(1, 0); depth < 0 {
		failOn(errTooDeep)
	}
	switch x := a.(type) {
	case int, float64, Number:
		return isNumber(b) && m.compareNumbers(a, b) == 0
	case string:
		if isDate(b) {
			return m.equal(b, a, depth)
		}
		y, ok := b.(string)
		return ok && len(x) == len(y) && m.text(a) == y
	case time.Time:
		y, ok := m.tryDate(b, time.UTC)
		return ok && x.Equal(y)
	case []any:
		y, ok := b.([]any)
		if !ok || len(x) != len(y) {
			return false
		}
		for i := range x {
			if !m.equal(x[i], y[i], depth-1) {
				return false
			}
		}
		return true
	case vector:
		return m.equal([]any(x), b, depth)
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && len(x) == len(y) && m.equalMembers(x, y, depth)
	}
	return a == b
}

func (m *machine) equalMembers(x, y map[string]any, depth int) bool {
	// Stopping at the first difference would make the cost depend on map order.
	same := true
	for name, member := range x {
		m.spend(1+len(name)/bytesPerStep, 0)
		other, ok := y[name]
		same = ok && m.equal(member, other, depth-1) && same
	}
	return same
}

// compare orders two numbers, texts, dates or durations.
func (m *machine) compare(a, b any) int {
	if isNumber(a) && isNumber(b) {
		return m.compareNumbers(a, b)
	}
	if x, y, ok := both[string](a, b); ok {
		m.spend(min(len(x), len(y))/bytesPerStep, 0)
		return strings.Compare(x, y)
	}
	if x, y, ok := both[time.Duration](a, b); ok {
		return cmp.Compare(x, y)
	}
	if !isDate(a) && !isDate(b) {
		failKind("cannot compare %s with %s", Kind(a), Kind(b))
	}
	return m.date(a).Compare(m.date(b))
}

func (m *machine) compareNumbers(a, b any) int {
	if x, y, ok := both[int](a, b); ok {
		return cmp.Compare(x, y)
	}
	if x, ok := exactFloat(a); ok {
		if y, ok := exactFloat(b); ok {
			return cmp.Compare(x, y)
		}
	}
	return m.decimal(a).Cmp(m.decimal(b))
}

// exactFloat gives a number as a float64 if that loses nothing.
func exactFloat(v any) (float64, bool) {
	if n, ok := v.(int); ok {
		return float64(n), -maxExactInt < n && n < maxExactInt
	}
	f, ok := v.(float64)
	return f, ok
}
