package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func Count(t *testing.T, s *Store, table string) (rows int) {
	assert.NoError(t, s.reader.NewRaw("SELECT COUNT(*) FROM "+table).Scan(t.Context(), &rows))
	return rows
}

// TakeChunk occupies the place of a chunk, so that the database refuses the commit that makes it.
func TakeChunk(t *testing.T, s *Store, id string, revision int) {
	_, err := s.writer.ExecContext(t.Context(), "INSERT INTO job_chunks VALUES (?, ?, 0, 0, '')", id, revision)
	assert.NoError(t, err)
}
