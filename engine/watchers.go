package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/jobs"
)

// watchers tells those who wait for an execution that it has finished.
type watchers struct {
	mu   sync.Mutex
	byID map[string][]*watch
}

type watch struct {
	id string
	// finished gives the execution, or nil if the watcher is to read it from the store.
	finished chan *jobs.Execution
}

func newWatchers() *watchers { return &watchers{byID: map[string][]*watch{}} }

func (ws *watchers) add(id string) *watch {
	w := &watch{id, make(chan *jobs.Execution, 1)}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.byID[id] = append(ws.byID[id], w)
	return w
}

func (ws *watchers) remove(w *watch) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if rest := slices.DeleteFunc(ws.byID[w.id], func(other *watch) bool { return other == w }); len(rest) > 0 {
		ws.byID[w.id] = rest
	} else {
		delete(ws.byID, w.id)
	}
}

func (ws *watchers) finish(id string, execution *jobs.Execution) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.byID[id] {
		w.finished <- execution
	}
	delete(ws.byID, id)
}

func (ws *watchers) ids() []string {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return slices.Collect(maps.Keys(ws.byID))
}

func (ws *watchers) releaseAll() {
	for _, id := range ws.ids() {
		ws.finish(id, nil)
	}
}
