package engine

import (
	"sync"
)

// The most outside work that a server has under way. What has no room waits in
// the database, and one workflow cannot take all of it.
const (
	MaxWork            = 4096
	maxWorkPerWorkflow = 1024
)

// The last of a server's room is kept for the workflows that have little under
// way, so that a few which hang cannot take all of it between them.
const (
	reservedWork = 512
	littleWork   = 16
)

// capacity counts a server's outside work.
type capacity struct {
	mu         sync.Mutex
	total      int
	byWorkflow map[string]int
}

func newCapacity() *capacity { return &capacity{byWorkflow: map[string]int{}} }

func (c *capacity) used() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}

// room is one runner's share of the capacity.
type room struct {
	capacity *capacity
	workflow string
	held     int
}

func (r *room) take(c *capacity, workflow string) bool {
	if r.held == 0 {
		r.capacity, r.workflow = c, workflow
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	used := c.byWorkflow[r.workflow]
	if c.total >= MaxWork || used >= maxWorkPerWorkflow || c.total >= MaxWork-reservedWork && used >= littleWork {
		return false
	}
	r.add(1)
	return true
}

// keep gives back all but what the runner is using.
func (r *room) keep(used int) {
	if r.held > used {
		r.capacity.mu.Lock()
		defer r.capacity.mu.Unlock()
		r.add(used - r.held)
	}
}

func (r *room) add(count int) {
	c := r.capacity
	r.held += count
	c.total += count
	if c.byWorkflow[r.workflow] += count; c.byWorkflow[r.workflow] == 0 {
		delete(c.byWorkflow, r.workflow)
	}
}
