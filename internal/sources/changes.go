package sources

import (
	"context"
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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/variables"
)

const (
	// chainSeparator is in no workflow's key.
	chainSeparator = " "
	// watchesAtOnce keeps a statement within every database's limit of columns.
	watchesAtOnce = 500
	// batchSize is the most changes that are read at once.
	batchSize = 2000
	// turnLength is how long a server that has stalled keeps the others from a watch.
	turnLength = 5 * time.Second
)

var errRowTooLarge = fmt.Errorf("the row is larger than the limit of %d MiB", maxResultSize>>20)

// Change is a committed change to one row.
type Change struct {
	// Token is this change's alone, even if the outbox is made anew.
	Token string
	Event string
	// Row is the row as it has become, or as it was if it is deleted. Old is the row before an update.
	Row, Old map[string]any
	// Before and After tell the row from others, by its primary key or else by all of
	// its values. An insert has no Before, and a delete no After.
	Before, After string
	// Chain lists the workflows that led to it, if a data node made it.
	Chain []string
	// Err says why the row cannot be read.
	Err error

	id int
}

// Pending gives the ids of those watches that have changes in the outbox.
func (s *Source) Pending(ctx context.Context, watches []string) (pending []string, err error) {
	for chunk := range slices.Chunk(watches, watchesAtOnce) {
		found, targets, tests := make([]bool, len(chunk)), make([]any, len(chunk)), make([]string, len(chunk))
		for i, watch := range chunk {
			// In the order of the index, or a planner may look through all the rows of other watches.
			targets[i], tests[i] = &found[i], "(SELECT min(id) FROM "+s.outbox.sql+" WHERE watch = '"+watch+"') IS NOT NULL"
		}
		if err := each(ctx, s.reader, "SELECT "+strings.Join(tests, ", "), nil, targets, func() {}); err != nil {
			return nil, err
		}
		for i, watch := range chunk {
			if found[i] {
				pending = append(pending, watch)
			}
		}
	}
	return pending, nil
}

// Backlog is what a drain has left in the outbox.
type Backlog int

// The kinds of backlog.
const (
	// Taken means that another server is draining the watch.
	Taken Backlog = iota
	More
	Empty
)

// Drain hands a watch's oldest changes to start, and takes those that it gives back out
// of the outbox. Servers take turns only to save work: a change may be handed out again.
func (s *Source) Drain(ctx context.Context, watch Watch, start func([]Change) (done []Change, _ error)) (Backlog, error) {
	backlog := Taken
	var startErr error
	lock := fmt.Sprintf("%s%s_%d", s.outbox.triggerPrefix(), watch.ID(), s.pool.host.Clock.Now().Truncate(turnLength).Unix())
	err := s.dialect.ifFree(ctx, s, lock, func(reader, writer querier) error {
		changes, more, err := s.changes(ctx, reader, watch)
		if backlog = Empty; more {
			backlog = More
		}
		if err != nil || len(changes) == 0 {
			return err
		}
		changes, startErr = start(changes)
		return s.acknowledge(ctx, writer, changes)
	})
	return backlog, errors.Join(startErr, err)
}

// changes gives a watch's oldest changes, and reports whether more may follow.
func (s *Source) changes(ctx context.Context, q querier, watch Watch) (changes []Change, more bool, err error) {
	// Afresh, since it may have a new column. If it is gone, its rows are read without their types.
	table, err := s.dialect.describe(ctx, q, watch.Table)
	if err != nil {
		return nil, false, err
	}
	if table == nil {
		table = &Table{}
	}
	bounded := func(row string) string {
		return fmt.Sprintf("CASE WHEN length(%s) <= %d THEN %[1]s END", row, maxResultSize)
	}
	rows, err := q.QueryContext(ctx, fmt.Sprintf("SELECT id, token, event, coalesce(chain, ''), %s, %s FROM %s WHERE watch = '%s' ORDER BY id LIMIT %d",
		bounded("new_row"), bounded("old_row"), s.outbox.sql, watch.ID(), batchSize))
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	reader, size := s.rowReader(table), 0
	for size < maxResultSize && rows.Next() {
		var change Change
		var chain string
		var after, before sql.RawBytes
		if err := rows.Scan(&change.id, &change.Token, &change.Event, &chain, &after, &before); err != nil {
			return nil, false, err
		}
		size += len(after) + len(before)
		change.Chain = strings.Fields(chain)
		reader.fill(&change, after, before)
		changes = append(changes, change)
	}
	return changes, len(changes) == batchSize || size >= maxResultSize, rows.Err()
}

