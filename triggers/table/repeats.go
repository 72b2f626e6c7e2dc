package table

import (
	"context"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/triggers"
)

// Unsettled implements triggers.Repeater. A change may start again for as long as it is in the outbox.
func (t *trigger) Unsettled(_ context.Context, host triggers.Host) (triggers.Unsettled, error) {
	unsettled := triggers.Unsettled{}
	for source, watches := range watchesOf(host.Subscriptions()) {
		for _, w := range watches {
			unsettled.Add(w.Workflow, t.emptied.at(source, w.ID()))
		}
	}
	return unsettled, nil
}

// emptied holds, by source and watch, a time before which all changes have left the outbox.
type emptied struct {
	mu    sync.Mutex
	times map[string]map[string]time.Time
}

func (e *emptied) note(source string, at time.Time, watches ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.times[source] == nil {
		e.times[source] = map[string]time.Time{}
	}
	for _, id := range watches {
		e.times[source][id] = at
	}
}

func (e *emptied) at(source, watch string) time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.times[source][watch]
}

func (e *emptied) forget(source string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.times, source)
}
