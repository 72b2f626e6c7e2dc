package variables

import (
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

var calendarFunctions = map[string]function{
	"inZone":     {2, 2, inZone},
	"dateAdd":    {3, 3, dateAdd},
	"dateDiff":   {3, 3, dateDiff},
	"startOf":    {2, 2, func(m *machine, a []any) any { return checkedDate(m.unit(a[1]).start(m.date(a[0]))) }},
	"endOf":      {2, 2, endOf},
	"formatDate": {2, 3, formatDate},
	"parseDate":  {2, 3, parseDate},
	"toUnix":     {1, 1, toUnix},
	"fromUnix":   {1, 1, fromUnix},
}

// A unit of time is a number of months, a number of days or a fixed length.
// Months and days follow the calendar of the date's zone.
type unit struct {
	months, days int
	length       time.Duration
}

var units = map[string]unit{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
	"week": {days: 7}, "day": {days: 1},
	"hour": {length: time.Hour}, "minute": {length: time.Minute},
	"second": {length: time.Second}, "millisecond": {length: time.Millisecond},
}

// maxMillis is more than the span of all dates, and far from overflowing.
const maxMillis = 10_000 * 366 * 24 * 3600 * 1000

func (m *machine) unit(v any) unit {
	m.spend(2*dateSteps, 0)
	u, ok := units[strings.TrimSuffix(m.text(v), "s")]
	if !ok {
		fail("want year, quarter, month, week, day, hour, minute, second or millisecond, got %s", describe(v))
	}
	return u
}

// millis is the unit's usual length.
func (u unit) millis() int {
	const day, month = 86_400_000, 2_629_746_000
	return u.months*month + u.days*day + int(u.length.Milliseconds())
}

// add moves a date by count units. A day that the new month lacks becomes its last.
func (u unit) add(t time.Time, count int) time.Time {
	if u.length > 0 {
		millis := int64(count * u.millis())
		return time.Unix(t.Unix()+millis/1000, int64(t.Nanosecond())+millis%1000*1e6).In(t.Location())
	}
	if count == 0 {
		return t
	}
	year, month, day := t.Date()
	month += time.Month(count * u.months)
	day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	return onClock(time.Date(year, month, day+count*u.days, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC), t.Location())
}

// start gives the beginning of the unit that a date is in. Weeks begin on Monday.
func (u unit) start(t time.Time) time.Time {
	if u.length > 0 {
		_, offset := t.Zone()
		shift := time.Duration(offset) * time.Second
		return t.Add(shift).Truncate(u.length).Add(-shift)
	}
	year, month, day := t.Date()
	if u.months > 0 {
		month, day = month-(month-1)%time.Month(u.months), 1
	} else {
		day -= (int(t.Weekday()) + 6) % u.days
	}
	return onClock(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), t.Location())
}

// onClock finds when a zone's clocks show the reading that wall has in UTC. A
// reading that the clocks skip is moved forward, which time.Date does not promise.
func onClock(wall time.Time, zone *time.Location) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
	_, offset := t.Zone()
	return t.Add(max(0, wall.Sub(t)-time.Duration(offset)*time.Second))
}

func dateAdd(m *machine, args []any) any {
	t, count, u := m.date(args[0]), asInt(args[1]), m.unit(args[2])
	if limit := maxMillis / u.millis(); count < -limit || count > limit {
		failOn(errDateRange)
	}
	return checkedDate(u.add(t, count))
}

// dateDiff counts the whole units by which the first date is after the second.
func dateDiff(m *machine, args []any) any {
	later, earlier, u := m.date(args[0]), m.date(args[1]), m.unit(args[2])
	sign := 1
	if later.Before(earlier) {
		later, earlier, sign = earlier, later, -1
	}
	// Start just above an estimate, since days and months vary in length.
	count := int(later.UnixMilli()-earlier.UnixMilli())/u.millis() + 1
	for u.add(earlier, count).After(later) {
		count--
	}
	return sign * count
}

// endOf gives the last millisecond of the unit that a date is in.
func endOf(m *machine, args []any) any {
	u := m.unit(args[1])
	return checkedDate(u.start(u.add(u.start(m.date(args[0])), 1)).Add(-time.Millisecond))
}

// format gives an operand as a strftime format.
func (m *machine) format(v any) string {
	format := m.layout(v)
	if !strings.Contains(format, "%") {
		fail(`want a format such as "%%Y-%%m-%%d %%H:%%M", got %s`, describe(v))
	}
	return format
}

func formatDate(m *machine, args []any) any {
	date := args[0]
	if len(args) == 3 {
		date = inZone(m, []any{date, args[2]})
	}
	return strftime.Format(m.format(args[1]), m.date(date))
}

func parseDate(m *machine, args []any) any {
	return m.parseDate(args[0], must(strftime.Layout(m.format(args[1]))), optional(args, 2, "UTC"))
}

func toUnix(m *machine, args []any) any {
	return int(m.date(args[0]).Unix())
}

func fromUnix(m *machine, args []any) any {
	millis := m.round(m.multiply(asNumber(args[0]), 1000), 0, halfAwayFromZero)
	return checkedDate(time.UnixMilli(int64(asInt(millis))).UTC())
}
