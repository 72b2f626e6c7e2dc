package variables

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Number is the text of a JSON number that neither an int nor a float64 holds
// exactly. A float64 holds a number when its shortest form is the same decimal.
type Number string

const (
	// intDigits is the most digits that an int has.
	intDigits = 19
	// floatDigits is how many significant digits always survive in a float64. Two
	// more sometimes do.
	floatDigits = 15
	// Beyond these powers of ten, at the very ends of float64's range, strconv is
	// a hundred times slower, so a number stays a Number.
	minFloatPoint, maxFloatPoint = -306, 308
)

var errNotNumber = errors.New("must be a number")

// MarshalJSON writes n as a bare number.
func (n Number) MarshalJSON() ([]byte, error) {
	if !isJSONNumber(string(n)) {
		return nil, errNotNumber
	}
	return []byte(n), nil
}

// UnmarshalJSON reads any JSON number, keeping its digits.
func (n *Number) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case isJSONNumber(text):
		*n = Number(text)
	case text != "null":
		return errNotNumber
	}
	return nil
}

func isJSONNumber(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '0' && value.IsValid() && strings.TrimSpace(text) == text
}

// parseNumber gives a valid JSON number as the first of int, float64 and Number
// that holds it exactly.
func parseNumber(text []byte) any {
	if n, ok := parseShortInt(text); ok {
		return n
	}
	var ours, theirs, shortest [32]byte
	digits, point := significantDigits(ours[:0], text)
	if len(digits) == 0 {
		return 0
	}
	if len(digits) <= point && point <= intDigits {
		if n, ok := wholeFromDigits(text[0] == '-', digits, point); ok {
			return n
		}
	}
	if len(digits) > floatDigits+2 || point < minFloatPoint || point > maxFloatPoint {
		return Number(text)
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err == nil && len(digits) <= floatDigits {
		return f
	}
	if held, _ := significantDigits(theirs[:0], strconv.AppendFloat(shortest[:0], f, 'e', -1, 64)); bytes.Equal(digits, held) {
		return f
	}
	return Number(text)
}

// parseShortInt reads an integer that is too short to overflow.
func parseShortInt(text []byte) (int, bool) {
	sign := 1
	if text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) >= intDigits {
		return 0, false
	}
	n := 0
	for _, c := range text {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return sign * n, true
}

// significantDigits appends a number's digits without their outer zeros. The
// number's size is 0.digits times ten to the power of point.
func significantDigits(dst, text []byte) (digits []byte, point int) {
	inFraction := false
	for i, c := range text {
		if c == 'e' || c == 'E' {
			exponent, _ := strconv.ParseInt(string(text[i+1:]), 10, 32) // Out of range, it is the nearest limit.
			point += int(exponent)
			break
		}
		switch {
		case c == '.':
			inFraction = true
		case c == '0' && len(dst) == 0:
			if inFraction {
				point--
			}
		case isDigit(c):
			if dst = append(dst, c); !inFraction {
				point++
			}
		}
	}
	return bytes.TrimRight(dst, "0"), point
}

// wholeFromDigits pads digits with zeros to the given length, if an int holds that.
func wholeFromDigits(negative bool, digits []byte, length int) (int, bool) {
	text := string(digits) + strings.Repeat("0", length-len(digits))
	if negative {
		text = "-" + text
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// multiplyInts gives a*b, and whether it fits.
func multiplyInts(a, b int) (int, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt)
}

func isDigit[T byte | rune](c T) bool { return '0' <= c && c <= '9' }
