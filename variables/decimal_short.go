package variables

import "math"

// A short is the decimal units / 10^places, with at most floatDigits digits.
// Prices are such numbers. Integer arithmetic on them is exact, and so is the way
// to and from a float64, at a fraction of the cost of a long decimal.
type short struct{ units, places int }

// maxPlaces keeps the places of a product within the powers of ten that a
// float64 holds exactly.
const maxPlaces = 10

func isShort(units int) bool { return -1e15 < units && units < 1e15 }

func shortOf(v any) (short, bool) {
	switch v := v.(type) {
	case int:
		return short{units: v}, isShort(v)
	case float64:
		for places, scale := 0, 1.0; places <= maxPlaces && math.Abs(v)*scale < 1e15; places, scale = places+1, scale*10 {
			if units := math.RoundToEven(v * scale); units/scale == v {
				return short{int(units), places}, isShort(int(units))
			}
		}
	}
	return short{}, false
}

func shorts(a, b any) (x, y short, ok bool) {
	if x, ok = shortOf(a); ok {
		y, ok = shortOf(b)
	}
	return x, y, ok
}

// aligned gives two numbers in units of the same size.
func aligned(a, b any) (xUnits, yUnits, places int, ok bool) {
	x, y, ok := shorts(a, b)
	for ok && x.places < y.places {
		x = short{x.units * 10, x.places + 1}
		ok = isShort(x.units)
	}
	for ok && y.places < x.places {
		y = short{y.units * 10, y.places + 1}
		ok = isShort(y.units)
	}
	return x.units, y.units, x.places, ok
}

func (s short) value() any {
	f := float64(s.units) / math.Pow10(s.places)
	if f == math.Trunc(f) {
		return int(f)
	}
	return f
}

// divideShort gives x/y, unless that ends after more digits than a short has.
func divideShort(x, y int) (any, bool) {
	odd := y
	for odd%2 == 0 {
		odd /= 2
	}
	for odd%5 == 0 {
		odd /= 5
	}
	if x%odd != 0 { // The quotient never ends.
		return canonical(float64(x) / float64(y)), true
	}
	for places := 0; isShort(x); places, x = places+1, x*10 {
		if x%y == 0 {
			return short{x / y, places}.value(), true
		}
	}
	return nil, false
}
