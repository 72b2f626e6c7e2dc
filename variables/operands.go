package variables

import "time"

func isNumber(v any) bool {
	switch v.(type) {
	case int, float64, Number:
		return true
	}
	return false
}

func isText(v any) bool {
	_, ok := v.(string)
	return ok
}

func isDate(v any) bool {
	_, ok := v.(time.Time)
	return ok
}

func both[T any](a, b any) (x, y T, ok bool) {
	if x, ok = a.(T); ok {
		y, ok = b.(T)
	}
	return x, y, ok
}

// as gives an operand as a T, or fails saying what was wanted.
func as[T any](v any, want string) T {
	typed, ok := v.(T)
	if !ok {
		failKind("want %s, got %s", want, Kind(v))
	}
	return typed
}

func asBool(v any) bool              { return as[bool](v, "true or false") }
func asList(v any) []any             { return as[[]any](v, "a list") }
func asObject(v any) map[string]any  { return as[map[string]any](v, "an object") }
func asDuration(v any) time.Duration { return as[time.Duration](v, "a duration") }

func asNumber(v any) any {
	if !isNumber(v) {
		failKind("want a number, got %s", Kind(v))
	}
	return v
}

func asInt(v any) int {
	n, ok := whole(v)
	if !ok {
		failKind("want a whole number, got %s", describe(v))
	}
	return n
}

// text gives an operand as text, and pays for reading it once.
func (m *machine) text(v any) string {
	text := as[string](v, "text")
	m.spend(len(text)/bytesPerStep, 0)
	return text
}

// key gives a scalar operand as text, such as the name of a member.
func (m *machine) key(v any) string {
	switch v.(type) {
	case string:
		return m.text(v)
	case nil, []any, map[string]any:
		failKind("want text or a number, got %s", Kind(v))
	}
	text := Text(v)
	m.spend(functionSteps, 0)
	m.spendText(len(text))
	return text
}

// optional gives args[i], or a default if the call stops short of it.
func optional(args []any, i int, otherwise any) any {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}
