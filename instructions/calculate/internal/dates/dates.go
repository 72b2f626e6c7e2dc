// Package dates is the calendar arithmetic of the date-calculation node. Reading
// dates and zones, and moving on a calendar, are left to the expression functions.
package dates

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/variables"
)

var (
	findZone = formula.Must(`timezone(input)`)
	instant  = formula.Must(`inZone(input[0], input[1]).UTC()`)
	reading  = formula.Must(`inZone(input[0], input[1])`)
	add      = formula.Must(`dateAdd(inZone(input[0], input[1]), input[2], input[3]).UTC()`)
	startOf  = formula.Must(`startOf(inZone(input[0], input[1]), input[2]).UTC()`)
	endOf    = formula.Must(`endOf(inZone(input[0], input[1]), input[2]).UTC()`)
)

var errRange = errors.New("the date is outside the years 0 to 9999")

// Unit is a unit of time, in the singular.
type Unit string

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// lengths holds each unit's length as a duration, for which a year has 365 days.
var lengths = map[Unit]time.Duration{
	"year": year, "quarter": year / 4, "month": year / 12, "week": 7 * day, "day": day,
	"hour": time.Hour, "minute": time.Minute, "second": time.Second, "millisecond": time.Millisecond,
}

// Millis gives the unit's length in milliseconds.
func (u Unit) Millis() float64 { return float64(lengths[u].Milliseconds()) }

// months gives the number of months in the unit, or 0 if it is shorter than one.
func (u Unit) months() float64 { return float64(lengths[u] / lengths["month"]) }

// Zone is the name of a time zone that exists.
type Zone string

// ParseZone reads an IANA name or an offset.
func ParseZone(value any) (Zone, error) {
	if _, err := findZone.Of(value); err != nil {
		return "", fmt.Errorf("want a time zone such as Europe/Paris, UTC or +02:00, got %s", mention(value))
	}
	return Zone(variables.Text(value)), nil
}

// Date is an instant, to the millisecond, and the zone whose calendar it follows.
type Date struct {
	At   time.Time
	Zone Zone
}

// Parse reads a date, taking text without an offset to be in the zone.
func Parse(value any, zone Zone) (Date, error) {
	at, err := timeOf(instant, value, string(zone))
	if err != nil {
		return Date{}, fmt.Errorf("want a date such as 2025-01-31 or 2025-01-31T09:30:00Z, got %s", mention(value))
	}
	return Date{at.Truncate(time.Millisecond), zone}, nil
}

// FromMillis gives the date that many milliseconds after the start of 1970.
func FromMillis(millis float64, zone Zone) (Date, error) {
	return Date{time.UnixMilli(0), zone}.Add(millis, "millisecond")
}

// String gives the date in UTC, with milliseconds.
func (d Date) String() string { return d.At.UTC().Format("2006-01-02T15:04:05.000Z") }

// Clock gives the date as its zone's clocks show it.
func (d Date) Clock() (time.Time, error) {
	if d.Zone == "UTC" {
		return d.At.UTC(), nil
	}
	return timeOf(reading, d.At, string(d.Zone))
}

// Add moves the date. Only hours and shorter units may come in fractions.
func (d Date) Add(amount float64, unit Unit) (Date, error) {
	switch millis := amount * unit.Millis(); {
	case math.Abs(millis) > 1<<53:
		return Date{}, errRange
	case lengths[unit] < day:
		amount, unit = math.Round(millis), "millisecond"
	case amount != math.Trunc(amount):
		return Date{}, fmt.Errorf("%ss vary in length, so the amount must be whole, but is %v", unit, amount)
	}
	return d.move(add, int(amount), string(unit))
}

// StartOf gives the first millisecond of the unit that the date is in.
func (d Date) StartOf(unit Unit) (Date, error) { return d.move(startOf, string(unit)) }

// EndOf gives the last millisecond of the unit that the date is in.
func (d Date) EndOf(unit Unit) (Date, error) { return d.move(endOf, string(unit)) }

func (d Date) move(f formula.Formula, arguments ...any) (_ Date, err error) {
	d.At, err = timeOf(f, append([]any{d.At, string(d.Zone)}, arguments...)...)
	return d, err
}

// Since gives the time from another date in the same zone, in units and their
// fractions. Days and longer units follow the zone's clocks.
func (d Date) Since(other Date, unit Unit) (float64, error) {
	millis := d.millisSince(other)
	if lengths[unit] < day {
		return millis / unit.Millis(), nil
	}
	ours, ourErr := d.Clock()
	theirs, theirErr := other.Clock()
	if ourErr != nil || theirErr != nil {
		return 0, errRange
	}
	if unit.months() == 0 {
		_, ourOffset := ours.Zone()
		_, theirOffset := theirs.Zone()
		return (millis + 1000*float64(ourOffset-theirOffset)) / unit.Millis(), nil
	}
	// Months are counted from the date that is later in its month, so that the 31st
	// of January is a whole month from the last of February, either way round.
	whole := float64((ours.Year()-theirs.Year())*12 + int(ours.Month()-theirs.Month()))
	if ours.Day() < theirs.Day() {
		months, err := other.monthsUntil(d, whole)
		return months / unit.months(), err
	}
	months, err := d.monthsUntil(other, -whole)
	return -months / unit.months(), err
}

// monthsUntil adds, to the whole months that lead into another date's month, the
// part of a month that is left over.
func (d Date) monthsUntil(other Date, whole float64) (float64, error) {
	near, err := d.Add(whole, "month")
	if err != nil {
		return 0, err
	}
	left := other.millisSince(near)
	far, err := d.Add(whole+math.Copysign(1, left), "month")
	if err != nil {
		return 0, err
	}
	return whole + left/math.Abs(far.millisSince(near)), nil
}

func (d Date) millisSince(other Date) float64 {
	return float64(d.At.UnixMilli() - other.At.UnixMilli())
}

// Part gives the number that a clock or calendar shows for a unit, or for "weekday".
func Part(clock time.Time, unit Unit) int {
	switch unit {
	case "year":
		return clock.Year()
	case "quarter":
		return (int(clock.Month()) + 2) / 3
	case "month":
		return int(clock.Month())
	case "week":
		_, week := clock.ISOWeek()
		return week
	case "weekday":
		return int(clock.Weekday())
	case "day":
		return clock.Day()
	case "hour":
		return clock.Hour()
	case "minute":
		return clock.Minute()
	case "second":
		return clock.Second()
	}
	return clock.Nanosecond() / int(time.Millisecond)
}

// timeOf computes a date. With its arguments checked, only its range can be at fault.
func timeOf(f formula.Formula, arguments ...any) (time.Time, error) {
	text, err := f.Of(arguments)
	if err != nil {
		return time.Time{}, errRange
	}
	t, err := time.Parse(time.RFC3339, variables.Text(text))
	if err != nil {
		return time.Time{}, errRange
	}
	return t, nil
}

// mention spells out short text. Long text is not cut, because masking would not
// recognise part of a secret.
func mention(value any) string {
	if text, ok := value.(string); ok && len(text) <= 40 {
		return `"` + text + `"`
	}
	return variables.Kind(value)
}
