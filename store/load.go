package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

// The columns of executionRow.fields and recordRow.allFields.
const (
	executionColumns = "id, workflow, version, status, revision, created_at, updated_at, timeout_at, job_count, tags, input, context, output, error, waiting, origin"
	recordColumns    = executionColumns + ", owner, slot, queued, state, history"
)

type executionRow struct {
	id, workflow, status                                  string
	version, jobCount                                     int
	revision, createdAt, updatedAt                        int64
	timeoutAt                                             sql.NullInt64
	tags, input, context, output, failed, waiting, origin []byte
}

func (r *executionRow) fields() []any {
	return []any{
		&r.id, &r.workflow, &r.version, &r.status, &r.revision, &r.createdAt, &r.updatedAt, &r.timeoutAt,
		&r.jobCount, &r.tags, &r.input, &r.context, &r.output, &r.failed, &r.waiting, &r.origin,
	}
}

type recordRow struct {
	executionRow
	owner, slot    sql.NullString
	queued         int
	state, history []byte
}

func (r *recordRow) allFields() []any {
	return append(r.fields(), &r.owner, &r.slot, &r.queued, &r.state, &r.history)
}

// Loaded is all that is needed to go on with an execution. Its secrets are not masked.
type Loaded struct {
	Record    *Record
	Execution jobs.Execution
	// Snapshot is nil once the execution has finished.
	Snapshot *processor.Snapshot
}

// Load reads an execution's live state, and none of its history.
func (s *Store) Load(ctx context.Context, id string) (*Loaded, error) {
	row, err := s.records.row(ctx, id)
	if err != nil {
		return nil, err
	}
	record := &Record{Revision: row.revision, Owner: row.owner.String, Slot: row.slot.String, Queued: row.queued == 1, history: row.history}
	d := s.decoder(ctx, id)
	d.unpacker.Key, d.fetched = s.key, record.packer.Stored
	loaded := &Loaded{Record: record, Execution: d.execution(&row.executionRow), Snapshot: d.snapshot(row.state)}
	record.size, record.tags = d.unpacker.Size, loaded.Execution.Tags
	return loaded, d.finish()
}

// decoder reads the columns of one execution, keeping the first error. It masks
// secrets unless it is given the key.
type decoder struct {
	id       string
	unpacker pack.Unpacker
	fetched  func(hash string)
	err      error
}

func (s *Store) decoder(ctx context.Context, id string) *decoder {
	d := &decoder{id: id}
	d.unpacker.Fetch = func(hashes []string) ([]pack.Blob, error) {
		blobs, err := s.blobs(ctx, id, hashes)
		if d.fetched != nil {
			for _, blob := range blobs {
				d.fetched(blob.Hash)
			}
		}
		return blobs, err
	}
	return d
}

func (s *Store) blobs(ctx context.Context, id string, hashes []string) (all []pack.Blob, err error) {
	for some := range slices.Chunk(hashes, 500) {
		var blobs []pack.Blob
		err := s.reader.NewRaw("SELECT hash, data FROM blobs WHERE execution_id = ? AND hash IN (?)", id, bun.List(some)).Scan(ctx, &blobs)
		if err != nil {
			return nil, s.wrap("reading a large value", err)
		}
		all = append(all, blobs...)
	}
	for i := range all {
		if all[i].Data, err = s2.Decode(nil, all[i].Data); err != nil {
			return nil, fmt.Errorf("reading a large value: %w", err)
		}
	}
	return all, nil
}

func (d *decoder) keep(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) finish() error {
	if d.err != nil {
		return fmt.Errorf("execution %s: %w", d.id, d.err)
	}
	return nil
}

func (d *decoder) value(packed []byte) any {
	if d.err != nil {
		return nil
	}
	value, err := d.unpacker.Value(packed)
	d.keep(err)
	return value
}

func (d *decoder) plain(data []byte, into any) {
	if len(data) > 0 {
		d.keep(json.Unmarshal(data, into))
	}
}

func (d *decoder) execution(row *executionRow) jobs.Execution {
	execution := jobs.Execution{
		ID: row.id, Workflow: row.workflow, Version: row.version, Status: jobs.ExecutionStatus(row.status),
		Input: d.value(row.input), Context: as[map[string]any](d.value(row.context)), Output: d.value(row.output),
		Jobs: row.jobCount, CreatedAt: timeOf(row.createdAt), UpdatedAt: timeOf(row.updatedAt), TimeoutAt: timeOf(row.timeoutAt.Int64),
	}
	d.plain(row.tags, &execution.Tags)
	d.plain(row.origin, &execution.Origin)
	d.plain(row.waiting, &execution.WaitingFor)
	if failure, failed := d.value(row.failed).(map[string]any); failed {
		execution.Error = &jobs.Failure{
			Status: jobs.Status(as[string](failure["status"])), Node: as[string](failure["node"]), Message: as[string](failure["message"]),
		}
	}
	return execution
}

func (d *decoder) snapshot(state []byte) *processor.Snapshot {
	if len(state) == 0 {
		return nil
	}
	shape, values, _ := bytes.Cut(state, []byte("\n"))
	snapshot := &processor.Snapshot{Shape: shape}
	for line := range bytes.Lines(values) {
		snapshot.Values = append(snapshot.Values, d.value(bytes.TrimSuffix(line, []byte("\n"))))
	}
	return snapshot
}
