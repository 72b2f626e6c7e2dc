package store

import (
	"slices"
	"strconv"
	"strings"
)

// statement is SQL that reads its values from a table r, written {rows}, so
// that PostgreSQL can take a whole batch as arrays and SQLite one row at a time.
// Its first column is an execution's id.
type statement struct {
	sql     string
	columns []column
}

type column struct {
	name string
	kind columnKind
}

type columnKind string

const (
	text   columnKind = "text"  // string
	number columnKind = "int8"  // int64
	bytea  columnKind = "bytea" // []byte, where nil is NULL
)

// bulk is a statement with the rows to run it for.
type bulk struct {
	*statement
	rows [][]any
}

// parameters joins what format makes of each column and its parameter.
func (s *statement) parameters(format func(c column, parameter string) string) string {
	parts := make([]string, len(s.columns))
	for i, c := range s.columns {
		parts[i] = format(c, strconv.Itoa(i+1))
	}
	return strings.Join(parts, ", ")
}

// bulks gathers rows by statement.
type bulks []*bulk

func (bs *bulks) add(s *statement, rows ...[]any) {
	for _, b := range *bs {
		if b.statement == s {
			b.rows = append(b.rows, rows...)
			return
		}
	}
	*bs = append(*bs, &bulk{s, slices.Clip(rows)})
}

func (bs bulks) inOrder() bulks {
	slices.SortFunc(bs, func(a, b *bulk) int {
		return slices.Index(commitStatements, a.statement) - slices.Index(commitStatements, b.statement)
	})
	return bs
}
