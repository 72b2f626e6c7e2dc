package variables

import (
	"math"
	"slices"
)

var numberFunctions = map[string]function{
	"number": {1, 1, toNumber},
	"float":  {1, 1, toNumber},
	"int":    {1, 1, func(m *machine, a []any) any { return m.round(toNumber(m, a), 0, towardZero) }},
	"abs":    {1, 1, byElement(abs)},
	"round":  {1, 2, roundBy(halfAwayFromZero)},
	"floor":  {1, 2, roundBy(downward)},
	"ceil":   {1, 2, roundBy(upward)},
	"trunc":  {1, 2, roundBy(towardZero)},
	"sqrt":   {1, 1, func(m *machine, a []any) any { return fromFloat(math.Sqrt(m.float(a[0]))) }},
	"log2":   {1, 1, log2},
	"min":    {1, many, extreme(-1)},
	"max":    {1, many, extreme(+1)},
	"mean":   {1, many, func(m *machine, a []any) any { return m.mean(m.flatten(nil, a, MaxDepth)) }},
	"median": {1, many, median},

	"bitand":  bitwise(func(x, y int) int { return x & y }),
	"bitor":   bitwise(func(x, y int) int { return x | y }),
	"bitxor":  bitwise(func(x, y int) int { return x ^ y }),
	"bitnand": bitwise(func(x, y int) int { return x &^ y }),
	"bitshl":  bitwise(func(x, y int) int { return fitting(x<<shift(y), x<<y>>y == x) }),
	"bitshr":  bitwise(func(x, y int) int { return x >> shift(y) }),
	"bitushr": bitwise(func(x, y int) int { return int(uint(x) >> shift(y)) }),
	"bitnot":  {1, 1, func(_ *machine, a []any) any { return ^asInt(a[0]) }},
}

func toNumber(m *machine, args []any) any {
	if text, ok := args[0].(string); ok {
		m.spend(2*decimalSteps+2*len(text), len(text)+precision)
		return must(numberFromText(text))
	}
	return asNumber(args[0])
}

func abs(m *machine, args []any) any {
	if m.compareNumbers(asNumber(args[0]), 0) < 0 {
		return m.negate(args[0])
	}
	return args[0]
}

func roundBy(away rounding) operation {
	return byElement(func(m *machine, a []any) any { return m.round(asNumber(a[0]), asInt(optional(a, 1, 0)), away) })
}

func log2(m *machine, args []any) any {
	x := m.float(args[0])
	if x <= 0 {
		fail("want a number above zero")
	}
	return fromFloat(math.Log2(x))
}

func sum(m *machine, args []any) any { return m.sum(asList(args[0])) }

func (m *machine) sum(numbers []any) any {
	m.spend(2*len(numbers), 0)
	var total any = 0
	for _, n := range numbers {
		total = m.add(total, asNumber(n))
	}
	return total
}

func (m *machine) mean(numbers []any) any {
	if len(numbers) == 0 {
		return nil
	}
	return m.divide(m.sum(numbers), len(numbers))
}

func median(m *machine, args []any) any {
	numbers := m.flatten(nil, args, MaxDepth)
	if len(numbers) == 0 {
		return nil
	}
	slices.SortFunc(numbers, func(a, b any) int {
		m.spend(1, 0)
		return m.compareNumbers(asNumber(a), asNumber(b))
	})
	return m.mean(numbers[(len(numbers)-1)/2 : len(numbers)/2+1])
}

// extreme makes min or max, by the sign of the comparison that wins.
func extreme(sign int) operation {
	return func(m *machine, args []any) any {
		var best any
		for i, v := range m.flatten(nil, args, MaxDepth) {
			if i == 0 || m.compare(v, best)*sign > 0 {
				best = v
			}
		}
		return best
	}
}

func bitwise(op func(x, y int) int) function {
	return function{2, 2, func(_ *machine, a []any) any { return op(asInt(a[0]), asInt(a[1])) }}
}

func shift(count int) int {
	if count < 0 {
		fail("cannot shift by a negative count")
	}
	return count
}
