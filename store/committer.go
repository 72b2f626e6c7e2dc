package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/internal/batch"
)

// Bounds on one group commit.
const (
	maxBatchWrites = 512
	maxBatchBytes  = 8 << 20
	commitTimeout  = 30 * time.Second
)

// write is one execution's part of a group commit.
type write struct {
	id string
	// fenced writes the execution's row if its revision is the one expected.
	fenced *statement
	row    []any
	// rest is written only if that did.
	rest bulks
	size int
	// resent is set once it has been sent with an unknown outcome.
	resent bool
	done   chan error
}

// committer makes many executions' writes in one transaction.
type committer struct {
	dialect dialect
	writes  batch.Group[*write]
}

func newCommitter(d dialect) *committer {
	c := &committer{dialect: d}
	c.writes = batch.Group[*write]{Lanes: d.writers(), Fit: fitWrites, Run: func(_ context.Context, writes []*write) { c.flush(writes) }}
	return c
}

// commit waits until the write is on disk, or has failed. It takes no context,
// since a caller that left early would not know what it had stored.
func (c *committer) commit(w *write) error {
	w.done = make(chan error, 1)
	if !c.writes.Add(context.Background(), w) {
		return fmt.Errorf("%w: the store is closed", ErrUnavailable)
	}
	return <-w.done
}

func fitWrites(queue []*write) (count int) {
	for size := 0; count < min(len(queue), maxBatchWrites) && size < maxBatchBytes; count++ {
		size += queue[count].size
	}
	return count
}

func (c *committer) flush(writes []*write) {
	// One order on every server, so that batches do not deadlock on each other's rows.
	slices.SortFunc(writes, func(a, b *write) int { return strings.Compare(a.id, b.id) })
	if hasTwins(writes) {
		c.split(writes)
		return
	}
	passed, err := c.write(writes)
	if errors.Is(err, ErrUnavailable) {
		// Sending it again is safe: the fence waits for the first, and lets only one through.
		for _, w := range writes {
			w.resent = true
		}
		passed, err = c.write(writes)
	}
	if err != nil && len(writes) > 1 && !errors.Is(err, ErrUnavailable) {
		c.split(writes)
		return
	}
	for _, w := range writes {
		switch {
		case err != nil || passed[w.id]:
			w.done <- err
		case w.resent:
			w.done <- errInDoubt
		default:
			w.done <- ErrConflict
		}
	}
}

// hasTwins reports whether two writes are for one execution. One statement
// could not tell which of them passed the fence.
func hasTwins(sorted []*write) bool {
	for i := 1; i < len(sorted); i++ {
		if sorted[i].id == sorted[i-1].id {
			return true
		}
	}
	return false
}

// split commits each half apart, so that a bad write ends up failing alone.
func (c *committer) split(writes []*write) {
	c.flush(writes[:len(writes)/2])
	c.flush(writes[len(writes)/2:])
}

func (c *committer) write(writes []*write) (map[string]bool, error) {
	var fenced bulks
	var rest func(map[string]bool) []*bulk
	for _, w := range writes {
		fenced.add(w.fenced, w.row)
		if len(w.rest) > 0 && rest == nil {
			rest = func(passed map[string]bool) []*bulk { return restOf(writes, passed) }
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	passed, err := c.dialect.write(ctx, fenced.inOrder(), rest)
	return passed, wrap(c.dialect, "committing", err)
}

func restOf(writes []*write, passed map[string]bool) bulks {
	var rest bulks
	for _, w := range writes {
		if passed[w.id] {
			for _, b := range w.rest {
				rest.add(b.statement, b.rows...)
			}
		}
	}
	return rest.inOrder()
}
