package formulajs

import (
	"fmt"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// dateFunctions work in UTC, where NocoBase has its server's time zone.
var dateFunctions = map[string]function{
	"NOW":     simple(0, 0, func([]term) term { return now() }),
	"TODAY":   simple(0, 0, func([]term) term { return startOf(now(), "day") }),
	"DATE":    ofNumbers(3, 3, dateOf),
	"YEAR":    datePart("Year"),
	"MONTH":   datePart("Month"),
	"DAY":     datePart("Day"),
	"HOUR":    datePart("Hour"),
	"MINUTE":  datePart("Minute"),
	"SECOND":  datePart("Second"),
	"WEEKDAY": {1, 2, weekday},
	"DAYS":    simple(2, 2, func(a []term) term { return daysBetween(a[1], a[0]) }),
	"DATEDIF": {3, 3, dateDif},
	"EDATE":   simple(2, 2, func(a []term) term { return add(date(a[0]), number(a[1]), "month") }),
	"EOMONTH": simple(2, 2, func(a []term) term {
		return add(add(startOf(date(a[0]), "month"), terms.Truncate(number(a[1])).Offset(1), "month"), terms.Literal(-1), "day")
	}),
	"DATEVALUE": ofOne(func(x term) term { return date(x.As(terms.String)).Unless(notText(x), terms.BadValue) }),
}

func now() term { return terms.Call(terms.Instant, "now") }

func startOf(date term, unit string) term {
	return terms.Call(terms.Instant, "startOf", date, terms.Literal(unit))
}

func add(date, count term, unit string) term {
	if count.Same(zero) {
		return date
	}
	return terms.Call(terms.Instant, "dateAdd", date, terms.Truncate(count), terms.Literal(unit))
}

// date reads text, or a spreadsheet's count of days. Null is not an error, but NaN.
func date(x term) term {
	fromSerial := func(days term) term {
		const secondsPerDay = 86_400
		return add(terms.Literal("1899-12-30"), terms.Arithmetic(days, "*", terms.Literal(secondsPerDay)), "second").As(terms.Instant)
	}
	read := terms.ToDate(x.As(x.Without(terms.Nothing)), fromSerial, terms.BadValue).After(zero.Unless(x.IsNull(), terms.NaN))
	return read.Method(terms.Instant, "UTC")
}

// dateOf lets months and days run over into the next. A year below 100 is in the 1900s.
func dateOf(args []term) term {
	const epoch = 1970
	year := terms.Truncate(args[0])
	year = terms.If(terms.Relate(year.WithoutGaps(), "<", terms.Literal(100)), year.Offset(1900), year)
	first := add(terms.Call(terms.Instant, "date", terms.Literal("1970-01-01")), year.Offset(-epoch), "year")
	if n, known := terms.Const[float64](year); known && n >= 1000 && n <= 9999 {
		first = terms.Call(terms.Instant, "date", terms.Literal(fmt.Sprintf("%.0f-01-01", n)))
	}
	return add(add(first, terms.Truncate(args[1]).Offset(-1), "month"), terms.Truncate(args[2]).Offset(-1), "day")
}

func datePart(method string) function {
	return ofOne(func(x term) term { return date(x).Method(terms.Whole, method) })
}

func weekday(t *translator, args []term) term {
	fromSunday := date(args[0]).Method(terms.Whole, "Weekday")
	fromMonday := terms.Arithmetic(fromSunday.Offset(6), "%", terms.Literal(7))
	switch style, _ := terms.Const[float64](optional(args, 1, one)); style {
	case 1:
		return fromSunday.Offset(1)
	case 2:
		return fromMonday.Offset(1)
	case 3:
		return fromMonday
	}
	return t.refuse("WEEKDAY has a translation only with the styles 1, 2 and 3")
}

func daysBetween(from, to term) term {
	return terms.Call(terms.Whole, "dateDiff", startOf(date(to), "day"), startOf(date(from), "day"), terms.Literal("day"))
}

func dateDif(t *translator, args []term) term {
	switch unit, _ := terms.Const[string](args[2]); unit {
	case "D", "d":
		return daysBetween(args[0], args[1])
	case "M", "m":
		from, to := date(args[0]), date(args[1])
		months := terms.Call(terms.Whole, "dateDiff", startOf(to, "month"), startOf(from, "month"), terms.Literal("month"))
		early := terms.Infix(to.Method(terms.Whole, "Day"), "<", from.Method(terms.Whole, "Day"))
		return terms.Arithmetic(months, "-", terms.If(early.WithoutGaps(), one, zero))
	}
	return t.refuse(`DATEDIF has a translation only with the units "D" and "M"`)
}
