package sources

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Insert adds a row, and gives it as it is stored.
func (s *Session) Insert(ctx context.Context, name string, values map[string]any) (any, error) {
	columns := slices.Sorted(maps.Keys(values))
	table, err := s.writable(ctx, name, columns)
	if err != nil {
		return nil, err
	}
	b := s.source.builder()
	marks, err := b.assigned(table, columns, values)
	if err != nil {
		return nil, err
	}
	text := "INSERT INTO " + table.sql + " (" + b.names(columns) + ") VALUES (" + strings.Join(marks, ", ") + ")"
	if len(columns) == 0 && s.source.Kind != MySQL {
		text = "INSERT INTO " + table.sql + " DEFAULT VALUES"
	}
	if !s.source.returning {
		return s.insertAndFind(ctx, table, text, b.args, values)
	}
	rows, _, err := s.query(ctx, text+" RETURNING *", b.args, table, 1)
	if err != nil || len(rows) == 0 { // a trigger may have turned it away
		return nil, err
	}
	return rows[0], nil
}

// insertAndFind reads the new row by its key. Without one, only the given values are known.
func (s *Session) insertAndFind(ctx context.Context, table *Table, text string, args []any, values map[string]any) (any, error) {
	if _, err := s.exec(ctx, text, args); err != nil {
		return nil, err
	}
	b := s.source.builder()
	var tests []string
	for _, name := range table.Key() {
		column, value := table.Column(name), "LAST_INSERT_ID()"
		switch given := values[name]; {
		case given != nil && (given != 0 || !column.counted):
			encoded, _ := column.encode(b.dialect, given) // it has just been inserted
			value = b.value(encoded)
		case !column.counted:
			return values, nil
		}
		tests = append(tests, b.quote(name)+" = "+value)
	}
	if tests == nil {
		return values, nil
	}
	rows, _, err := s.query(ctx, "SELECT * FROM "+table.sql+" WHERE "+strings.Join(tests, " AND "), b.args, table, 1)
	if err != nil || len(rows) == 0 {
		return values, err
	}
	return rows[0], nil
}

// Update sets columns in the rows that match, and gives their number.
func (s *Session) Update(ctx context.Context, name string, filter Filter, values map[string]any) (int, error) {
	if err := filter.requireNarrow(); err != nil {
		return 0, err
	}
	if len(values) == 0 {
		return 0, errors.New("there are no values to set")
	}
	columns := slices.Sorted(maps.Keys(values))
	table, err := s.writable(ctx, name, filter.columns(slices.Clone(columns)))
	if err != nil {
		return 0, err
	}
	b := s.source.builder()
	marks, err := b.assigned(table, columns, values)
	if err != nil {
		return 0, err
	}
	for i, column := range columns {
		marks[i] = b.quote(column) + " = " + marks[i]
	}
	where, err := filter.where(b, table)
	if err != nil {
		return 0, err
	}
	return s.exec(ctx, "UPDATE "+table.sql+" SET "+strings.Join(marks, ", ")+where, b.args)
}

// Delete removes the rows that match, and gives their number.
func (s *Session) Delete(ctx context.Context, name string, filter Filter) (int, error) {
	if err := filter.requireNarrow(); err != nil {
		return 0, err
	}
	table, err := s.writable(ctx, name, filter.columns(nil))
	if err != nil {
		return 0, err
	}
	b := s.source.builder()
	where, err := filter.where(b, table)
	if err != nil {
		return 0, err
	}
	return s.exec(ctx, "DELETE FROM "+table.sql+where, b.args)
}

func (s *Session) writable(ctx context.Context, name string, columns []string) (*Table, error) {
	table, err := s.Table(ctx, name, columns...)
	if err == nil && table.unsafe != "" {
		return nil, fmt.Errorf("a write to %s could happen twice: %s", name, table.unsafe)
	}
	return table, err
}

// assigned binds the values that are to be stored in the columns.
func (b *builder) assigned(table *Table, columns []string, values map[string]any) ([]string, error) {
	marks := make([]string, len(columns))
	for i, name := range columns {
		column := table.Column(name)
		value, err := column.encode(b.dialect, values[name])
		if err != nil {
			return nil, err
		}
		if _, fraction := value.(float64); fraction && column.sort == sortInteger {
			return nil, fmt.Errorf("column %s: want a whole number, which this would be rounded to", name)
		}
		marks[i] = b.value(value)
	}
	return marks, nil
}
