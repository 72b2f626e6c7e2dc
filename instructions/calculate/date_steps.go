package calculate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/dates"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	defaultFormat = "YYYY-MM-DDTHH:mm:ssZ"
	longestFormat = 1000
)

type dateStep struct {
	Function instructions.Literal  `json:"function" title:"Function" enum:"add,subtract,diff,get,startOf,endOf,isLeapYear,format,timezone,toTimestamp,fromTimestamp,convertDuration" doc:"add, subtract, startOf, endOf and timezone give a date; diff, get and toTimestamp a number; format text; isLeapYear true or false. fromTimestamp takes a number and gives a date, and convertDuration takes and gives a number."`
	Amount   instructions.Template `json:"amount,omitzero" title:"Amount" doc:"For add and subtract: how many units, in fractions only for hours or less. A day that the new month lacks becomes its last, and days keep the time on the zone's clocks."`
	Unit     instructions.Literal  `json:"unit,omitzero" title:"Unit" enum:"year,quarter,month,week,day,hour,minute,second,millisecond,weekday" doc:"For add, subtract, diff, get, startOf and endOf. Weeks begin on Monday. With get, month counts from 1, week is the ISO week, day is the day of the month, and weekday is 0 for Sunday. A timestamp is in seconds unless the unit is millisecond."`
	Date     instructions.Template `json:"date,omitzero" title:"Other date" doc:"For diff: the date to subtract. The difference has a fraction unless it is rounded, and is negative if this date is the later one."`
	Abs      instructions.Template `json:"abs,omitzero" title:"Absolute" widget:"checkbox" doc:"For diff: true drops the sign, before any rounding."`
	Round    instructions.Literal  `json:"round,omitzero" title:"Round" enum:"down,nearest,up" doc:"For diff and convertDuration. Down takes -1.5 to -2; nearest takes a half upwards."`
	Format   instructions.Template `json:"format,omitzero" title:"Format" widget:"text" doc:"For format: Day.js tokens, with other letters in square brackets, as in D MMM YYYY [at] HH:mm. They are YYYY YY Q MMMM MMM MM M DD D Do dddd ddd dd d HH H hh h kk k A a mm m ss s SSS Z ZZ X x, and WW W GGGG for ISO weeks. The default is YYYY-MM-DDTHH:mm:ssZ."`
	Timezone instructions.Template `json:"timezone,omitzero" title:"Time zone" widget:"timezone" doc:"For timezone: the zone that later steps follow. The instant stays the same."`
	From     instructions.Literal  `json:"from,omitzero" title:"From unit" enum:"year,quarter,month,week,day,hour,minute,second,millisecond" doc:"For convertDuration: the unit of the number. A year is 365 days, and a month a twelfth of that."`
	To       instructions.Literal  `json:"to,omitzero" title:"To unit" enum:"year,quarter,month,week,day,hour,minute,second,millisecond" doc:"For convertDuration: the unit of the result."`
}

// valueKind is what a step takes or gives, as messages name it.
type valueKind string

const (
	aDate    valueKind = "a date"
	aNumber  valueKind = "a number"
	aText    valueKind = "text"
	aBoolean valueKind = "true or false"
)

// dateValue is what passes from step to step. The steps' kinds say which field
// counts; the date's zone is kept throughout.
type dateValue struct {
	date   dates.Date
	number float64
	other  any
}

type dateFunction struct {
	takes, gives       valueKind
	required, optional []string
	apply              func(*dateStep, *dateValue, variables.Scope) error
}

var dateFunctions = map[instructions.Literal]*dateFunction{
	"add":             {aDate, aDate, []string{"amount", "unit"}, nil, shift(1)},
	"subtract":        {aDate, aDate, []string{"amount", "unit"}, nil, shift(-1)},
	"startOf":         {aDate, aDate, []string{"unit"}, nil, moveTo(dates.Date.StartOf)},
	"endOf":           {aDate, aDate, []string{"unit"}, nil, moveTo(dates.Date.EndOf)},
	"timezone":        {aDate, aDate, []string{"timezone"}, nil, (*dateStep).changeZone},
	"diff":            {aDate, aNumber, []string{"date", "unit"}, []string{"abs", "round"}, (*dateStep).diff},
	"get":             {aDate, aNumber, []string{"unit"}, nil, (*dateStep).get},
	"toTimestamp":     {aDate, aNumber, nil, []string{"unit"}, (*dateStep).toTimestamp},
	"format":          {aDate, aText, nil, []string{"format"}, (*dateStep).format},
	"isLeapYear":      {aDate, aBoolean, nil, nil, (*dateStep).isLeapYear},
	"fromTimestamp":   {aNumber, aDate, nil, []string{"unit"}, (*dateStep).fromTimestamp},
	"convertDuration": {aNumber, aNumber, []string{"from", "to"}, []string{"round"}, (*dateStep).convertDuration},
}

func (s *dateStep) function() *dateFunction { return dateFunctions[s.Function] }

