package nodes

import "slices"

// Concurrency limits how many executions of a workflow are active at once.
type Concurrency struct {
	Limit int `json:"limit"`
	// Key is a template over input, context and env. Each of its values has the
	// limit to itself.
	Key string `json:"key,omitzero"`
	// Overflow is what happens to a start that finds no room. The default is Queue.
	Overflow Overflow `json:"overflow,omitzero"`
}

// Keyed reports whether there is a limit, and it counts each key apart.
func (c *Concurrency) Keyed() bool { return c != nil && c.Key != "" }

// Cancels reports whether there is a limit, and it cancels executions rather than queue them.
func (c *Concurrency) Cancels() bool {
	return c != nil && (c.Overflow == Drop || c.Overflow == Replace)
}

// Overflow is a way to deal with one execution too many.
type Overflow string

// The ways to deal with one execution too many.
const (
	Queue   Overflow = "queue"   // it waits its turn
	Drop    Overflow = "drop"    // it is cancelled
	Replace Overflow = "replace" // the oldest is cancelled
)

// RateLimit limits how many executions begin in any stretch of time. The rest queue.
type RateLimit struct {
	Limit int      `json:"limit"`
	Per   Duration `json:"per"`
}

// Limited reports whether a start may have to wait its turn.
func (w *Workflow) Limited() bool { return w.Concurrency != nil || w.RateLimit != nil }

func (c *checker) limits(w *Workflow) {
	if limit := w.Concurrency; limit != nil {
		if limit.Limit < 1 {
			c.report("concurrency", "limit", "the limit must be at least 1", "")
		}
		if !slices.Contains([]Overflow{"", Queue, Drop, Replace}, limit.Overflow) {
			c.report("concurrency", "overflow", "unknown overflow "+mention(string(limit.Overflow)), "use queue, drop or replace")
		}
	}
	if rate := w.RateLimit; rate != nil {
		if rate.Limit < 1 {
			c.report("rateLimit", "limit", "the limit must be at least 1", "")
		}
		if rate.Per <= 0 {
			c.report("rateLimit", "per", "a rate limit needs a stretch of time", "give one such as 1m")
		}
	}
}
