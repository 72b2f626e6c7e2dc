package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/internal/secrets"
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
	// Slot is the key under which a concurrency limit counts the execution, if it has one.
	Slot string
	// Queued is set until Admit lets the execution begin.
	Queued bool

	tags    map[string]string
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
	// Children are stored with the pass, and so are Messages, which get their place in the outbox.
	Children []Child
	Messages []Message
	// Notices are for the execution's starter.
	Notices []Notice
}

// Child is a new execution that another's pass stores.
type Child struct {
	Record *Record
	Pass   Pass
}

// Commit stores a pass, whole or not at all, and moves the record on. It gives
// ErrConflict if another commit has followed the record or, for a first pass, if
// the id is taken or the catalog has changed. After any error the record is spent.
func (s *Store) Commit(record *Record, pass Pass) error {
	w, err := s.encode(record, pass)
	if err != nil {
		return err
	}
	for _, child := range pass.Children {
		inner, err := s.encode(child.Record, child.Pass)
		if err != nil {
			return err
		}
		w.rest.add(insertChild, inner.row)
		for _, b := range inner.rest {
			w.rest.add(b.statement, b.rows...)
		}
		w.size += inner.size
	}
	if err = s.committer.commit(w); errors.Is(err, errInDoubt) {
		return s.readBack(w)
	}
	return err
}

func (s *Store) encode(r *Record, pass Pass) (*write, error) {
	r.packer.Key, r.packer.Masker = s.key, pass.Masker
	r.Revision++
	r.Owner = pass.Owner
	e, execution := &encoder{packer: &r.packer}, &pass.Execution
	w := &write{id: execution.ID, fenced: updateExecution}

	r.history = e.jobs(slices.Clip(r.history), pass.Settled, execution.CreatedAt)
	if len(r.history) > maxInlineHistory {
		first, last := jobRange(r.history)
		w.rest.add(insertChunk, []any{w.id, r.Revision, int64(first), int64(last), compress(r.history)})
		w.size, r.history = len(r.history), nil
	}
	w.row = r.changingValues(e, pass)
	if r.Revision == 1 {
		w.fenced, w.row = insertExecution, r.appendFirstValues(w.row, e, pass)
		if execution.RetryOf != "" {
			w.rest.add(insertRetry, []any{execution.RetryOf, w.id})
		}
	}
	r.writeTags(w, execution.Tags)
	w.addAttachments(e, pass.Exit)
	s.addNotices(w, pass)
	for i := range pass.Messages {
		m := &pass.Messages[i]
		m.Execution, m.Revision, m.Position = w.id, r.Revision, i
		w.rest.add(insertMessage, []any{w.id, r.Revision, int64(i), m.Kind, m.Target, m.Payload, micros(m.DueAt)})
	}
	for _, blob := range r.packer.Flush() {
		w.rest.add(insertBlob, []any{w.id, blob.Hash, compress(blob.Data)})
		w.size += len(blob.Data)
	}
	r.size = e.size
	w.size += e.size
	if e.err != nil {
		return nil, fmt.Errorf("encoding execution %s: %w", w.id, e.err)
	}
	return w, nil
}

func (r *Record) changingValues(e *encoder, pass Pass) []any {
	execution := &pass.Execution
	return append(make([]any, 0, len(firstColumns)),
		execution.ID, r.Revision, string(execution.Status), pass.Owner, micros(pass.WakeAt),
		micros(execution.CreatedAt), micros(execution.UpdatedAt), micros(execution.TimeoutAt), int64(execution.Jobs),
		e.value(execution.Output), e.failure(execution.Error), e.plain(pass.Masker.Waits(execution.WaitingFor), len(execution.WaitingFor) > 0),
		e.snapshot(pass.Snapshot), r.history, e.plain(execution.Tags, len(execution.Tags) > 0),
	)
}

func (r *Record) appendFirstValues(row []any, e *encoder, pass Pass) []any {
	execution := &pass.Execution
	slot, queued := "", int64(0)
	if !execution.Status.Final() {
		if slot = cmp.Or(r.Slot, commonSlot); r.Queued {
			queued = 1
		}
	}
	var origin []byte
	if !reflect.ValueOf(&execution.Origin).Elem().IsZero() {
		origin = e.plain(execution.Origin, true)
	}
	return append(row, execution.Workflow, int64(execution.Version), e.value(execution.Input),
		e.object(execution.Context), slot, queued, execution.Parent, origin, pass.Catalog)
}

// writeTags keeps the table that tags are searched in up to date.
func (r *Record) writeTags(w *write, tags map[string]string) {
	if maps.Equal(r.tags, tags) {
		return
	}
	if len(r.tags) > 0 {
		w.rest.add(deleteTags, []any{w.id})
	}
	for name, value := range tags {
		w.rest.add(insertTag, []any{w.id, name, value})
	}
	r.tags = tags
}
