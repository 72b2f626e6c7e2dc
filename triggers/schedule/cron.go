package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netresearch/go-cron"
)

const (
	allHours = 1<<24 - 1
	// searchYears is long enough to find the fifth Monday of a February.
	searchYears = 40
)

// Cron is a cron expression in a time zone.
//
// When the clocks change, a time of day runs once: as the gap ends if it is
// skipped, and the first time if it is repeated. An expression that runs in every
// hour, or whose minutes begin with *, keeps its rhythm instead.
type Cron struct {
	// spec is asked about wall-clock times written as UTC, where no clock changes.
	spec     *cron.SpecSchedule
	zone     *time.Location
	rhythmic bool
}

// ParseCron reads an expression. As in Unix, a day matches if either its day of
// the month or its day of the week does.
func ParseCron(text string, zone *time.Location) (*Cron, error) {
	fields := strings.Fields(text)
	switch {
	case strings.Contains(text, "TZ="):
		return nil, errors.New("give the time zone as timezone, not in the expression")
	case strings.Contains(text, "@every"):
		return nil, errors.New("give an interval as every, not as cron")
	}
	const options = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.Extended | cron.DowOrDom
	parsed, err := cron.MustNewParser(options).WithMaxSearchYears(searchYears).Parse(strings.Join(fields, " "))
	if err != nil {
		return nil, fmt.Errorf("not a cron expression such as \"30 2 * * *\": %w", err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("the expression names no times")
	}
	spec.Location = time.UTC
	if spec.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("the expression names a day that never comes")
	}
	return &Cron{spec, zone, spec.Hour&allHours == allHours || len(fields) >= 5 && fields[len(fields)-5][0] == '*'}, nil
}

// Next gives the first time after the given one, or zero.
func (c *Cron) Next(after time.Time) time.Time {
	// Each round searches a stretch of time in which the zone has one offset.
	for from := after.Add(time.Nanosecond).UTC(); ; {
		offset := c.offset(from)
		start, end := from.In(c.zone).ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(24 * time.Hour) // package time ends a far leap year a day early
		}
		if !c.rhythmic && !start.IsZero() {
			change := offset - c.offset(start.Add(-time.Second))
			if skipped := c.wallNext(start.Add(offset - change)); from.Equal(start) && skipped.Before(start.Add(offset)) {
				return from
			}
			from = latest(from, start.Add(-change).UTC()) // past the times that are repeated
		}
		wall := c.wallNext(from.Add(offset))
		if wall.IsZero() {
			return wall
		}
		if next := wall.Add(-offset); end.IsZero() || next.Before(end) {
			return next
		}
		if from = end.UTC(); from.Year() > after.Year()+searchYears {
			return time.Time{} // its only times fall in a gap, year after year
		}
	}
}

// wallNext gives the first wall-clock time that matches, from the given one on.
func (c *Cron) wallNext(from time.Time) time.Time {
	return c.spec.Next(from.Add(-time.Nanosecond).UTC())
}

func (c *Cron) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
