// Package batch lets concurrent callers share a trip to a database or a server.
// It has no timer: a lane that comes free takes whatever has queued up.
package batch

import (
	"context"
	"slices"
	"sync"
)

// Group runs items in batches, on a few lanes. Set its fields before the first Add.
type Group[T any] struct {
	// Lanes is how many batches may be under way at once.
	Lanes int
	// Fit says how many of the queued items, at least one, make the next batch.
	Fit func(queue []T) int
	// Run must answer each item, which is how its caller learns the outcome.
	Run func(context.Context, []T)

	mu      sync.Mutex
	queue   []T
	busy    int
	closed  bool
	running sync.WaitGroup
}

// UpTo is a Fit for batches of at most limit items.
func UpTo[T any](limit int) func([]T) int {
	return func(queue []T) int { return min(len(queue), limit) }
}

// Add has an item run in a batch that begins after the call, and reports false if the
// group is closed. If a lane is free the caller runs the item itself, under its own
// context, which spares it two changes of goroutine. Otherwise Add does not wait.
func (g *Group[T]) Add(ctx context.Context, item T) bool {
	g.mu.Lock()
	switch {
	case g.closed:
		g.mu.Unlock()
		return false
	case g.busy == g.Lanes:
		g.queue = append(g.queue, item)
		g.mu.Unlock()
		return true
	}
	g.busy++
	g.running.Add(1)
	g.mu.Unlock()

	defer g.handOver()
	g.Run(ctx, []T{item})
	return true
}

// handOver leaves a caller's lane to a goroutine, for as long as there is a queue.
func (g *Group[T]) handOver() {
	if items := g.next(); items != nil {
		go func() {
			for ; items != nil; items = g.next() {
				g.Run(context.Background(), items)
			}
		}()
	}
}

// next gives a lane its next batch, or frees it and gives nil.
func (g *Group[T]) next() []T {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.queue) == 0 {
		g.busy--
		g.running.Done()
		return nil
	}
	items := slices.Clone(g.queue[:g.Fit(g.queue)])
	g.queue = slices.Delete(g.queue, 0, len(items))
	return items
}

// Close refuses further items, and waits until those before have been run.
func (g *Group[T]) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.running.Wait()
}