// check finds what is wrong with a step that is given a kind of value.
func (s *dateStep) check(given valueKind) (problems nodes.Problems) {
	report := func(field, format string, args ...any) {
		problems = append(problems, nodes.Problem{Path: nodes.Path(field), Message: fmt.Sprintf(format, args...)})
	}
	function := s.function()
	if given != function.takes {
		report("function", "%s takes %s, but is given %s", s.Function, function.takes, given)
	}
	set := map[string]bool{
		"amount": s.Amount.IsSet(), "unit": s.Unit != "", "date": s.Date.IsSet(), "abs": s.Abs.IsSet(), "round": s.Round != "",
		"format": s.Format.IsSet(), "timezone": s.Timezone.IsSet(), "from": s.From != "", "to": s.To != "",
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		switch required := slices.Contains(function.required, name); {
		case required && !set[name]:
			report("", "%s needs the argument %s", s.Function, name)
		case set[name] && !required && !slices.Contains(function.optional, name):
			report(name, "%s has no argument %s", s.Function, name)
		}
	}
	switch {
	case s.Unit == "weekday" && s.Function != "get":
		report("unit", "weekday is a unit only for get")
	case slices.Contains(function.optional, "unit") && s.unit() != "second" && s.unit() != "millisecond":
		report("unit", "a timestamp's unit is second or millisecond")
	}
	return slices.Concat(problems,
		checkConstant("amount", s.Amount, asNumber),
		checkConstant("abs", s.Abs, asBoolean),
		checkConstant("format", s.Format, asFormat),
		checkConstant("timezone", s.Timezone, dates.ParseZone),
		checkConstant("date", s.Date, func(value any) (dates.Date, error) { return dates.Parse(value, "UTC") }))
}

// unit is the second for the steps that need none, which are those of timestamps.
func (s *dateStep) unit() dates.Unit { return dates.Unit(cmp.Or(s.Unit, "second")) }

func shift(sign float64) func(*dateStep, *dateValue, variables.Scope) error {
	return func(s *dateStep, v *dateValue, scope variables.Scope) error {
		amount, err := fill(scope, "amount", s.Amount, asNumber)
		if err == nil {
			v.date, err = v.date.Add(sign*amount, s.unit())
		}
		return err
	}
}

func moveTo(edge func(dates.Date, dates.Unit) (dates.Date, error)) func(*dateStep, *dateValue, variables.Scope) error {
	return func(s *dateStep, v *dateValue, _ variables.Scope) (err error) {
		v.date, err = edge(v.date, s.unit())
		return err
	}
}

func (s *dateStep) changeZone(v *dateValue, scope variables.Scope) (err error) {
	v.date.Zone, err = fill(scope, "timezone", s.Timezone, dates.ParseZone)
	return err
}

func (s *dateStep) diff(v *dateValue, scope variables.Scope) error {
	other, err := fill(scope, "date", s.Date, func(value any) (dates.Date, error) { return dates.Parse(value, v.date.Zone) })
	if err != nil {
		return err
	}
	abs, err := fill(scope, "abs", s.Abs, asBoolean)
	if err != nil {
		return err
	}
	difference, err := v.date.Since(other, s.unit())
	if abs {
		difference = math.Abs(difference)
	}
	v.number = s.rounded(difference)
	return err
}

func (s *dateStep) get(v *dateValue, _ variables.Scope) error {
	clock, err := v.date.Clock()
	v.number = float64(dates.Part(clock, s.unit()))
	return err
}

func (s *dateStep) isLeapYear(v *dateValue, _ variables.Scope) error {
	clock, err := v.date.Clock()
	v.other = time.Date(clock.Year(), time.February, 29, 0, 0, 0, 0, time.UTC).Month() == time.February
	return err
}

func (s *dateStep) format(v *dateValue, scope variables.Scope) (err error) {
	pattern := defaultFormat
	if s.Format.IsSet() {
		if pattern, err = fill(scope, "format", s.Format, asFormat); err != nil {
			return err
		}
	}
	clock, err := v.date.Clock()
	v.other = dates.Format(clock, pattern)
	return err
}

func (s *dateStep) toTimestamp(v *dateValue, _ variables.Scope) error {
	v.number = math.Floor(float64(v.date.At.UnixMilli()) / s.unit().Millis())
	return nil
}

func (s *dateStep) fromTimestamp(v *dateValue, _ variables.Scope) (err error) {
	v.date, err = dates.FromMillis(v.number*s.unit().Millis(), v.date.Zone)
	return err
}

// convertDuration computes in decimals, so that 1.1 hours are 66 minutes, also when rounded up.
func (s *dateStep) convertDuration(v *dateValue, _ variables.Scope) error {
	converted, err := scale.With(v.number, dates.Unit(s.From).Millis(), dates.Unit(s.To).Millis())
	if err != nil {
		return errors.New("the duration is too long")
	}
	number, err := asNumber(converted)
	v.number = s.rounded(number)
	return err
}

var scale = formula.Must(`input[0] * input[1] / input[2]`)

func (s *dateStep) rounded(number float64) float64 {
	switch s.Round {
	case "down":
		return math.Floor(number)
	case "nearest":
		return math.Floor(number + 0.5)
	case "up":
		return math.Ceil(number)
	}
	return number
}

func asBoolean(value any) (bool, error) {
	boolean, ok := value.(bool)
	if !ok && value != nil {
		return false, fmt.Errorf("want true or false, got %s", variables.Kind(value))
	}
	return boolean, nil
}

func asFormat(value any) (string, error) {
	pattern, ok := value.(string)
	if !ok || len(pattern) > longestFormat {
		return "", fmt.Errorf("want text such as YYYY-MM-DD, of up to %d bytes, got %s", longestFormat, variables.Kind(value))
	}
	return pattern, nil
}
