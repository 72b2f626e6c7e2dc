package variables

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// convertFunctions are for data whose kinds cannot be relied on, such as a form's
// fields. They convert as JavaScript does, so that they agree with a script node.
var convertFunctions = map[string]function{
	"truthy":        {1, 1, truthy},
	"toNumber":      {1, 2, toNumberOr},
	"numeric":       {1, 1, numeric},
	"leadingNumber": {1, 1, leadingNumber},
	"toText":        {1, 1, func(m *machine, a []any) any { return m.looseText(a[0], MaxDepth) }},
	"toList":        {1, 1, toList},
	"toDate":        {1, 2, toDate},
	"isNumber":      {1, 1, func(_ *machine, a []any) any { return isNumber(a[0]) }},
	"roundIfNumber": {2, 2, roundIfNumber},
	"plus":          {2, 2, loosePlus},
	"compare":       {2, 2, func(m *machine, a []any) any { return m.looseCompare(a[0], a[1]) }},
	"looseEqual":    {2, 2, looseEqual},
}

var (
	decimalStart = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	radixInteger = regexp.MustCompile(`^0[xXoObB][[:xdigit:]]+$`)
)

func truthy(m *machine, args []any) any {
	switch v := args[0].(type) {
	case nil:
		return false
	case bool:
		return v
	case string:
		return v != ""
	}
	return !isNumber(args[0]) || m.compareNumbers(args[0], 0) != 0
}

func toNumberOr(m *machine, args []any) any {
	if number := m.looseNumber(args[0]); number != nil {
		return number
	}
	if len(args) == 1 {
		failKind("want a number, got %s", describe(args[0]))
	}
	return args[1]
}

// looseNumber reads v as a number, or gives nil.
func (m *machine) looseNumber(v any) any {
	switch x := v.(type) {
	case nil, int, float64, Number:
		return v
	case bool:
		if x {
			return 1
		}
		return 0
	}
	text := strings.TrimSpace(m.looseText(v, MaxDepth))
	if text == "" {
		return 0
	}
	number, length := m.numberAtStart(text)
	if length == len(text) {
		return number
	}
	if n, err := strconv.ParseInt(text, 0, 0); err == nil && radixInteger.MatchString(text) {
		return int(n)
	}
	return nil
}

func leadingNumber(m *machine, args []any) any {
	if isNumber(args[0]) {
		return args[0]
	}
	number, _ := m.numberAtStart(strings.TrimSpace(m.looseText(args[0], MaxDepth)))
	return number
}

// numberAtStart gives the decimal that text starts with and its length, or nil.
func (m *machine) numberAtStart(text string) (number any, length int) {
	digits := decimalStart.FindString(text)
	m.spend(decimalSteps+4*len(digits), len(digits))
	if number, err := numberFromText(digits); err == nil {
		return number, len(digits)
	}
	return nil, 0
}

func (m *machine) looseText(v any, depth int) string {
	switch v := v.(type) {
	case nil:
		return ""
	case map[string]any:
		return "[object Object]"
	case []any:
		if depth < 0 {
			failOn(errTooDeep)
		}
		m.spend(len(v), len(v)*itemBytes)
		parts := make([]string, len(v))
		for i, item := range v {
			parts[i] = m.looseText(item, depth-1)
			m.spendText(len(parts[i]) + 1)
		}
		return strings.Join(parts, ",")
	}
	return m.key(v)
}

func toList(m *machine, args []any) any {
	switch v := args[0].(type) {
	case vector:
		list, size, err := measure(v)
		failOn(err)
		m.spendText(size)
		return list
	case nil:
		return []any{}
	case []any:
		return v
	}
	return []any{args[0]}
}

// writtenDateLayouts are read by toDate after the standard ones. None can be
// taken for another with the day and month swapped.
var writtenDateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05", "2006-01",
	"Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006",
}

// orderedDateLayouts are read only when the call names their order.
var orderedDateLayouts = map[string][]string{
	"mdy": withTimes("1/2/2006", "1/2/06", "1-2-2006", "1.2.2006"),
	"dmy": withTimes("2/1/2006", "2/1/06", "2-1-2006", "2.1.2006"),
}

func withTimes(dates ...string) (layouts []string) {
	for _, date := range dates {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM", ", 3:04:05 PM"} {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

func toDate(m *machine, args []any) any {
	var ordered []string
	if len(args) == 2 {
		if ordered = orderedDateLayouts[m.text(args[1])]; ordered == nil {
			fail(`want the order "mdy" or "dmy"`)
		}
	}
	if t, ok := m.tryDate(args[0], time.UTC); ok {
		return t
	}
	text, _ := args[0].(string)
	for _, layout := range slices.Concat(writtenDateLayouts, ordered) {
		m.spend(dateSteps+len(text)/bytesPerStep, 0)
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return t
		}
	}
	return nil
}

func roundIfNumber(m *machine, args []any) any {
	if !isNumber(args[0]) {
		return args[0]
	}
	return m.round(args[0], asInt(args[1]), halfAwayFromZero)
}

func isContainer(v any) bool {
	switch v.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

// isTextual reports whether v is text, or is taken as text where kinds are mixed.
func isTextual(v any) bool { return isText(v) || isContainer(v) || isDate(v) }

// orZero reads null as 0.
func orZero(v any) any {
	if v == nil {
		return 0
	}
	return v
}

func loosePlus(m *machine, args []any) any {
	if !isTextual(args[0]) && !isTextual(args[1]) {
		return m.add(asNumber(m.looseNumber(orZero(args[0]))), asNumber(m.looseNumber(orZero(args[1]))))
	}
	text := func(v any) string {
		if v == nil {
			return "null"
		}
		return m.looseText(v, MaxDepth)
	}
	joined := text(args[0]) + text(args[1])
	m.spendText(len(joined))
	return joined
}

// looseCompare gives -1, 0 or 1, or nil if the two have no order.
func (m *machine) looseCompare(a, b any) any {
	if isTextual(a) && isTextual(b) {
		return strings.Compare(m.looseText(a, MaxDepth), m.looseText(b, MaxDepth))
	}
	x, y := m.looseNumber(orZero(a)), m.looseNumber(orZero(b))
	if x == nil || y == nil {
		return nil
	}
	return cmp.Compare(m.compareNumbers(x, y), 0)
}

func looseEqual(m *machine, args []any) any {
	a, b := args[0], args[1]
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return (!isContainer(a) || !isContainer(b)) && m.looseCompare(a, b) == 0
}
