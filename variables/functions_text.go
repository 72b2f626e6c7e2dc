package variables

import (
	"strings"
	"unicode/utf8"
)

var textFunctions = map[string]function{
	"string":      {1, 1, toText},
	"upper":       {1, 1, recase(strings.ToUpper)},
	"lower":       {1, 1, recase(strings.ToLower)},
	"trim":        {1, 2, trim},
	"trimPrefix":  {1, 2, trimEnd(strings.TrimPrefix)},
	"trimSuffix":  {1, 2, trimEnd(strings.TrimSuffix)},
	"hasPrefix":   {2, 2, textTest(strings.HasPrefix)},
	"hasSuffix":   {2, 2, textTest(strings.HasSuffix)},
	"indexOf":     {2, 2, search(strings.Index, utf8.RuneCountInString)},
	"lastIndexOf": {2, 2, search(strings.LastIndex, utf8.RuneCountInString)},
	"split":       {2, 3, splitBy(strings.SplitN)},
	"splitAfter":  {2, 3, splitBy(strings.SplitAfterN)},
	"replace":     {3, 4, replace},
	"repeat":      {2, 2, repeat},
	"join":        {1, 2, join},
	"padLeft":     {2, 3, func(m *machine, a []any) any { text, padding := pad(m, a); return padding + text }},
	"padRight":    {2, 3, func(m *machine, a []any) any { text, padding := pad(m, a); return text + padding }},
	"toJSON":      {1, 1, func(m *machine, a []any) any { return m.json(a[0]) }},
	"fromJSON":    {1, 1, fromJSON},
}

func toText(m *machine, args []any) any {
	switch args[0].(type) {
	case nil, []any, map[string]any:
		return m.json(args[0])
	}
	return m.key(args[0])
}

func (m *machine) json(v any) string {
	v, size, err := measure(v)
	failOn(err)
	m.spend(size/2, size)
	data := must(Encode(v))
	m.spendText(len(data))
	return string(data)
}

func fromJSON(m *machine, args []any) any {
	text := m.text(args[0])
	containers := strings.Count(text, "{") + strings.Count(text, "[")
	m.spend(len(text)/2, 2*len(text)+containers*objectBytes+strings.Count(text, ",")*itemBytes)
	return must(Decode([]byte(text)))
}

func recase(change func(string) string) operation {
	return func(m *machine, args []any) any {
		text := m.text(args[0])
		m.spend(len(text)/4, len(text))
		return change(text)
	}
}

func trim(m *machine, args []any) any {
	text := m.text(args[0])
	if len(args) == 1 {
		return strings.TrimSpace(text)
	}
	characters := m.text(args[1])
	m.spend(len(text)*len(characters)/bytesPerStep, 0)
	return strings.Trim(text, characters)
}

func trimEnd(cut func(text, end string) string) operation {
	return func(m *machine, a []any) any { return cut(m.text(a[0]), m.text(optional(a, 1, " "))) }
}

// search gives the length of the text before the part, or -1.
func search(index func(text, part string) int, length func(text string) int) operation {
	return func(m *machine, args []any) any {
		text := m.text(args[0])
		offset := index(text, m.text(args[1]))
		if offset < 0 {
			return -1
		}
		return length(text[:offset])
	}
}

// occurrences counts part in text, up to a limit unless that is negative.
func occurrences(text, part string, limit int) int {
	count := strings.Count(text, part)
	if limit >= 0 {
		return min(count, limit)
	}
	return count
}

func splitBy(split func(text, separator string, limit int) []string) operation {
	return func(m *machine, args []any) any {
		text, separator, limit := m.text(args[0]), m.text(args[1]), asInt(optional(args, 2, -1))
		count := occurrences(text, separator, limit) + 1
		m.spend(2*count, 3*count*itemBytes)
		if limit > count {
			limit = -1 // A limit is allocated in full.
		}
		return listOf(split(text, separator, limit))
	}
}

func replace(m *machine, args []any) any {
	text, old, replacement := m.text(args[0]), m.text(args[1]), m.text(args[2])
	count := occurrences(text, old, asInt(optional(args, 3, -1)))
	m.spend(count, 0)
	m.spendText(len(text) + count*(len(replacement)-len(old)))
	return strings.Replace(text, old, replacement, count)
}

func repeat(m *machine, args []any) any {
	text, count := m.text(args[0]), asInt(args[1])
	if count < 0 {
		fail("cannot repeat text a negative number of times")
	}
	m.spendText(len(text) * min(count, maxBytes+1))
	return strings.Repeat(text, count)
}

func join(m *machine, args []any) any {
	list, separator := asList(args[0]), m.text(optional(args, 1, ""))
	m.spend(len(list), len(list)*itemBytes)
	parts := make([]string, len(list))
	for i, item := range list {
		parts[i] = m.key(item)
		m.spendText(len(parts[i]) + len(separator))
	}
	return strings.Join(parts, separator)
}

// pad gives the text, and the padding that brings it to the wanted length.
func pad(m *machine, args []any) (text, padding string) {
	text, filler := m.key(args[0]), m.text(optional(args, 2, " "))
	if utf8.RuneCountInString(filler) != 1 {
		fail("want one character to pad with")
	}
	length := utf8.RuneCountInString(text)
	count := min(max(asInt(args[1]), length)-length, maxBytes+1)
	m.spendText(len(text) + 2*count*len(filler))
	return text, strings.Repeat(filler, count)
}
