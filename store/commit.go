package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

// Record is a place in an execution's sequence of commits: what the next one
// must follow. The zero Record is that of an execution not stored yet.
type Record struct {
	// Revision counts the commits so far.
	Revision int64
	// Owner is the server that is running the execution, if any.
	Owner string

	history []byte
	packer  pack.Packer
	size    int
}

// Large reports whether the execution holds much data.
func (r *Record) Large() bool { return r.packer.HasBlobs() || r.size > pack.BlobSize }

// Pass is what one commit stores.
type Pass struct {
	*processor.Exit
	// Owner is the server that will see the execution through, if it needs one.
	Owner string
	// WakeAt is when it is to be given out by Due, or zero.
	WakeAt time.Time
	// Catalog is the revision of the catalog that a first pass ran with.
	Catalog int64
	Masker  *secrets.Masker
}

// Commit stores a pass, whole or not at all, and moves the record on. It gives
// ErrConflict if another commit has followed the record or, for a first pass, if
// the id is taken or the catalog has changed. After any error the record is spent.
func (s *Store) Commit(record *Record, pass Pass) error {
	record.packer.Key, record.packer.Masker = s.key, pass.Masker
	record.Revision++
	record.Owner = pass.Owner
	e := encoder{packer: &record.packer}
	w := record.encode(&e, pass)
	if e.err != nil {
		return fmt.Errorf("encoding execution %s: %w", w.id, e.err)
	}
	return s.committer.commit(w)
}

func (r *Record) encode(e *encoder, pass Pass) *write {
	execution := &pass.Execution
	w := &write{id: execution.ID, fenced: updateExecution}
	r.history = e.jobs(slices.Clip(r.history), pass.Settled, execution.CreatedAt)
	if len(r.history) > maxInlineHistory {
		first, last := jobRange(r.history)
		w.rest.add(insertChunk, []any{w.id, r.Revision, int64(first), int64(last), s2.Encode(nil, r.history)})
		w.size, r.history = len(r.history), nil
	}
	w.row = r.changingValues(e, pass)
	if r.Revision == 1 {
		w.fenced = insertExecution
		w.row = append(w.row, execution.Workflow, int64(execution.Version), micros(execution.CreatedAt),
			e.plain(execution.Tags, len(execution.Tags)), e.value(execution.Input), e.object(execution.Context), pass.Catalog)
		for name, value := range execution.Tags {
			w.rest.add(insertTag, []any{w.id, name, value})
		}
	}
	for _, blob := range r.packer.Flush() {
		w.rest.add(insertBlob, []any{w.id, blob.Hash, s2.Encode(nil, blob.Data)})
		w.size += len(blob.Data)
	}
	r.size = e.size
	w.size += e.size
	return w
}

func (r *Record) changingValues(e *encoder, pass Pass) []any {
	execution := &pass.Execution
	return append(make([]any, 0, len(insertExecution.columns)),
		execution.ID, r.Revision, string(execution.Status), pass.Owner, micros(pass.WakeAt),
		micros(execution.UpdatedAt), micros(execution.TimeoutAt), int64(execution.Jobs),
		e.value(execution.Output), e.failure(execution.Error), e.plain(execution.WaitingFor, len(execution.WaitingFor)),
		e.snapshot(pass.Snapshot), r.history,
	)
}

// encoder makes the columns of one commit, keeping the first error.
type encoder struct {
	packer *pack.Packer
	size   int
	err    error
}

func (e *encoder) keep(data []byte, err error) []byte {
	if e.err == nil {
		e.err = err
	}
	return data
}

func (e *encoder) append(dst []byte, value any) []byte { return e.keep(e.packer.Append(dst, value)) }

func (e *encoder) value(value any) []byte {
	if value == nil {
		return nil
	}
	packed := e.append(make([]byte, 0, 64), value)
	e.size += len(packed)
	return packed
}

func (e *encoder) object(object map[string]any) []byte {
	if len(object) == 0 {
		return nil
	}
	return e.value(object)
}

// plain encodes a list or map that holds none of the execution's values.
func (e *encoder) plain(collection any, length int) []byte {
	if length == 0 {
		return nil
	}
	return e.keep(json.Marshal(collection))
}

func (e *encoder) failure(failure *jobs.Failure) []byte {
	if failure == nil {
		return nil
	}
	return e.value(map[string]any{"status": string(failure.Status), "node": failure.Node, "message": failure.Message})
}

// snapshot writes the shape, and then each value on a line of its own.
func (e *encoder) snapshot(snapshot *processor.Snapshot) []byte {
	if snapshot == nil {
		return nil
	}
	state := append(make([]byte, 0, len(snapshot.Shape)+128*len(snapshot.Values)), snapshot.Shape...)
	for _, value := range snapshot.Values {
		state = e.append(append(state, '\n'), value)
	}
	e.size += len(state)
	return state
}
