package nodes

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// durationPart matches one number and its unit, at the start of the text.
var durationPart = regexp.MustCompile(`^(\d+(?:\.\d*)?|\.\d+) *(\pL*) *`)

// Duration is a length of time whose text form is that of [ParseDuration].
type Duration time.Duration

// ParseDuration reads a length of time such as 250ms, 90s, 1h30m, 1.5h, 30d or
// 2w. A day is always 24 hours. A negative length is an error, and so is a
// number without a unit.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "-") {
		return 0, fmt.Errorf("duration %s is negative", mention(text))
	}
	var total time.Duration
	for {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, fmt.Errorf("%s is not a duration; write one such as 90s, 1h30m or 30d", mention(text))
		}
		length, err := parseDurationPart(part[1], part[2])
		if err == nil && length > math.MaxInt64-total {
			err = errDurationTooLong
		}
		if err != nil {
			return 0, fmt.Errorf("duration %s %w", mention(text), err)
		}
		total += length
		if rest = rest[len(part[0]):]; rest == "" {
			return total, nil
		}
	}
}

var errDurationTooLong = errors.New("is longer than the limit of 292 years")

func parseDurationPart(number, unit string) (time.Duration, error) {
	// The time package stops at hours, so days and weeks are read as hours and scaled.
	scale := time.Duration(1)
	switch unit {
	case "ns", "us", "µs", "μs", "ms", "s", "m", "h":
	case "d":
		unit, scale = "h", day/time.Hour
	case "w":
		unit, scale = "h", week/time.Hour
	case "":
		return 0, fmt.Errorf("needs a unit; write %[1]ss for seconds, or %[1]sms, %[1]sm, %[1]sh or %[1]sd", mention(number))
	default:
		return 0, fmt.Errorf("has the unknown unit %s; use ms, s, m (minutes), h, d or w", mention(unit))
	}
	length, err := time.ParseDuration(number + unit)
	if err != nil || length > math.MaxInt64/scale {
		return 0, errDurationTooLong
	}
	return length * scale, nil
}

// String gives the length in whole units, largest first: 1d12h, 1m30s, 250ms.
func (d Duration) String() string {
	rest := time.Duration(d)
	if rest <= 0 {
		return rest.String()
	}
	var text []byte
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{
		{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"},
		{time.Millisecond, "ms"}, {time.Microsecond, "us"}, {time.Nanosecond, "ns"},
	} {
		if rest >= unit.length {
			text = append(strconv.AppendInt(text, int64(rest/unit.length), 10), unit.name...)
			rest %= unit.length
		}
	}
	return string(text)
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(d.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	length, err := ParseDuration(string(text))
	if err != nil {
		return err
	}
	*d = Duration(length)
	return nil
}
