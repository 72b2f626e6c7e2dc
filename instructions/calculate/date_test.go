package calculate_test

import (
	"testing"

	"github.com/trellis-workflow/trellis/instructions/calculate"
)

const dateInput = `{"at": "2024-01-31T10:20:30.400Z", "days": "3", "zone": "Asia/Tokyo", "bad": "31/01/2024"}`

func steps(list string) string { return "input: <<input.at>>, steps: [" + list + "]" }

func TestDatesMove(t *testing.T) {
	const newYork = "timezone: America/New_York, input: 2025-03-08 12:00, steps: "
	runExamples(t, calculate.DateCalculation(), dateInput, []example{
		{config: "", gives: `"2026-03-01T10:00:00.123Z"`},
		{config: "input: 2024-01-31, timezone: '+02:00'", gives: `"2024-01-30T22:00:00.000Z"`},
		{config: steps("{function: add, amount: 1, unit: month}"), gives: `"2024-02-29T10:20:30.400Z"`},
		{config: steps("{function: subtract, amount: <<input.days>>, unit: quarter}"), gives: `"2023-04-30T10:20:30.400Z"`},
		{config: steps("{function: add, amount: 1.5, unit: hour}"), gives: `"2024-01-31T11:50:30.400Z"`},
		{config: steps("{function: startOf, unit: week}"), gives: `"2024-01-29T00:00:00.000Z"`},
		{config: steps("{function: endOf, unit: quarter}"), gives: `"2024-03-31T23:59:59.999Z"`},
		{config: steps("{function: timezone, timezone: <<input.zone>>}, {function: startOf, unit: day}"), gives: `"2024-01-30T15:00:00.000Z"`},
		{config: newYork + "[{function: add, amount: 1, unit: day}]", gives: `"2025-03-09T16:00:00.000Z"`},
		{config: newYork + "[{function: add, amount: 24, unit: hour}]", gives: `"2025-03-09T17:00:00.000Z"`},
		{config: "timezone: America/New_York, input: 1800-01-01T00:00:00Z, steps: [{function: add, amount: 1, unit: day}]", gives: `"1800-01-02T00:00:00.000Z"`},
		{config: "input: 1700000000.5, steps: [{function: fromTimestamp}]", gives: `"2023-11-14T22:13:20.500Z"`},
		{config: "input: -1, steps: [{function: fromTimestamp, unit: millisecond}, {function: toTimestamp}]", gives: `-1`},
	})
}

func TestDatesAreMeasured(t *testing.T) {
	runExamples(t, calculate.DateCalculation(), dateInput, []example{
		{config: steps("{function: diff, date: 2024-01-30T22:20:30.400Z, unit: day}"), gives: `0.5`},
		{config: steps("{function: diff, date: 2024-03-05, unit: day, round: down}"), gives: `-34`},
		{config: steps("{function: diff, date: 2024-03-05, unit: week, abs: true, round: up}"), gives: `5`},
		{config: steps("{function: diff, date: 2023-05-10, unit: month, round: nearest}"), gives: `9`},
		{config: steps("{function: diff, date: 2024-02-29T10:20:30.400Z, unit: month}"), gives: `-1`},
		{config: steps("{function: diff, date: <<input.at>>, unit: year}"), gives: `0`},
		{config: "input: 2025-04-16, steps: [{function: diff, date: 2024-04-01, unit: month}]", gives: `12.483870967741936`},
		{config: "timezone: Europe/Paris, input: 2025-03-31, steps: [{function: diff, date: 2025-03-30, unit: day}]", gives: `1`},
		{config: "timezone: Europe/Paris, input: 2025-03-31, steps: [{function: diff, date: 2025-03-30, unit: hour}]", gives: `23`},
		{config: steps("{function: get, unit: month}"), gives: `1`},
		{config: steps("{function: get, unit: weekday}"), gives: `3`},
		{config: steps("{function: get, unit: week}"), gives: `5`},
		{config: steps("{function: isLeapYear}"), gives: `true`},
		{config: "input: 2100-01-01, steps: [{function: isLeapYear}]", gives: `false`},
		{config: steps("{function: toTimestamp, unit: millisecond}"), gives: `1706696430400`},
		{config: "input: 150, steps: [{function: convertDuration, from: minute, to: hour}]", gives: `2.5`},
		{config: "input: 1.1, steps: [{function: convertDuration, from: hour, to: minute, round: up}]", gives: `66`},
	})
}

func TestDatesAreFormatted(t *testing.T) {
	runExamples(t, calculate.DateCalculation(), dateInput, []example{
		{config: "timezone: Asia/Kolkata, " + steps("{function: format}"), gives: `"2024-01-31T15:50:30+05:30"`},
		{config: steps("{function: format, format: 'dddd, Do MMMM YYYY [at] h:mm a'}"), gives: `"Wednesday, 31st January 2024 at 10:20 am"`},
		{config: steps("{function: format, format: 'YY年M月D日 [Q]Q GGGG-[W]WW dd kk ss.SSS ZZ X'}"), gives: `"24年1月31日 Q1 2024-W05 We 10 30.400 +0000 1706696430"`},
	})
}

func TestDateMistakes(t *testing.T) {
	runExamples(t, calculate.DateCalculation(), dateInput, []example{
		{config: steps("{function: format}, {function: add, amount: 1, unit: day}"), refused: "steps[1].function: add takes a date, but is given text"},
		{config: "steps: [{function: fromTimestamp}]", refused: "takes a number, but is given a date"},
		{config: "input: soon", refused: `want a date such as 2025-01-31 or 2025-01-31T09:30:00Z, got "soon"`},
		{config: "timezone: Mars/Olympus", refused: "want a time zone"},
		{config: steps("{function: add, unit: day}"), refused: "needs the argument amount"},
		{config: steps("{function: isLeapYear, unit: day}"), refused: "has no argument unit"},
		{config: steps("{function: startOf, unit: weekday}"), refused: "only for get"},
		{config: steps("{function: toTimestamp, unit: day}"), refused: "second or millisecond"},
		{config: steps("{function: <<input.zone>>}"), refused: "steps[0].function"},
		{config: "input: <<input.absent>>", fails: "input: want a date"},
		{config: "input: <<input.bad>>", fails: `got "31/01/2024"`},
		{config: steps("{function: add, amount: <<input.absent>>, unit: day}"), fails: "step 1, add: amount: want a number, got null"},
		{config: steps("{function: add, amount: 0.5, unit: month}"), fails: "must be whole"},
		{config: steps("{function: add, amount: 8000, unit: year}"), fails: "outside the years"},
		{config: steps("{function: add, amount: 1e300, unit: second}"), fails: "outside the years"},
	})
}
