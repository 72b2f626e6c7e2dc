package store

import (
	"database/sql"
	"strings"

	"github.com/uptrace/bun"
)

// whereSet adds a condition unless its value is zero.
func whereSet[T comparable](query *bun.SelectQuery, condition string, value T) {
	if value != *new(T) {
		query.Where(condition, value)
	}
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// orNoRows gives sql.ErrNoRows for a statement that has changed nothing.
func orNoRows(result sql.Result, err error) error {
	changed, err := affected(result, err)
	if err == nil && changed == 0 {
		return sql.ErrNoRows
	}
	return err
}

// unionOf gives SQL that joins so many queries, at least one, which are its arguments.
func unionOf(count int) string { return "?" + strings.Repeat(" UNION ALL ?", count-1) }
