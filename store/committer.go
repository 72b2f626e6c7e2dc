package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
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

// committer makes many executions' writes in one transaction. It has no timer:
// a writer that is free takes whatever has queued up.
type committer struct {
	dialect dialect
	writers sync.WaitGroup

	mu     sync.Mutex
	queued *sync.Cond
	queue  []*write
	closed bool
}

func newCommitter(d dialect) *committer {
	c := &committer{dialect: d}
	c.queued = sync.NewCond(&c.mu)
	for range d.writers() {
		c.writers.Go(func() {
			for batch := c.take(); len(batch) > 0; batch = c.take() {
				c.flush(batch)
			}
		})
	}
	return c
}

// commit waits until the write is on disk, or has failed. It takes no context,
// since a caller that left early would not know what it had stored.
func (c *committer) commit(w *write) error {
	w.done = make(chan error, 1)
	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		return fmt.Errorf("%w: the store is closed", ErrUnavailable)
	}
	c.queue = append(c.queue, w)
	c.mu.Unlock()
	c.queued.Signal()
	return <-w.done
}

func (c *committer) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.queued.Broadcast()
	c.writers.Wait()
}

// take waits for writes, and gives none once the committer is closed and drained.
func (c *committer) take() []*write {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 && !c.closed {
		c.queued.Wait()
	}
	count, size := 0, 0
	for count < min(len(c.queue), maxBatchWrites) && size < maxBatchBytes {
		size += c.queue[count].size
		count++
	}
	batch := slices.Clone(c.queue[:count])
	c.queue = slices.Delete(c.queue, 0, count)
	return batch
}

func (c *committer) flush(batch []*write) {
	// One order on every server, so that batches do not deadlock on each other's rows.
	slices.SortFunc(batch, func(a, b *write) int { return strings.Compare(a.id, b.id) })
	if hasTwins(batch) {
		c.split(batch)
		return
	}
	passed, err := c.write(batch)
	if errors.Is(err, ErrUnavailable) {
		// Sending it again is safe: the fence waits for the first, and lets only one through.
		for _, w := range batch {
			w.resent = true
		}
		passed, err = c.write(batch)
	}
	if err != nil && len(batch) > 1 && !errors.Is(err, ErrUnavailable) {
		c.split(batch)
		return
	}
	for _, w := range batch {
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
func (c *committer) split(batch []*write) {
	c.flush(batch[:len(batch)/2])
	c.flush(batch[len(batch)/2:])
}

func (c *committer) write(batch []*write) (map[string]bool, error) {
	var fenced bulks
	var rest func(map[string]bool) []*bulk
	for _, w := range batch {
		fenced.add(w.fenced, w.row)
		if len(w.rest) > 0 && rest == nil {
			rest = func(passed map[string]bool) []*bulk { return restOf(batch, passed) }
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	passed, err := c.dialect.write(ctx, fenced.inOrder(), rest)
	return passed, wrap(c.dialect, "committing", err)
}

func restOf(batch []*write, passed map[string]bool) bulks {
	var rest bulks
	for _, w := range batch {
		if passed[w.id] {
			for _, b := range w.rest {
				rest.add(b.statement, b.rows...)
			}
		}
	}
	return rest.inOrder()
}
