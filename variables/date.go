package variables

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/nodes"
)

// Inside an expression a date is a time.Time and a duration a time.Duration. Both
// become text on the way out, and text is taken wherever a date is wanted.

// dateSteps is what it costs to read, write or shift a date.
const dateSteps = 8

var errDateRange = errors.New("the date is outside the years 0 to 9999")

// clock is where now() reads the time.
var clock = &rootPath{System, []step{{name: "now"}}}

var dateFunctions = map[string]function{
	"now":      {0, 0, func(m *machine, _ []any) any { return m.date(must(m.read(clock))) }},
	"date":     {1, 3, date},
	"duration": {1, 1, duration},
	"timezone": {1, 1, func(m *machine, a []any) any { m.zone(a[0]); return a[0] }},
}

// dateMethods are the methods that expr's dates and durations have. The receiver
// counts as the first argument.
var dateMethods = map[string]function{
	"Year":      datePart(time.Time.Year),
	"Month":     datePart(time.Time.Month),
	"Day":       datePart(time.Time.Day),
	"Hour":      datePart(time.Time.Hour),
	"Minute":    datePart(time.Time.Minute),
	"Second":    datePart(time.Time.Second),
	"Weekday":   datePart(time.Time.Weekday),
	"YearDay":   datePart(time.Time.YearDay),
	"Unix":      datePart(time.Time.Unix),
	"UnixMilli": datePart(time.Time.UnixMilli),
	"UTC":       {1, 1, func(m *machine, a []any) any { return m.date(a[0]).UTC() }},
	"In":        {2, 2, inZone},
	"Format":    {2, 2, func(m *machine, a []any) any { return m.date(a[0]).Format(m.layout(a[1])) }},
	"Add":       {2, 2, func(m *machine, a []any) any { return checkedDate(m.date(a[0]).Add(asDuration(a[1]))) }},
	"Sub":       {2, 2, func(m *machine, a []any) any { return between(m.date(a[1]), m.date(a[0])) }},
	"Before":    {2, 2, func(m *machine, a []any) any { return m.date(a[0]).Before(m.date(a[1])) }},
	"After":     {2, 2, func(m *machine, a []any) any { return m.date(a[0]).After(m.date(a[1])) }},
	"Hours":     durationIn(time.Hour),
	"Minutes":   durationIn(time.Minute),
	"Seconds":   durationIn(time.Second),
}

func datePart[T ~int | ~int64](part func(time.Time) T) function {
	return function{1, 1, func(m *machine, a []any) any { return int(part(m.date(a[0]))) }}
}

func durationIn(unit time.Duration) function {
	return function{1, 1, func(m *machine, a []any) any { return m.divide(int(asDuration(a[0])), int(unit)) }}
}

// dateLayouts leaves out zone abbreviations, which Go would quietly read as UTC.
var dateLayouts = []string{
	time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
	time.RFC1123Z,
}

// tryDate reads a date, taking text without an offset to be in zone.
func (m *machine) tryDate(v any, zone *time.Location) (time.Time, bool) {
	if !isText(v) {
		t, ok := v.(time.Time)
		return t, ok
	}
	text := strings.TrimSpace(m.text(v))
	if rest, ok := strings.CutSuffix(text, " GMT"); ok {
		text = rest + " +0000"
	}
	for _, layout := range dateLayouts {
		m.spend(dateSteps+len(text)/bytesPerStep, 0)
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			if !strings.Contains(layout, "07") {
				t = onClock(t, zone)
			}
			return t, true
		}
	}
	return time.Time{}, false
}

func (m *machine) date(v any) time.Time { return m.dateIn(v, time.UTC) }

func (m *machine) dateIn(v any, zone *time.Location) time.Time {
	t, ok := m.tryDate(v, zone)
	if !ok {
		failKind("want a date such as 2025-01-31 or 2025-01-31T09:30:00Z, got %s", describe(v))
	}
	return t
}

// inZone gives the same instant on a zone's clock.
func inZone(m *machine, args []any) any {
	zone := m.zone(args[1])
	return checkedDate(m.dateIn(args[0], zone).In(zone))
}

func date(m *machine, args []any) any {
	if len(args) == 1 {
		return m.date(args[0])
	}
	return m.parseDate(args[0], m.layout(args[1]), optional(args, 2, "UTC"))
}

func (m *machine) parseDate(text any, layout string, zone any) time.Time {
	t, err := time.ParseInLocation(layout, m.text(text), m.zone(zone))
	if err != nil {
		fail("%s is not a date in that format", describe(text))
	}
	if name, offset := t.Zone(); offset == 0 && name != "" && name != "UTC" && name != "GMT" && t.Location() != m.zone(zone) {
		fail("the zone abbreviation %s is ambiguous; name its time zone as the third argument", name)
	}
	return t
}

// layout gives an operand as a date format, and pays for using it.
func (m *machine) layout(v any) string {
	layout := m.text(v)
	m.spend(dateSteps+len(layout), 16*len(layout))
	return layout
}

func duration(m *machine, args []any) any {
	if _, ok := args[0].(time.Duration); ok {
		return args[0]
	}
	text, negative := strings.CutPrefix(m.text(args[0]), "-")
	m.spend(dateSteps*(1+len(text)), 0)
	length := must(nodes.ParseDuration(text))
	if negative {
		return -length
	}
	return length
}

func (m *machine) nanoseconds(number any) time.Duration {
	n, ok := whole(m.round(number, 0, halfAwayFromZero))
	if !ok || n == math.MinInt {
		fail("the duration is longer than 292 years")
	}
	return time.Duration(n)
}

func between(from, to time.Time) time.Duration {
	length := to.Sub(from)
	if length == math.MinInt64 || !from.Add(length).Equal(to) {
		fail("the dates are more than 292 years apart; use dateDiff")
	}
	return length
}

func checkedDate(t time.Time) time.Time {
	if year := t.Year(); year < 0 || year > 9999 {
		failOn(errDateRange)
	}
	return t
}

var (
	// zones caches time zones by name, since each load reads the zone database.
	zones    sync.Map
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+){0,2}$`)
)

// zone finds a time zone by its IANA name or its offset. The server's own zone is
// not offered, so that every server computes the same.
func (m *machine) zone(v any) *time.Location {
	name := m.text(v)
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	var zone *time.Location
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		zone = time.FixedZone(name, offset)
	} else if name != "Local" && zoneName.MatchString(name) {
		zone, _ = time.LoadLocation(name) // reported below
	}
	if zone == nil {
		fail("want a time zone such as Europe/Paris, UTC or +02:00, got %s", describe(v))
	}
	shared, _ := zones.LoadOrStore(name, zone)
	return shared.(*time.Location)
}