// acknowledge takes changes out of the outbox. It goes by their ids and not by the
// highest, since a transaction that began earlier may commit later.
func (s *Source) acknowledge(ctx context.Context, q querier, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	ids, tokens := make([]string, len(changes)), make([]any, len(changes))
	for i, change := range changes {
		ids[i], tokens[i] = strconv.Itoa(change.id), change.Token
	}
	statement := "DELETE FROM " + s.outbox.sql + " WHERE id IN (" + strings.Join(ids, ",") + ") AND token "
	if s.Kind == MySQL {
		// Given a list, it may scan the table, and so wait for every writer that has yet to commit.
		statement = "DELETE " + s.outbox.sql + " FROM (SELECT " + strings.Join(ids, " AS id UNION ALL SELECT ") + " AS id) done STRAIGHT_JOIN " +
			s.outbox.sql + " FORCE INDEX (PRIMARY) ON " + s.outbox.sql + ".id = done.id WHERE token "
	}
	b := s.builder()
	statement += b.in(b, false, tokens)
	_, err := q.ExecContext(ctx, statement, b.args...)
	return err
}

// rowReader reads the rows that triggers wrote.
type rowReader struct {
	dialect dialect
	types   map[string]columnType
	key     []string
}

func (s *Source) rowReader(table *Table) rowReader {
	r := rowReader{s.dialect, map[string]columnType{}, table.Key()}
	for _, column := range table.Columns {
		r.types[column.Name] = column.columnType
	}
	return r
}

func (r rowReader) fill(change *Change, after, before []byte) {
	if change.Event == Delete {
		after = before
	}
	if change.Row, change.Err = r.read(after); change.Err == nil && change.Event == Update {
		change.Old, change.Err = r.read(before)
	}
	switch change.Event {
	case Insert:
		change.After = r.identify(change.Row, after)
	case Update:
		change.Before, change.After = r.identify(change.Old, before), r.identify(change.Row, after)
	case Delete:
		change.Before = r.identify(change.Row, before)
	}
}

func (r rowReader) identify(row map[string]any, captured []byte) (identity string) {
	if r.key == nil {
		return string(captured)
	}
	for _, name := range r.key {
		identity += variables.Text(row[name]) + "\x00"
	}
	return identity
}

func (r rowReader) read(data []byte) (map[string]any, error) {
	if data == nil {
		return nil, errRowTooLarge
	}
	value, err := variables.Decode(data)
	row, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("the row cannot be read: %w", err)
	}
	for name, captured := range row {
		t, known := r.types[name]
		if !known {
			t.sort = sortAny
		}
		if row[name], err = r.dialect.decodeCaptured(t, captured); err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
	}
	return row, nil
}

// rowsOf names the new and the old row, where the event has them.
func rowsOf(event string) [2]string {
	return [2]string{pick(event != Delete, "NEW", ""), pick(event != Insert, "OLD", "")}
}

// memberName is a column's name in JSON, with its colon.
func memberName(column Column) string {
	name, _ := json.Marshal(column.Name, jsontext.AllowInvalidUTF8(true)) // text always encodes
	return string(name) + ":"
}

// MySQL's and SQLite's own JSON loses digits and refuses bytes, so their triggers
// write each value as text behind one of these.
const (
	tagText   = "t"
	tagBytes  = "b"
	tagNumber = "n"
)

func (t columnType) decodeTagged(value any) (any, error) {
	tagged, _ := value.(string)
	if tagged == "" {
		return nil, nil
	}
	switch tag, text := tagged[:1], tagged[1:]; tag {
	case tagBytes:
		data, err := hex.DecodeString(text)
		return base64.StdEncoding.EncodeToString(data), err
	case tagNumber:
		if whole, err := strconv.Atoi(text); err == nil {
			return t.decode(whole)
		}
		number, err := strconv.ParseFloat(text, 64)
		if err != nil && !math.IsInf(number, 0) {
			return nil, errors.New("the number cannot be read")
		}
		return t.decode(number)
	default:
		return t.decodeText(text)
	}
}
