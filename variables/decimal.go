package variables

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

const (
	// precision is how many significant digits an exact result may have. A result
	// that needs more is given as the nearest float64.
	precision = 100
	// maxDigits bounds the digits and the exponent of a number that is calculated with.
	maxDigits = 1000
	// maxExactInt is where a float64 stops holding every integer.
	maxExactInt = 1 << 53
	// decimalSteps is the least that it costs to read or write a long decimal.
	decimalSteps = 12
)

var (
	decimals = apd.BaseContext.WithPrecision(precision)

	errOutOfRange = fmt.Errorf("the number is out of range: calculations take up to %d digits and exponents up to %[1]d", maxDigits)
)

// canonical gives a number as the first of int, float64 and Number that holds it.
func canonical(v any) any {
	switch n := v.(type) {
	case float64:
		if n != math.Trunc(n) || math.Abs(n) > 1<<63 {
			return v
		}
		if math.Abs(n) < maxExactInt {
			return int(n)
		}
		return parseNumber(strconv.AppendFloat(nil, n, 'e', -1, 64))
	case Number:
		if n != "" && len(n) <= 2*intDigits {
			return parseNumber([]byte(n))
		}
	}
	return v
}

// whole gives a number as an int, whichever type carries it.
func whole(v any) (int, bool) {
	if n, ok := v.(int); ok {
		return n, true
	}
	n, ok := canonical(v).(int)
	return n, ok
}

func fromFloat(f float64) any {
	switch {
	case math.IsNaN(f):
		fail("the result is not a real number")
	case math.IsInf(f, 0):
		fail("overflow: the result is too large")
	}
	return canonical(f)
}

func (m *machine) float(v any) float64 {
	if f, ok := exactFloat(v); ok {
		return f
	}
	f, err := m.decimal(asNumber(v)).Float64()
	if err != nil {
		failOn(errOutOfRange)
	}
	return f
}

// parseDecimal reads a number that is within the range of calculations.
func parseDecimal(text string) (*apd.Decimal, error) {
	if len(text) > 2*maxDigits {
		return nil, errOutOfRange
	}
	var d apd.Decimal
	if _, exponent, ok := strings.Cut(strings.ToLower(text), "e"); ok && len(strings.TrimLeft(exponent, "+-0")) > 4 {
		return nil, errOutOfRange
	}
	if _, _, err := d.SetString(text); err != nil || !inRange(&d) {
		return nil, errOutOfRange
	}
	return &d, nil
}

func inRange(d *apd.Decimal) bool {
	return d.NumDigits() <= maxDigits && -maxDigits <= d.Exponent && d.Exponent <= maxDigits
}

// decimal gives a number as a new decimal, and pays for calculating with it.
func (m *machine) decimal(v any) *apd.Decimal {
	var d *apd.Decimal
	if s, ok := shortOf(v); ok {
		d = apd.New(int64(s.units), -int32(s.places))
	} else {
		d = must(parseDecimal(Text(v)))
	}
	m.spend(decimalSteps+int(d.NumDigits())+int(max(d.Exponent, -d.Exponent)), 0)
	return d
}

func (m *machine) calculate(op func(c *apd.Context, result, a, b *apd.Decimal) (apd.Condition, error), a, b any) any {
	var result apd.Decimal
	return m.fromDecimal(&result, checkCondition(op(decimals, &result, m.decimal(a), m.decimal(b))))
}

func checkCondition(condition apd.Condition, err error) apd.Condition {
	if err != nil {
		failOn(errOutOfRange)
	}
	return condition
}

func (m *machine) fromDecimal(d *apd.Decimal, condition apd.Condition) any {
	m.spend(decimalSteps+int(d.NumDigits()), 0)
	if condition.Inexact() {
		f, _ := d.Float64() // Out of range, it is infinite.
		return fromFloat(f)
	}
	if d.Reduce(d); !inRange(d) {
		failOn(errOutOfRange)
	}
	v := decimalValue(d)
	if text, ok := v.(Number); ok {
		m.spendText(len(text))
	}
	return v
}

func decimalValue(d *apd.Decimal) any {
	format := byte('f')
	if d.Exponent > precision || int(d.Exponent)+int(d.NumDigits()) < -precision {
		format = 'e'
	}
	return parseNumber(d.Append(nil, format))
}

var numberText = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// numberFromText reads a number as people write one, such as +1, 007 or .5.
func numberFromText(text string) (any, error) {
	if text = strings.TrimSpace(text); len(text) <= 2*maxDigits && !numberText.MatchString(text) {
		return nil, errors.New(describe(text) + " is not a number")
	}
	d, err := parseDecimal(text)
	if err != nil {
		return nil, err
	}
	return decimalValue(d), nil
}
