package variables

import (
	"math"

	"github.com/cockroachdb/apd/v3"
)

var mathFunctions = map[string]function{
	"roundHalfUp": {1, 2, roundBy(halfUpward)},
	"mod":         {2, 2, byElement(modulo)},
	"sign":        {1, 1, byElement(func(m *machine, a []any) any { return m.compareNumbers(asNumber(a[0]), 0) })},
	"exp":         inFloats(math.Exp),
	"ln":          inFloats(math.Log),
	"log10":       inFloats(math.Log10),
	"sin":         inFloats(math.Sin),
	"cos":         inFloats(math.Cos),
	"tan":         inFloats(math.Tan),
}

func inFloats(op func(float64) float64) function {
	return function{1, 1, func(m *machine, a []any) any { return fromFloat(op(m.float(a[0]))) }}
}

func halfUpward(part *apd.Decimal) bool {
	return halfAwayFromZero(part) && part.Cmp(apd.New(-5, -1)) != 0
}

// modulo has the sign of the divisor.
func modulo(m *machine, args []any) any {
	divisor := asNumber(args[1])
	rest := m.remainder(asNumber(args[0]), divisor)
	if m.compareNumbers(rest, 0)*m.compareNumbers(divisor, 0) < 0 {
		return m.add(rest, divisor)
	}
	return rest
}
