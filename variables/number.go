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

// floatDigits is how many significant digits always survive in a float64.
const floatDigits = 15

var errNotNumber = errors.New("want a number")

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
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return Number(text)
	}
	if len(text) <= floatDigits && f != math.Trunc(f) && math.Abs(f) > 1e-300 {
		return f
	}

	var ours, theirs, shortest [32]byte
	digits := significantDigits(ours[:0], text)
	if len(digits) == 0 {
		return 0
	}
	if f == math.Trunc(f) && math.Abs(f) >= 1 && math.Abs(f) <= 1<<63 {
		if n, ok := wholeFromDigits(digits, f); ok {
			return n
		}
	}
	// Two decimals that round to one float64 and have the same digits are equal.
	if bytes.Equal(digits, significantDigits(theirs[:0], strconv.AppendFloat(shortest[:0], f, 'e', -1, 64))) {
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
	if len(text) > 18 {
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

// significantDigits appends a number's digits without its sign, point, exponent
// and outer zeros.
func significantDigits(dst, text []byte) []byte {
	for _, c := range text {
		if c == 'e' || c == 'E' {
			break
		}
		if isDigit(c) && (c != '0' || len(dst) > 0) {
			dst = append(dst, c)
		}
	}
	return bytes.TrimRight(dst, "0")
}

// wholeFromDigits finds the int, if there is one, that has the given significant
// digits and rounds to near.
func wholeFromDigits(digits []byte, near float64) (int, bool) {
	text := string(digits)
	if near < 0 {
		text = "-" + text
	}
	n, err := strconv.Atoi(text)
	for ok := err == nil; ok; n, ok = multiplyInts(n, 10) {
		if float64(n) == near {
			return n, true
		}
	}
	return 0, false
}

// multiplyInts gives a*b, and whether it fits.
func multiplyInts(a, b int) (int, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt)
}

func isDigit[T byte | rune](c T) bool { return '0' <= c && c <= '9' }
