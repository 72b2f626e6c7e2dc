package variables

import (
	"errors"
	"math"

	"github.com/cockroachdb/apd/v3"
)

// Each operation here takes numbers, and tries three ways in turn: 64-bit
// integers, short decimals, and decimals of any length.

var (
	errOverflow       = errors.New("overflow: the result does not fit in a 64-bit integer")
	errDivisionByZero = errors.New("division by zero")
)

func wholes(a, b any) (x, y int, ok bool) {
	if x, ok = whole(a); ok {
		y, ok = whole(b)
	}
	return x, y, ok
}

func fitting(n int, fits bool) int {
	if !fits {
		failOn(errOverflow)
	}
	return n
}

func (m *machine) add(a, b any) any {
	if x, y, ok := wholes(a, b); ok {
		return fitting(x+y, (x+y > x) == (y > 0))
	}
	if x, y, places, ok := aligned(a, b); ok && isShort(x+y) {
		return short{x + y, places}.value()
	}
	return m.calculate((*apd.Context).Add, a, b)
}

func (m *machine) subtract(a, b any) any {
	if x, y, ok := wholes(a, b); ok {
		return fitting(x-y, (x-y < x) == (y > 0))
	}
	if x, y, places, ok := aligned(a, b); ok && isShort(x-y) {
		return short{x - y, places}.value()
	}
	return m.calculate((*apd.Context).Sub, a, b)
}

func (m *machine) multiply(a, b any) any {
	if x, y, ok := wholes(a, b); ok {
		return fitting(multiplyInts(x, y))
	}
	if x, y, ok := shorts(a, b); ok {
		if units, ok := multiplyInts(x.units, y.units); ok && isShort(units) {
			return short{units, x.places + y.places}.value()
		}
	}
	return m.calculate((*apd.Context).Mul, a, b)
}

func (m *machine) divide(a, b any) any {
	checkDivisor(b)
	if x, y, ok := wholes(a, b); ok && x%y == 0 {
		return fitting(x/y, x != math.MinInt || y != -1)
	}
	if x, y, _, ok := aligned(a, b); ok {
		if quotient, ok := divideShort(x, y); ok {
			return quotient
		}
	}
	return m.calculate((*apd.Context).Quo, a, b)
}

// remainder has the sign of a.
func (m *machine) remainder(a, b any) any {
	checkDivisor(b)
	if x, y, ok := wholes(a, b); ok {
		return x % y
	}
	if x, y, places, ok := aligned(a, b); ok {
		return short{x % y, places}.value()
	}
	return m.calculate((*apd.Context).Rem, a, b)
}

func checkDivisor(v any) {
	if n, ok := whole(v); ok && n == 0 {
		failOn(errDivisionByZero)
	}
}

func (m *machine) power(a, b any) any {
	exponent, isWhole := whole(b)
	if base, ok := whole(a); ok && isWhole && exponent >= 0 {
		return powerOfInt(base, exponent)
	}
	if m.compareNumbers(b, 0) < 0 {
		checkDivisor(a)
	}
	if base := m.decimal(a); isWhole && -precision <= exponent && exponent <= precision {
		if count := max(exponent, -exponent); count*int(base.NumDigits()) <= precision {
			return m.powerOfDecimal(base, count, exponent < 0)
		}
	}
	return fromFloat(math.Pow(m.float(a), m.float(b)))
}

func powerOfInt(base, exponent int) int {
	result := 1
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result = fitting(multiplyInts(result, base))
		}
		if exponent > 1 {
			base = fitting(multiplyInts(base, base))
		}
	}
	return result
}

// powerOfDecimal computes a power that is known to fit the precision.
func (m *machine) powerOfDecimal(base *apd.Decimal, count int, inverse bool) any {
	m.spend(count*functionSteps, 0)
	result := apd.New(1, 0)
	for range count {
		checkCondition(decimals.Mul(result, result, base))
	}
	var condition apd.Condition
	if inverse {
		condition = checkCondition(decimals.Quo(result, apd.New(1, 0), result))
	}
	return m.fromDecimal(result, condition)
}

// A rounding says whether to move away from zero, given the fraction that is cut off.
type rounding func(fraction *apd.Decimal) bool

func towardZero(*apd.Decimal) bool    { return false }
func upward(part *apd.Decimal) bool   { return part.Sign() > 0 }
func downward(part *apd.Decimal) bool { return part.Sign() < 0 }
func halfAwayFromZero(part *apd.Decimal) bool {
	return new(apd.Decimal).Abs(part).Cmp(apd.New(5, -1)) >= 0
}

// round keeps the given number of decimal places, which may be negative.
func (m *machine) round(v any, places int, away rounding) any {
	if places < -precision || places > precision {
		fail("cannot round to %d places; the limit is %d", places, precision)
	}
	if n, ok := whole(v); ok && places >= 0 {
		return n
	}
	var kept, fraction apd.Decimal
	shifted := m.decimal(v)
	shifted.Exponent += int32(places)
	shifted.Modf(&kept, &fraction)
	if away(&fraction) {
		kept.Coeff.Add(&kept.Coeff, apd.NewBigInt(1))
	}
	kept.Exponent -= int32(places)
	return m.fromDecimal(&kept, 0)
}
