package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/nodes"
)

// schemaAge is how long a table's columns are trusted when nothing speaks against them.
const schemaAge = 10 * time.Second

// Table is a table or a view.
type Table struct {
	Name    string
	Columns []Column

	// sql is the quoted name.
	sql string
	// unsafe says why a write to it cannot be rolled back, if it cannot.
	unsafe string
	view   bool
	readAt time.Time
}

// Column is a column of a table.
type Column struct {
	Name string
	// Key is set on the columns of the primary key.
	Key bool

	columnType
	nullable bool
	// counted is set on MySQL's AUTO_INCREMENT column.
	counted bool
}

// The types of column that tell a time without a zone.
const (
	TypeDate     = "date"
	TypeDateTime = "datetime"
)

var typeNames = map[valueSort]string{
	sortOther: "other", sortAny: "other",
	sortText: "text", sortInteger: "integer", sortDecimal: "number", sortFloat: "number", sortShort: "number", sortBoolean: "boolean",
	sortDate: TypeDate, sortWallTime: TypeDateTime, sortInstant: "timestamp", sortJSON: "json", sortBytes: "bytes",
}

// Type names what the column holds, in the same words for every database.
func (c *Column) Type() (name string, array bool) { return typeNames[c.sort], c.array }

// Key lists the columns of the primary key.
func (t *Table) Key() (names []string) {
	for _, column := range t.Columns {
		if column.Key {
			names = append(names, column.Name)
		}
	}
	return names
}

// Column gives the named column, or nil.
func (t *Table) Column(name string) *Column {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// Selectable says why the filter cannot be applied to the table.
func (t *Table) Selectable(filter Filter) error { return t.lacks(filter.columns(nil)) }

// lacks names the first of the columns that the table does not have.
func (t *Table) lacks(columns []string) error {
	for _, name := range columns {
		if t.Column(name) != nil {
			continue
		}
		known := make([]string, len(t.Columns))
		for i, column := range t.Columns {
			known[i] = column.Name
		}
		return unknown(fmt.Sprintf("table %s has no column %.200q", t.Name, name), name, known)
	}
	return nil
}

// NameError says that there is no such source, table or column.
type NameError string

func (e NameError) Error() string { return string(e) }

func unknown(message, name string, known []string) error {
	if suggestion := nodes.Suggest(name, known); suggestion != "" {
		message += "; " + suggestion
	}
	return NameError(message)
}

// tableCache holds tables by name.
type tableCache struct{ sync.Map }

// Table gives a table that has the named columns. It asks the database again
// before it says that something is missing.
func (s *Session) Table(ctx context.Context, name string, columns ...string) (*Table, error) {
	source := s.source
	if held, ok := source.tables.Load(name); ok && !s.altered {
		if table := held.(*Table); source.pool.host.Clock.Since(table.readAt) < schemaAge && table.lacks(columns) == nil {
			return table, nil
		}
	}
	table, err := s.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	return table, table.lacks(columns)
}

// CheckTable gives what is wrong with a table: that it is missing, or what check finds.
// A source that is yet to be added, or does not answer, shows nothing to be wrong.
func (p *Pool) CheckTable(ctx context.Context, source, name string, check func(*Table) error) (wrong error) {
	_ = p.Use(ctx, source, func(s *Source) error {
		table, err := s.Session().Describe(ctx, name)
		if err == nil {
			wrong = check(table)
		} else if _, missing := errors.AsType[NameError](err); missing {
			wrong = err
		}
		return nil
	})
	return wrong
}

// Tables lists the source's tables and views, but for Trellis's own.
func (s *Session) Tables(ctx context.Context) (names []string, err error) {
	var name string
	err = each(ctx, s.q, s.source.dialect.tablesSQL(), nil, []any{&name}, func() { names = append(names, name) })
	return slices.DeleteFunc(names, isOwnTable), s.failed(err)
}

// Describe is Table as the database has it now.
func (s *Session) Describe(ctx context.Context, name string) (*Table, error) {
	source := s.source
	if isOwnTable(name) {
		return nil, NameError("the table " + name + " is Trellis's own")
	}
	table, err := source.dialect.describe(ctx, s.q, name)
	if err != nil {
		return nil, s.failed(err)
	}
	if table == nil {
		known, err := s.Tables(ctx)
		if err != nil {
			return nil, err
		}
		return nil, unknown(fmt.Sprintf("source %s has no table %.200q", source.Name, name), name, known)
	}
	table.Name, table.readAt = name, source.pool.host.Clock.Now()
	if !s.altered {
		source.tables.Store(name, table)
	}
	return table, nil
}
