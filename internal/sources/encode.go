package sources

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/variables"
)

// columnType says how a column's values are written and read.
type columnType struct {
	sort valueSort
	// array is set on PostgreSQL's arrays, whose elements are of the sort.
	array bool
	// single is set on PostgreSQL's REAL, which its driver widens to 64 bits.
	single bool
}

type valueSort int

const (
	// sortOther is a type that goes in and out as text, such as a UUID.
	sortOther valueSort = iota
	// sortAny is a SQLite column that holds whatever it is given.
	sortAny
	sortText
	sortInteger
	sortDecimal
	sortFloat
	// sortShort is a SQLite column that keeps numbers in 64 bits, whatever its name promises.
	sortShort
	sortBoolean
	sortDate
	// sortWallTime is a date and time without a zone, and sortInstant one with.
	sortWallTime
	sortInstant
	sortJSON
	sortBytes
)

func (t columnType) structured() bool { return t.array || t.sort == sortJSON }

func (t columnType) numeric() bool {
	return !t.array && (t.sort == sortInteger || t.sort == sortDecimal || t.sort == sortFloat || t.sort == sortShort)
}

func (t columnType) temporal() bool {
	return !t.array && (t.sort == sortDate || t.sort == sortWallTime || t.sort == sortInstant)
}

// encode turns a value into what a column's type takes, so that no database
// guesses: MySQL would find every word equal to the number 0.
func (c *Column) encode(d dialect, value any) (any, error) {
	encoded, err := c.columnType.encode(d, value)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", c.Name, err)
	}
	return encoded, nil
}

func (t columnType) encode(d dialect, value any) (any, error) {
	text, isText := value.(string)
	switch {
	case value == nil:
		return nil, nil
	case t.array:
		return t.encodeArray(d, value)
	case t.numeric():
		return t.encodeNumber(value)
	case t.temporal():
		moment, ok := parseTime(text)
		if !ok {
			return nil, want("a date such as 2025-01-31 or 2025-01-31T09:30:00Z", value)
		}
		return t.formatTime(d, moment), nil
	}
	switch t.sort {
	case sortJSON:
		data, err := variables.Encode(value)
		return string(data), err
	case sortBytes:
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil || !isText {
			return nil, want("bytes, written in base64", value)
		}
		return data, nil
	case sortBoolean:
		return encodeBoolean(value)
	case sortAny:
		if !isStructure(value) {
			return value, nil
		}
	}
	return variables.Text(value), nil
}

func (t columnType) encodeNumber(value any) (any, error) {
	number := value
	if text, ok := value.(string); ok {
		number, _ = variables.Decode([]byte(text))
	}
	switch number.(type) {
	case int, float64, variables.Number:
	default:
		return nil, want("a number", value)
	}
	if _, long := number.(variables.Number); long && t.sort == sortShort {
		return nil, errors.New("SQLite would round this number; a TEXT column keeps every digit")
	}
	if t.sort == sortFloat {
		// As text, it is rounded to the column's own precision before it is compared.
		return variables.Text(number), nil
	}
	return number, nil
}

func encodeBoolean(value any) (any, error) {
	switch variables.Text(value) {
	case "true", "1":
		return true, nil
	case "false", "0":
		return false, nil
	}
	if _, ok := value.(int); ok {
		return value, nil // outside PostgreSQL a boolean is a small integer
	}
	return nil, want("true or false", value)
}

func (t columnType) encodeArray(d dialect, value any) (any, error) {
	list, ok := value.([]any)
	if !ok {
		return nil, want("a list", value)
	}
	elements := make([]any, len(list))
	for i, element := range list {
		_, nested := element.([]any)
		inner := columnType{sort: t.sort, array: nested && t.sort != sortJSON}
		encoded, err := inner.encode(d, element)
		if err != nil {
			return nil, err
		}
		if elements[i] = encoded; inner.array {
			elements[i] = arrayText(encoded.(string))
		}
	}
	return arrayLiteral(elements), nil
}

func (t columnType) formatTime(d dialect, moment time.Time) string {
	if t.sort == sortDate {
		return moment.Format(time.DateOnly)
	}
	return moment.UTC().Format(d.timeLayout())
}

var timeLayouts = []string{
	time.RFC3339, time.DateTime, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00",
	"2006-01-02 15:04:05Z07", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02T15:04Z07:00",
}

// parseTime reads a date or a time, which is in UTC unless it has an offset.
func parseTime(text string) (time.Time, bool) {
	moment, err := TimeOf(text, time.UTC)
	return moment, err == nil
}

var errNotTime = errors.New("the value is not a date or a time")

// TimeOf reads a column's value as a time, which is in the zone unless it has an
// offset. A whole number counts seconds since 1970, as it may on SQLite.
func TimeOf(value any, zone *time.Location) (time.Time, error) {
	switch value := value.(type) {
	case int:
		return time.Unix(int64(value), 0), nil
	case string:
		for _, layout := range timeLayouts {
			if moment, err := time.ParseInLocation(layout, strings.TrimSpace(value), zone); err == nil {
				return moment, nil
			}
		}
	}
	return time.Time{}, errNotTime
}

func isStructure(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

// want does not repeat the value, which may be long or part of a secret.
func want(what string, got any) error {
	if _, ok := got.(string); ok {
		return fmt.Errorf("want %s, got other text", what)
	}
	return fmt.Errorf("want %s, got %s", what, variables.Kind(got))
}
