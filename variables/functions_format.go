package variables

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var formatFunctions = map[string]function{
	"formatNumber":  {2, 2, formatNumber},
	"toFixed":       {2, 2, toFixed},
	"toExponential": {1, 1, toExponential},
	"words":         {1, 1, words},
}

// numberFormat is a spreadsheet's format: text, whole digits, the decimals that
// are always written, those that may be left out, and text.
var numberFormat = regexp.MustCompile(`^([^#0.,]*)([#0,]*[#0])(?:\.(0*)(#*))?([^#0]*)$`)

func formatNumber(m *machine, args []any) any {
	format := numberFormat.FindStringSubmatch(m.layout(args[1]))
	if format == nil {
		fail(`want a format such as "#,##0.00" or "0%%", got %s`, describe(args[1]))
	}
	prefix, digits, decimals, optional, suffix := format[1], format[2], format[3], format[4], format[5]
	number := asNumber(args[0])
	if strings.Contains(prefix+suffix, "%") {
		number = m.multiply(number, 100)
	}
	text := m.decimal(m.round(number, len(decimals)+len(optional), halfAwayFromZero)).Text('f')
	m.spendText(3 * len(text))
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		text, prefix = rest, "-"+prefix
	}

	whole, fraction, _ := strings.Cut(text, ".")
	whole = strings.Repeat("0", max(0, strings.Count(digits, "0")-len(whole))) + whole
	if fraction += strings.Repeat("0", max(0, len(decimals)-len(fraction))); fraction != "" {
		fraction = "." + fraction
	}
	if strings.Contains(digits, ",") {
		whole = groupThousands(whole)
	}
	return prefix + whole + fraction + suffix
}

func groupThousands(digits string) string {
	var grouped strings.Builder
	for i, digit := range []byte(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 {
			grouped.WriteByte(',')
		}
		grouped.WriteByte(digit)
	}
	return grouped.String()
}

// toFixed rounds the nearest 64-bit float, so that it agrees with a script node.
func toFixed(m *machine, args []any) any {
	number, places := m.float(args[0]), asInt(args[1])
	if places < 0 || places > precision {
		fail("cannot write %d places; the limit is %d", places, precision)
	}
	exact := new(big.Rat).SetFloat64(number)
	if exact == nil {
		failOn(errNotFinite)
	}
	text := exact.FloatString(places)
	m.spend(4*decimalSteps+len(text), len(text))
	return text
}

func toExponential(m *machine, args []any) any {
	m.spend(decimalSteps, 0)
	// strconv writes at least two digits in the exponent.
	return strings.NewReplacer("e+0", "e+", "e-0", "e-").Replace(strconv.FormatFloat(m.float(args[0]), 'e', -1, 64))
}

func words(m *machine, args []any) any {
	text := m.text(args[0])
	m.spend(len(text)/2, len(text)*itemBytes)
	return listOf(strings.Fields(text))
}
