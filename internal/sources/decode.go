package sources

import (
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/variables"
)

// ErrTooLarge refuses rows that are too large to be a result.
var ErrTooLarge = fmt.Errorf("the rows are larger than the limit of %d MiB; ask for fewer rows or columns", maxResultSize>>20)

// decode turns what a driver or a trigger gave into a value.
func (t columnType) decode(raw any) (any, error) {
	switch raw := raw.(type) {
	case int64:
		return t.decode(int(raw))
	case uint64:
		return t.decodeText(strconv.FormatUint(raw, 10))
	case int:
		if t.sort == sortBoolean && (raw == 0 || raw == 1) {
			return raw == 1, nil
		}
	case float32:
		return decodeFloat(float64(raw), 32)
	case float64:
		if t.single {
			return decodeFloat(raw, 32)
		}
		return decodeFloat(raw, 64)
	case time.Time:
		return t.decodeTime(raw), nil
	case []byte:
		if t.sort == sortBoolean && len(raw) == 1 && raw[0] <= 1 { // MySQL's BIT(1)
			return raw[0] == 1, nil
		}
		if t.sort == sortBytes {
			return base64.StdEncoding.EncodeToString(raw), nil
		}
		return t.decodeText(string(raw))
	case string:
		return t.decodeText(raw)
	}
	return raw, nil
}

func decodeFloat(number float64, bits int) (any, error) {
	switch {
	case math.IsNaN(number):
		return "NaN", nil
	case math.IsInf(number, 1):
		return "Infinity", nil
	case math.IsInf(number, -1):
		return "-Infinity", nil
	}
	return variables.Decode(strconv.AppendFloat(nil, number, 'g', -1, bits))
}

// decodeText leaves as it is any text that is not what its type promises, such
// as PostgreSQL's "infinity" or MySQL's "0000-00-00".
func (t columnType) decodeText(text string) (any, error) {
	switch {
	case !utf8.ValidString(text):
		return nil, errors.New("the text is not valid UTF-8")
	case t.array:
		return t.decodeArray(text)
	case t.numeric() || t.sort == sortJSON:
		value, err := variables.Decode([]byte(text))
		if err == nil && (t.sort == sortJSON || variables.Kind(value) == variables.Kind(0)) {
			return value, nil
		}
	case t.temporal():
		if moment, ok := parseTime(text); ok {
			return t.decodeTime(moment), nil
		}
	}
	return text, nil
}

func (t columnType) decodeTime(moment time.Time) string {
	switch {
	case t.sort == sortDate && moment.Equal(moment.Truncate(24*time.Hour)):
		return moment.UTC().Format(time.DateOnly)
	case t.sort == sortWallTime:
		return moment.UTC().Format("2006-01-02T15:04:05.999999999")
	}
	return moment.UTC().Format(time.RFC3339Nano)
}

// decodeElement reads an element of a PostgreSQL array, which comes as text.
func (t columnType) decodeElement(text string) (any, error) {
	switch t.sort {
	case sortBoolean:
		return text == "t", nil
	case sortBytes:
		data, err := hex.DecodeString(strings.TrimPrefix(text, `\x`))
		return base64.StdEncoding.EncodeToString(data), err
	}
	return columnType{sort: t.sort}.decodeText(text)
}

// scan reads up to limit rows as objects, and reports whether there are more. A
// table, if one is given, knows its columns' types better than the driver does.
func (s *Source) scan(rows *sql.Rows, table *Table, limit int) (list []any, more bool, err error) {
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, types, err := s.resultColumns(rows, table)
	if err != nil {
		return nil, false, err
	}
	raw, targets := make([]any, len(names)), make([]any, len(names))
	for i := range raw {
		targets[i] = &raw[i]
	}
	list, size := []any{}, 0
	for rows.Next() {
		if len(list) == limit {
			return list, true, nil
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, false, err
		}
		row := make(map[string]any, len(names))
		for i, name := range names {
			if size += len(name) + sizeOf(raw[i]); size > maxResultSize {
				return nil, false, ErrTooLarge
			}
			if data, ok := raw[i].([]byte); ok && s.Kind == SQLite {
				row[name] = base64.StdEncoding.EncodeToString(data) // any of its columns may hold bytes
			} else if row[name], err = types[i].decode(raw[i]); err != nil {
				return nil, false, fmt.Errorf("column %s: %w", name, err)
			}
		}
		list = append(list, row)
	}
	return list, false, rows.Err()
}

func (s *Source) resultColumns(rows *sql.Rows, table *Table) (names []string, types []columnType, err error) {
	columns, err := rows.ColumnTypes()
	for _, column := range columns {
		name, typed := column.Name(), s.dialect.typeOf(column.DatabaseTypeName())
		if slices.Contains(names, name) {
			return nil, nil, fmt.Errorf("two columns of the result are called %s; rename one with AS", name)
		}
		if table != nil && table.Column(name) != nil {
			typed = table.Column(name).columnType
		}
		names, types = append(names, name), append(types, typed)
	}
	return names, types, err
}

func sizeOf(raw any) int {
	switch raw := raw.(type) {
	case string:
		return len(raw)
	case []byte:
		return len(raw)
	}
	return 8
}
