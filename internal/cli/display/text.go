// Package display writes tables, JSON and a progress line. Whatever it is given,
// no control character reaches the terminal.
package display

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Text makes text fit to print on one line, with controls written as JSON escapes.
func Text(text string) string { return escape(strings.ToValidUTF8(text, "\uFFFD"), isControl) }

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(text string, escaped func(rune) bool) string {
	if !strings.ContainsFunc(text, escaped) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch {
		case !escaped(r):
			safe.WriteRune(r)
		case r == '\n':
			safe.WriteString(`\n`)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

// Line writes one line of text.
func Line(w io.Writer, format string, args ...any) error {
	_, err := fmt.Fprintln(w, Text(fmt.Sprintf(format, args...)))
	return err
}

// JSON writes a value, indented, with its members in a stable order.
func JSON(w io.Writer, value any) error {
	encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	// JSON lets the controls above the space stand in a string. Escaped, they mean the same.
	_, err = fmt.Fprintln(w, escape(string(encoded), func(r rune) bool { return r > ' ' && isControl(r) }))
	return err
}

// compact gives a value as JSON on one line, and null as nothing.
func compact(value any) string {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err.Error()
	}
	if string(encoded) == "null" {
		return ""
	}
	return string(encoded)
}

// shorten cuts text to at most limit characters.
func shorten(text string, limit int) string {
	if cut := fmt.Sprintf("%.*s", limit, text); len(cut) < len(text) {
		return fmt.Sprintf("%.*s…", limit-1, cut)
	}
	return text
}

func moment(t time.Time) string { return t.Local().Format(time.DateTime) }

// took gives the time from start to end, or nothing while there is no end.
func took(start time.Time, end *time.Time) string {
	if end == nil {
		return ""
	}
	length := end.Sub(start)
	if length >= time.Minute {
		return length.Round(time.Second).String()
	}
	return length.Round(time.Millisecond).String()
}
