package api

import (
	"io"
	"sync/atomic"

	"github.com/trellis-workflow/trellis/engine"
)

const defaultBodyMemory = 128 << 20

// bodyBudgets keep strangers from using up the room of callers who have signed in.
type bodyBudgets struct{ public, private bodyBudget }

func newBodyBudgets(limit int64) *bodyBudgets {
	return &bodyBudgets{bodyBudget{limit: limit}, bodyBudget{limit: limit}}
}

func (b *bodyBudgets) of(route *route) *bodyBudget {
	if route.public {
		return &b.public
	}
	return &b.private
}

// bodyBudget bounds the bytes of request bodies that are held at once.
type bodyBudget struct {
	limit int64
	held  atomic.Int64
}

// bodyShare is one request's part of a budget, held until it has been answered.
type bodyShare struct {
	budget *bodyBudget
	held   int64
}

// take makes room for more of a body. Small bodies have a quarter more room,
// so that large ones cannot crowd them out.
func (s *bodyShare) take(size int64) error {
	limit := s.budget.limit
	if s.held += size; s.held <= smallBodySize {
		limit += limit / 4
	}
	if s.budget.held.Add(size) > limit {
		s.release() // at once, so that of several that meet the limit together some get through
		return engine.ErrOverloaded
	}
	return nil
}

// fits reports whether there is room now for a body of the size.
func (s *bodyShare) fits(size int64) bool { return s.budget.held.Load()+size <= s.budget.limit }

func (s *bodyShare) release() {
	if s.held > 0 {
		s.budget.held.Add(-s.held)
		s.held = 0
	}
}

// meteredBody takes room as bytes arrive, so that announcing a large body and
// then stalling keeps nobody out.
type meteredBody struct {
	io.Reader
	share *bodyShare
}

func (m meteredBody) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if n == 0 {
		return 0, err // the end of a body that has had room all along is not refused
	}
	if refusal := m.share.take(int64(n)); refusal != nil {
		return 0, refusal
	}
	return n, err
}
