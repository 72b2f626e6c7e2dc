package engine

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/store"
)

// The types in which the engine sums up.
type (
	NodeSummary = store.NodeSummary
	JobFilter   = store.JobFilter
	Count       = store.Count
	Progress    = store.Progress
)

// maxStretches bounds the stretches of time that Counts divides a period into.
const maxStretches = 500

// Nodes sums an execution's jobs up by node.
func (e *Engine) Nodes(ctx context.Context, id string) ([]NodeSummary, error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	list, err := e.store.Nodes(ctx, id)
	return list, orUnknown(id, err)
}

// JobsWhere is Jobs for those that a filter chooses. It reports whether more follow.
func (e *Engine) JobsWhere(ctx context.Context, id string, filter JobFilter, after, limit int) (page *JobPage, more bool, err error) {
	if filter == (JobFilter{}) {
		page, err = e.Jobs(ctx, id, after, limit)
		return page, err == nil && page.More(), err
	}
	if err := checkID(id); err != nil {
		return nil, false, err
	}
	page, more, err = e.store.JobsWhere(ctx, id, filter, after, limit)
	return page, more, orUnknown(id, err)
}

// Counts sums up, by workflow, status and stretch of time, the executions created
// in a filter's period. By default that is the last day, in one stretch.
func (e *Engine) Counts(ctx context.Context, filter ExecutionFilter, stretch time.Duration) ([]Count, error) {
	if err := checkFilter(filter); err != nil {
		return nil, err
	}
	if filter.Until.IsZero() {
		filter.Until = e.now().Add(time.Microsecond)
	}
	if filter.Since.IsZero() {
		filter.Since = filter.Until.Add(-24 * time.Hour)
	}
	period := max(filter.Until.Sub(filter.Since), time.Second)
	if stretch == 0 {
		stretch = period
	}
	if stretch < time.Second || period/stretch > maxStretches {
		return nil, invalid("by", "a stretch is at least a second, and the period may hold at most %d", maxStretches)
	}
	return e.store.Counts(ctx, filter, stretch)
}

const (
	followEvery = 250 * time.Millisecond
	// followed is how many of the newest executions Follow watches.
	followed = 100
)

// Follow gives the progress of one execution or, if id is empty, of the newest
// that a filter chooses: at first all of it, and then, a few times a second, what
// has changed, which may be nothing. It ends with ctx or with an error.
func (e *Engine) Follow(ctx context.Context, id string, filter ExecutionFilter) iter.Seq2[[]Progress, error] {
	filter.Limit = followed
	read := func() ([]Progress, error) { return e.store.Newest(ctx, filter) }
	if id != "" {
		read = func() ([]Progress, error) { return e.store.Progress(ctx, []string{id}) }
	}
	return func(yield func([]Progress, error) bool) {
		if err := cmp.Or(checkFilter(filter), checkID(id)); err != nil {
			yield(nil, err)
			return
		}
		var seen map[string]int64
		for !e.runners.draining.Load() {
			all, err := read()
			now := make(map[string]int64, len(all))
			for _, progress := range all {
				now[progress.ID] = progress.Revision
			}
			changed := slices.DeleteFunc(all, func(p Progress) bool { return seen[p.ID] == p.Revision })
			if seen = now; !yield(changed, err) || err != nil || !sleep(ctx, e.clock, followEvery) {
				return
			}
		}
	}
}
