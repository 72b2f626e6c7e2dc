package dates

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const longestToken = len("YYYY")

// tokens write the parts of a date, under the names that Day.js has for them.
var tokens = map[string]func(time.Time) string{
	"YYYY": layout("2006"), "YY": layout("06"), "Q": part("quarter", 1),
	"MMMM": layout("January"), "MMM": layout("Jan"), "MM": layout("01"), "M": layout("1"),
	"DD": layout("02"), "D": layout("2"), "Do": func(t time.Time) string { return humanize.Ordinal(t.Day()) },
	"dddd": layout("Monday"), "ddd": layout("Mon"), "d": part("weekday", 1),
	"dd": func(t time.Time) string { return t.Weekday().String()[:2] },
	"WW": part("week", 2), "W": part("week", 1), "GGGG": weekYear,
	"ww": part("week", 2), "w": part("week", 1), "gggg": weekYear,
	"HH": layout("15"), "H": part("hour", 1), "hh": layout("03"), "h": layout("3"), "A": layout("PM"), "a": layout("pm"),
	"kk": hourFromOne(2), "k": hourFromOne(1),
	"mm": layout("04"), "m": layout("4"), "ss": layout("05"), "s": layout("5"), "SSS": part("millisecond", 3),
	"ZZ": layout("-0700"), "Z": layout("-07:00"),
	"X": func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) },
	"x": func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) },
}

// Format writes a clock's reading by a pattern of tokens such as YYYY and MM.
// Text in square brackets, and whatever is not a token, stays as it is.
func Format(clock time.Time, pattern string) string {
	var out strings.Builder
	for pattern != "" {
		text, length := formatFirst(clock, pattern)
		out.WriteString(text)
		pattern = pattern[length:]
	}
	return out.String()
}

// formatFirst writes what the pattern starts with, and gives that part's length.
func formatFirst(clock time.Time, pattern string) (text string, length int) {
	if pattern[0] == '[' {
		if end := strings.IndexByte(pattern, ']'); end > 1 {
			return pattern[1:end], end + 1
		}
	}
	for length = min(longestToken, len(pattern)); length > 0; length-- {
		if token, ok := tokens[pattern[:length]]; ok {
			return token(clock), length
		}
	}
	return pattern[:1], 1
}

func layout(layout string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(layout) }
}

func part(unit Unit, digits int) func(time.Time) string {
	return func(t time.Time) string { return fmt.Sprintf("%0*d", digits, Part(t, unit)) }
}

func hourFromOne(digits int) func(time.Time) string {
	return func(t time.Time) string { return fmt.Sprintf("%0*d", digits, (t.Hour()+23)%24+1) }
}

func weekYear(t time.Time) string {
	year, _ := t.ISOWeek()
	return strconv.Itoa(year)
}
