package sources

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// period is a stretch of time, or an instant if both ends are the same and included.
type period struct {
	from, to                 time.Time
	fromExcluded, toIncluded bool
}

var (
	periodPattern = regexp.MustCompile(`^(\d{4})(?:Q([1-4])|-(\d\d)(?:-(\d\d))?)?(Z|[+-]\d\d:\d\d)?$`)
	boundsPattern = regexp.MustCompile(`^[(\[][)\]]$`)
	errPeriod     = errors.New("want a time, a period such as 2025, 2025Q1, 2025-01 or 2025-01-31+02:00, or a list of the first and the last")
)

// parsePeriod reads one period, or [first, last], which reaches to the end of
// the last, or [from, to, "[)", offset].
func parsePeriod(operand any) (period, error) {
	var texts [4]string
	list := listOf(operand)
	if len(list) == 0 || len(list) > len(texts) {
		return period{}, errPeriod
	}
	for i, item := range list {
		if texts[i], _ = item.(string); texts[i] == "" {
			return period{}, errPeriod
		}
	}
	bounds, offset := texts[2], texts[3]
	first, firstErr := parseSpan(texts[0], offset)
	last, lastErr := parseSpan(cmp.Or(texts[1], texts[0]), offset)
	if firstErr != nil || lastErr != nil || bounds != "" && !boundsPattern.MatchString(bounds) {
		return period{}, errPeriod
	}
	whole := period{from: first.from, to: last.to, toIncluded: last.toIncluded}
	if bounds != "" && bounds[0] == '(' {
		whole.from, whole.fromExcluded = first.to, first.toIncluded
	}
	if bounds != "" && bounds[1] == ')' {
		whole.to, whole.toIncluded = last.from, false
	}
	return whole, nil
}

// parseSpan takes text that has no offset of its own to have the given one.
func parseSpan(text, offset string) (period, error) {
	match := periodPattern.FindStringSubmatch(text)
	if match == nil {
		moment, ok := parseTime(text + offset)
		if !ok {
			moment, ok = parseTime(text)
		}
		if !ok {
			return period{}, errPeriod
		}
		return period{from: moment, to: moment, toIncluded: true}, nil
	}
	year, quarter, month, day := match[1], match[2], match[3], match[4]
	months, days := 12, 0
	switch {
	case day != "":
		months, days = 0, 1
	case month != "":
		months = 1
	case quarter != "":
		number, _ := strconv.Atoi(quarter) // the pattern has made sure
		month, months = fmt.Sprintf("%02d", 3*number-2), 3
	}
	from, err := time.Parse("2006-01-02Z07:00", year+"-"+cmp.Or(month, "01")+"-"+cmp.Or(day, "01")+cmp.Or(match[5], offset, "Z"))
	// Parse gives the local zone for its own offset, and that may change within the period.
	_, seconds := from.Zone()
	from = from.In(time.FixedZone("", seconds))
	return period{from: from, to: from.AddDate(0, months, days)}, err
}

func dateOperator(test func(period, *condition) string) operator {
	return operator{render: func(c *condition, operand any) (string, error) {
		// SQLite has no type for dates, so applications keep them in any column.
		if _, anyColumn := c.dialect.(sqlite); !c.column.temporal() && !anyColumn {
			return "", fmt.Errorf("column %s does not hold dates", c.column.Name)
		}
		p, err := parsePeriod(operand)
		return not(c.negated) + "(" + test(p, c) + ")", err
	}}
}

func (p period) holds(c *condition) string {
	return c.compareTime(pick(p.fromExcluded, ">", ">="), p.from) + " AND " + c.compareTime(pick(p.toIncluded, "<=", "<"), p.to)
}

func (p period) before(c *condition) string {
	return c.compareTime(pick(p.fromExcluded, "<=", "<"), p.from)
}

func (p period) after(c *condition) string {
	return c.compareTime(pick(p.toIncluded, ">", ">="), p.to)
}

func (c *condition) compareTime(sign string, moment time.Time) string {
	return c.moment(c.name) + " " + sign + " " + c.moment(c.value(c.column.formatTime(c.dialect, moment)))
}

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
