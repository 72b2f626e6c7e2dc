package variables

import (
	"strings"
	"unicode/utf16"
)

// unitFunctions count text in UTF-16 units as JavaScript does, where an emoji is two.
var unitFunctions = map[string]function{
	"lengthOf":       {1, 1, lengthOf},
	"sliceOf":        {2, 3, sliceOf},
	"positionOf":     {2, 2, search(strings.Index, countUnits)},
	"lastPositionOf": {2, 2, search(strings.LastIndex, countUnits)},
}

func countUnits(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

func lengthOf(m *machine, args []any) any {
	switch v := args[0].(type) {
	case string:
		return countUnits(m.text(v))
	case []any:
		return len(v)
	case map[string]any:
		return v["length"]
	}
	return nil
}

// sliceOf leaves U+FFFD where it cuts a character in half.
func sliceOf(m *machine, args []any) any {
	start, end := args[1], optional(args, 2, nil)
	text, ok := args[0].(string)
	if !ok || countUnits(text) == m.characters(text) {
		return slice(m, []any{args[0], start, end})
	}
	m.spend(len(text)/4, 8*len(text))
	units := utf16.Encode([]rune(text))
	from, to := sliceBounds(start, end, len(units))
	return string(utf16.Decode(units[from:to]))
}
