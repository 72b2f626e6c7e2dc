package nocobase

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

var (
	dayNames  = map[string]string{"yesterday": "lastDay", "today": "thisDay", "tomorrow": "nextDay"}
	rangeName = regexp.MustCompile(`^(last|this|next)(?:(Day|Week|Month|Quarter|Year)|(7|30|90)Days)$`)
)

// dateRange gives one of $system.dateRange in UTC, in the form that date filters take.
func dateRange(name string) terms.Term {
	if day, ok := dayNames[name]; ok {
		name = day
	}
	parts := rangeName.FindStringSubmatch(name)
	if parts == nil {
		return terms.Undefined
	}
	moved := func(count int, unit string) terms.Term {
		now := terms.Call(terms.Instant, "now")
		if count == 0 {
			return now
		}
		return terms.Call(terms.Instant, "dateAdd", now, terms.Literal(count), terms.Literal(unit))
	}
	written := func(date terms.Term, format string) terms.Term {
		return terms.Call(terms.String, "formatDate", date, terms.Literal(format))
	}
	const day, offset = "%Y-%m-%d", "+00:00"
	span := func(from, to terms.Term) terms.Term {
		return terms.Array(written(from, day), written(to, day), terms.Literal("[)"), terms.Literal(offset))
	}

	step, unit := map[string]int{"last": -1, "next": 1}[parts[1]], strings.ToLower(parts[2])
	switch days, _ := strconv.Atoi(parts[3]); {
	case days > 0 && step < 0: // Today is the last of them.
		return span(moved(1-days, "day"), moved(1, "day"))
	case days > 0:
		return span(moved(1, "day"), moved(1+days, "day"))
	case unit == "week":
		monday := func(step int) terms.Term {
			return terms.Call(terms.Instant, "startOf", moved(step, unit), terms.Literal(unit))
		}
		return span(monday(step), monday(step+1))
	case unit == "quarter":
		quarter := terms.Round("ceil", terms.Arithmetic(moved(step, unit).Method(terms.Whole, "Month"), "/", terms.Literal(3)), terms.Literal(0))
		return terms.Concat(written(moved(step, unit), "%YQ"), terms.ToText(quarter), terms.Literal(offset))
	}
	return written(moved(step, unit), map[string]string{"day": day, "month": "%Y-%m", "year": "%Y"}[unit]+offset)
}
