package processor

import (
	"maps"
	"time"

	"github.com/trellis-workflow/trellis/variables"
)

// layer holds the results of nodes by key. Each concurrent round writes to a
// layer of its own, and reads through to those outside it.
type layer struct {
	results map[string]any
	outer   *layer
}

func newLayer(outer *layer) *layer { return &layer{results: map[string]any{}, outer: outer} }

func (l *layer) get(key string) (any, bool) {
	for ; l != nil; l = l.outer {
		if result, ok := l.results[key]; ok {
			return result, true
		}
	}
	return nil, false
}

func (l *layer) flatten() map[string]any {
	if l.outer == nil {
		return maps.Clone(l.results)
	}
	all := l.outer.flatten()
	maps.Copy(all, l.results)
	return all
}

// SystemNames lists the members of the system root.
func SystemNames() []string { return []string{"now", "executionId", "workflow", "version"} }

func (p *Process) system(name string, now time.Time) (any, bool) {
	switch name {
	case "now":
		return now.UTC().Format("2006-01-02T15:04:05.000Z07:00"), true
	case "executionId":
		return p.execution.ID, true
	case "workflow":
		return p.execution.Workflow, true
	case "version":
		return p.execution.Version, true
	}
	return nil, false
}

func (p *Process) systemRoot(now time.Time) map[string]any {
	all := map[string]any{}
	for _, name := range SystemNames() {
		all[name], _ = p.system(name, now)
	}
	return all
}

// Member makes a path the variables.Scope of the nodes on it.
func (w *path) Member(root variables.Root, key string) (value any, ok bool) {
	p := w.process
	switch root {
	case variables.Jobs:
		return w.results.get(key)
	case variables.Scopes:
		for ; w.opener != nil; w = w.opener.path {
			if w.opener.job.Node == key {
				return w.branch.Scope, true
			}
		}
		value, ok = p.outerScopes[key]
	case variables.System:
		return p.system(key, p.now)
	case variables.Context:
		if key == "data" {
			return p.execution.Input, true
		}
		value, ok = p.execution.Context[key]
	case variables.Input, variables.Env:
		object, _ := w.Root(root).(map[string]any)
		value, ok = object[key]
	}
	return value, ok
}

// Root gives a whole root, as a value that later steps do not change.
func (w *path) Root(root variables.Root) any {
	p := w.process
	switch root {
	case variables.Input:
		return p.execution.Input
	case variables.Jobs:
		return w.results.flatten()
	case variables.Scopes:
		all := map[string]any{}
		maps.Copy(all, p.outerScopes)
		for ; w.opener != nil; w = w.opener.path {
			all[w.opener.job.Node] = w.branch.Scope
		}
		return all
	case variables.System:
		return p.systemRoot(p.now)
	case variables.Context:
		all := map[string]any{"data": p.execution.Input}
		maps.Copy(all, p.execution.Context)
		return all
	case variables.Env:
		return p.host.Env()
	}
	return nil
}

// detach copies the path's scope for outside work, which runs beside later passes.
func (w *path) detach(now time.Time) variables.Scope {
	scope := variables.Values{variables.System: w.process.systemRoot(now)}
	for _, root := range []variables.Root{variables.Input, variables.Context, variables.Jobs, variables.Scopes, variables.Env} {
		scope[root] = w.Root(root)
	}
	return scope
}
