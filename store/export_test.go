package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func CountRows(t *testing.T, s *Store, table string) (rows int) {
	assert.NoError(t, s.reader.NewRaw("SELECT COUNT(*) FROM "+table).Scan(t.Context(), &rows))
	return rows
}

// TakeChunk occupies the place of a chunk, so that the database refuses the commit that makes it.
func TakeChunk(t *testing.T, s *Store, id string, revision int) {
	_, err := s.writer.ExecContext(t.Context(), "INSERT INTO job_chunks VALUES (?, ?, 0, 0, '')", id, revision)
	assert.NoError(t, err)
}

var ExecutionTables = executionTables

func TablesWithColumn(t *testing.T, sqliteStore *Store, name string) (tables []string) {
	assert.NoError(t, sqliteStore.reader.NewRaw(`SELECT t.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' AND c.name = ?`, name).Scan(t.Context(), &tables))
	return tables
}

func BoundLogAt(sqliteStore *Store, size int64) { sqliteStore.dialect.(*sqlite).maxLogSize = size }

// BeginRead holds a snapshot until end is called.
func BeginRead(t *testing.T, s *Store) (end func()) {
	rows, err := s.reader.QueryContext(t.Context(), "SELECT name FROM sqlite_schema")
	assert.NoError(t, err)
	rows.Next()
	return func() { assert.NoError(t, rows.Close()) }
}
