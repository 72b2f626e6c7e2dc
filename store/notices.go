package store

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
)

// Notice is something that a pass tells the execution's starter.
type Notice struct {
	ID   string
	Body []byte
	// Place is known once it has been read back.
	Place NoticePlace
}

// NoticePlace orders the notices of a stream as their commits became visible.
type NoticePlace struct{ Tick, Ordinal int64 }

// Lane is a counter that moves on with each commit to the streams that fall in it.
type Lane uint16

// LaneOf gives the lane of a starter's streams.
func LaneOf(starter *jobs.Starter) Lane {
	return Lane(crc32.ChecksumIEEE([]byte(cmp.Or(starter.Conversation, starter.Execution))))
}

// advanceLane takes its locks in one order, so that commits do not deadlock.
var advanceLane = &statement{
	sql: `INSERT INTO notice_lanes (lane, tick) SELECT DISTINCT r.lane, 1 FROM {rows} WHERE true ORDER BY r.lane
		ON CONFLICT (lane) DO UPDATE SET tick = notice_lanes.tick + 1`,
	columns: []column{{"id", text}, {"lane", number}},
}

// A child may still speak while it is being cancelled, after the started execution has been deleted.
const starterIsKept = ` WHERE EXISTS (SELECT 1 FROM executions WHERE executions.id = r.id)`

var insertNotice = &statement{
	sql: `INSERT INTO notices (execution_id, tick, ordinal, id, source_id, conversation, workflow, body)
		SELECT r.id, (SELECT tick FROM notice_lanes WHERE lane = r.lane), r.ordinal, r.notice, r.source, NULLIF(r.conversation, ''), r.workflow, r.body
		FROM {rows}` + starterIsKept,
	columns: []column{
		{"id", text}, {"lane", number}, {"ordinal", number}, {"notice", text}, {"source", text}, {"conversation", text}, {"workflow", text}, {"body", bytea},
	},
}

func (s *Store) addNotices(w *write, pass Pass) {
	if len(pass.Notices) == 0 {
		return
	}
	starter := pass.Execution.Starter
	lane := int64(LaneOf(starter))
	w.rest.add(advanceLane, []any{starter.Execution, lane})
	for _, notice := range pass.Notices {
		// A tick belongs to one transaction, so this server's own count orders it.
		w.rest.add(insertNotice, []any{starter.Execution, lane, s.noticed.Add(1), notice.ID, w.id, starter.Conversation, starter.Workflow, notice.Body})
		w.size += len(notice.Body)
	}
	if starter.Webhook != nil {
		w.rest.add(queueWebhook, []any{starter.Execution, starter.Webhook, int64(len(pass.Notices)), micros(pass.Execution.UpdatedAt)})
	}
}

// NoticeFilter chooses a stretch of a stream.
type NoticeFilter struct {
	// Started names an execution's stream; without it the stream is the Conversation's.
	Started, Conversation string
	// Source, if set, is the only execution whose notices are chosen.
	Source string
	// Workflows, if there are any, are those whose starts are chosen.
	Workflows []string
	After     NoticePlace
	Limit     int
}

// Notices reads a stretch of a stream, and reports whether more may follow at
// once. A stretch of large notices is shorter.
func (s *Store) Notices(ctx context.Context, filter NoticeFilter) (list []Notice, more bool, err error) {
	query := s.reader.NewSelect().Table("notices").Column("id", "tick", "ordinal", "body").
		Where("(tick, ordinal) > (?, ?)", filter.After.Tick, filter.After.Ordinal).Order("tick", "ordinal").Limit(int64(filter.Limit))
	if filter.Started != "" {
		query.Where("execution_id = ?", filter.Started)
	} else {
		query.Where("conversation = ?", filter.Conversation)
	}
	if filter.Source != "" {
		query.Where("source_id = ?", filter.Source)
	}
	if len(filter.Workflows) > 0 {
		query.Where("workflow IN (?)", bun.List(filter.Workflows))
	}
	rows, err := query.Rows(ctx)
	if err != nil {
		return nil, false, s.wrap("reading notices", err)
	}
	defer rows.Close()
	size := 0
	for size < maxNoticeBytes && rows.Next() {
		var n Notice
		if err := rows.Scan(&n.ID, &n.Place.Tick, &n.Place.Ordinal, &n.Body); err != nil {
			return nil, false, s.wrap("reading notices", err)
		}
		list, size = append(list, n), size+len(n.Body)
	}
	return list, len(list) == filter.Limit || size >= maxNoticeBytes, s.wrap("reading notices", rows.Err())
}

// maxNoticeBytes ends a stretch early.
const maxNoticeBytes = 1 << 20

// Ticks tells how far some lanes have come.
func (s *Store) Ticks(ctx context.Context, lanes []Lane) (map[Lane]int64, error) {
	ticks := map[Lane]int64{}
	for some := range slices.Chunk(lanes, 1000) {
		var rows []struct{ Lane, Tick int64 }
		if err := s.reader.NewRaw("SELECT lane, tick FROM notice_lanes WHERE lane IN (?)", bun.List(some)).Scan(ctx, &rows); err != nil {
			return nil, s.wrap("looking for notices", err)
		}
		for _, row := range rows {
			ticks[Lane(row.Lane)] = row.Tick
		}
	}
	return ticks, nil
}

// OpenRequests reads an execution's open requests, with their secrets masked.
func (s *Store) OpenRequests(ctx context.Context, id string) ([]jobs.Request, error) {
	row, err := s.records.row(ctx, id)
	if err != nil {
		return nil, err
	}
	d := s.decoder(ctx, id)
	snapshot := d.snapshot(row.state)
	if snapshot == nil || d.err != nil {
		return nil, d.finish()
	}
	return snapshot.OpenRequests()
}

// Descendants lists up to limit unfinished executions under one, the nearest first.
func (s *Store) Descendants(ctx context.Context, id string, limit int) (ids []string, err error) {
	err = s.reader.NewRaw(`WITH RECURSIVE under (id) AS (
			SELECT id FROM executions WHERE parent_id = ?0 AND slot IS NOT NULL
			UNION SELECT e.id FROM executions AS e JOIN under ON e.parent_id = under.id WHERE e.slot IS NOT NULL)
		SELECT id FROM under LIMIT ?1`, id, limit).Scan(ctx, &ids)
	return ids, s.wrap("listing children", err)
}
