package nodes

import (
	"cmp"
	"math"
	"time"
)

// The defaults of a [Retry].
const (
	DefaultRetryDelay    = time.Second
	DefaultRetryMaxDelay = time.Hour
	DefaultRetryFactor   = 2.0
)

// Retry says how often a node is tried, and how long to wait in between.
type Retry struct {
	// Attempts counts the first one too: from 1 to [MaxAttempts].
	Attempts int `json:"attempts"`
	// Delay is the wait after the first failure. Nil means [DefaultRetryDelay],
	// and zero means at once.
	Delay *Duration `json:"delay,omitzero"`
	// MaxDelay is the longest wait. Zero means [DefaultRetryMaxDelay], or Delay
	// if that is longer.
	MaxDelay Duration `json:"maxDelay,omitzero"`
	// Factor multiplies the wait after each further failure, and is at least 1.
	// Zero means [DefaultRetryFactor].
	Factor float64 `json:"factor,omitzero"`
}

// Backoff is the wait, before jitter, that follows the given number of failed
// attempts: Delay after one, Delay times Factor after two, and so on up to
// MaxDelay.
func (r *Retry) Backoff(failedAttempts int) time.Duration {
	delay := DefaultRetryDelay
	if r.Delay != nil {
		delay = time.Duration(*r.Delay)
	}
	if delay <= 0 {
		return 0
	}
	limit := cmp.Or(time.Duration(r.MaxDelay), max(DefaultRetryMaxDelay, delay))
	growth := math.Pow(cmp.Or(r.Factor, DefaultRetryFactor), float64(max(failedAttempts, 1)-1))
	if wait := float64(delay) * growth; wait < float64(limit) {
		return time.Duration(wait)
	}
	return limit
}
