package store

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/internal/batch"
)

// Bounds on reading rows by their ids.
const (
	readLanes     = 3
	maxBatchReads = 256
	readTimeout   = 30 * time.Second
)

// rowReader reads executions' rows by their ids. Reads that come together, as when
// many timers are due, share one query.
type rowReader struct {
	dialect dialect
	query   *sql.Stmt
	fields  func(*recordRow) []any
	reads   batch.Group[*read]
}

type read struct {
	id   string
	row  recordRow
	done chan error
}

func newRowReader(ctx context.Context, d dialect, columns string, fields func(*recordRow) []any) (*rowReader, error) {
	db, _ := d.databases()
	query, err := db.DB.PrepareContext(ctx, "SELECT "+columns+" FROM executions WHERE id "+d.amongList())
	r := &rowReader{dialect: d, query: query, fields: fields}
	r.reads = batch.Group[*read]{Lanes: readLanes, Fit: batch.UpTo[*read](maxBatchReads), Run: r.answer}
	return r, err
}

func (r *rowReader) row(ctx context.Context, id string) (*recordRow, error) {
	own, err := &read{id: id, done: make(chan error, 1)}, sql.ErrNoRows
	// An id that the database would refuse must not fail the reads beside it.
	if utf8.ValidString(id) && !strings.Contains(id, "\x00") {
		r.reads.Add(ctx, own)
		select {
		case err = <-own.done:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, wrap(r.dialect, "execution "+id, err)
	}
	return &own.row, nil
}

func (r *rowReader) answer(ctx context.Context, reads []*read) {
	ids := make([]string, len(reads))
	for i, one := range reads {
		ids[i] = one.id
	}
	found, err := r.fetch(ctx, ids)
	for _, one := range reads {
		if row := found[one.id]; row == nil || err != nil {
			one.done <- cmp.Or(err, sql.ErrNoRows)
		} else {
			one.row = *row
			one.done <- nil
		}
	}
}

func (r *rowReader) fetch(ctx context.Context, ids []string) (map[string]*recordRow, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	rows, err := r.query.QueryContext(ctx, r.dialect.list(ids))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := make(map[string]*recordRow, len(ids))
	for rows.Next() {
		row := &recordRow{}
		if err := rows.Scan(r.fields(row)...); err != nil {
			return nil, err
		}
		found[row.id] = row
	}
	return found, rows.Err()
}
