package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Query asks for rows of a table.
type Query struct {
	Table string
	// Columns is empty for all of them.
	Columns []string
	Filter  Filter
	// Sort is followed by the primary key, so that pages neither overlap nor skip.
	Sort          []Order
	Limit, Offset int
}

// Order sorts by a column. Nulls count as the greatest values.
type Order struct {
	Column     string
	Descending bool
}

// Select gives rows as objects, and reports whether more follow them.
func (s *Session) Select(ctx context.Context, query Query) (rows []any, more bool, err error) {
	names := query.Filter.columns(slices.Clone(query.Columns))
	for _, order := range query.Sort {
		names = append(names, order.Column)
	}
	table, err := s.Table(ctx, query.Table, names...)
	if err != nil {
		return nil, false, err
	}
	b := s.source.builder()
	where, err := query.Filter.where(b, table)
	if err != nil {
		return nil, false, err
	}
	columns := "*"
	if len(query.Columns) > 0 {
		columns = b.names(query.Columns)
	}
	text := fmt.Sprintf("SELECT %s FROM %s%s%s LIMIT %d OFFSET %d", columns, table.sql, where, s.orderBy(table, query.Sort), query.Limit+1, query.Offset)
	return s.query(ctx, text, b.args, table, query.Limit)
}

func (b *builder) names(columns []string) string {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = b.quote(name)
	}
	return strings.Join(quoted, ", ")
}

func (s *Session) orderBy(table *Table, sort []Order) string {
	d := s.source.dialect
	var terms []string
	for _, order := range sort {
		column, term, direction := table.Column(order.Column), d.quote(order.Column), pick(order.Descending, " DESC", "")
		// Only where it is needed, since it keeps an index from being used.
		if column.nullable && s.source.Kind != Postgres {
			terms = append(terms, term+" IS NULL"+direction)
		}
		if column.temporal() {
			term = d.moment(term)
		}
		terms = append(terms, term+direction)
	}
	for _, name := range table.Key() {
		terms = append(terms, d.quote(name))
	}
	if terms == nil {
		return ""
	}
	return " ORDER BY " + strings.Join(terms, ", ")
}

// Aggregation asks for one value from many rows.
type Aggregation struct {
	Table string
	// Function is count, sum, avg, min or max. A count needs no column.
	Function, Column string
	Distinct         bool
	Filter           Filter
}

var aggregates = []string{"count", "sum", "avg", "min", "max"}

// Aggregate gives the value, which for no rows is 0 for a count or a sum, and otherwise null.
func (s *Session) Aggregate(ctx context.Context, a Aggregation) (any, error) {
	if !slices.Contains(aggregates, a.Function) {
		return nil, fmt.Errorf("unknown function %.40q", a.Function)
	}
	if a.Column == "" && (a.Function != "count" || a.Distinct) {
		return nil, errors.New("there is no column to aggregate")
	}
	names := a.Filter.columns(nil)
	if a.Column != "" {
		names = append(names, a.Column)
	}
	table, err := s.Table(ctx, a.Table, names...)
	if err != nil {
		return nil, err
	}
	b := s.source.builder()
	where, err := a.Filter.where(b, table)
	if err != nil {
		return nil, err
	}
	result, operand, adds := Column{Name: "result", columnType: columnType{sort: sortDecimal}}, "*", a.Function == "sum" || a.Function == "avg"
	if column := table.Column(a.Column); column != nil {
		operand = pick(a.Distinct, "DISTINCT ", "") + b.quote(a.Column)
		switch {
		case adds && !column.numeric() && column.sort != sortAny:
			return nil, fmt.Errorf("column %s does not hold numbers", a.Column)
		case a.Function == "avg":
			operand += " * 1.000000000000" // MySQL keeps only four places more than it is given
		case a.Function == "min" || a.Function == "max":
			result.columnType = column.columnType
		}
	}
	rows, _, err := s.query(ctx, "SELECT "+a.Function+"("+operand+") AS result FROM "+table.sql+where, b.args, &Table{Columns: []Column{result}}, 1)
	if err != nil {
		return nil, err
	}
	value := rows[0].(map[string]any)[result.Name]
	if value == nil && a.Function == "sum" {
		return 0, nil
	}
	if number, ok := value.(float64); ok && adds && s.source.Kind == SQLite {
		// SQLite adds decimals as floats, of which 15 digits are sound.
		return result.decodeText(strconv.FormatFloat(number, 'g', 15, 64))
	}
	return value, nil
}
