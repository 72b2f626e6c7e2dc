// Package table is the trigger that starts a workflow for each change to a table.
//
// Database triggers copy each change into an outbox in the source, as a part of the
// writer's own transaction. A change is started under an id made from its token, and
// only then taken out, so a crash at any point neither loses it nor runs it twice.
package table

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

// Type is the trigger's name.
const Type = "table"

var allEvents = []string{sources.Insert, sources.Update, sources.Delete}

// New gives the trigger.
func New(pool *sources.Pool) triggers.Watcher {
	return &trigger{pool: pool, emptied: emptied{times: map[string]map[string]time.Time{}}, Trigger: triggers.Define(triggers.Description{
		Type:    Type,
		Title:   "Table change",
		Summary: "Starts the workflow once for each row that any program inserts, updates or deletes, after its commit. The row is the input.",
		Context: []instructions.Variable{
			{Value: "event", Label: "Event (insert, update or delete)"},
			{Value: "old", Label: "The row before an update"},
			{Value: "changed", Label: "The columns that an update changed"},
			{Value: "source", Label: "Data source"},
			{Value: "table", Label: "Table"},
		},
	}, Config{Events: allEvents})}
}

// Config says which changes start a workflow.
type Config struct {
	Source    string                  `json:"source" title:"Data source" widget:"source" doc:"The name of a data source."`
	Table     string                  `json:"table" title:"Table" widget:"table" doc:"The table to watch."`
	Events    []string                `json:"events" title:"Events" doc:"Any of insert, update and delete."`
	Changed   []string                `json:"changed,omitempty" title:"Changed columns" widget:"columns" doc:"An update counts only if it gives one of these columns a new value."`
	Condition instructions.Expression `json:"condition,omitzero" title:"Condition" doc:"An expression over input, context and env. The workflow starts only if it is true."`
}

// Prepare implements triggers.Preparer.
func (c *Config) Prepare() error {
	switch {
	case c.Source == "":
		return instructions.Invalid("source", "must not be empty")
	case c.Table == "":
		return instructions.Invalid("table", "must not be empty")
	case len(c.Events) == 0 || slices.ContainsFunc(c.Events, func(event string) bool { return !slices.Contains(allEvents, event) }):
		return instructions.Invalid("events", "want one or more of insert, update and delete")
	case len(c.Changed) > 0 && !slices.Contains(c.Events, sources.Update):
		return instructions.Invalid("changed", "applies to updates, which events does not list")
	}
	return nil
}

// wants reports whether a change is to start the workflow.
func (c *Config) wants(change *sources.Change, firing triggers.Firing, env map[string]any) (bool, error) {
	switch {
	case !slices.Contains(c.Events, change.Event):
		return false, nil
	case change.Err != nil:
		return false, change.Err
	case change.Event == sources.Update && len(c.Changed) > 0 && !slices.ContainsFunc(c.Changed, func(column string) bool { return differs(change, column) }):
		return false, nil
	case !c.Condition.IsSet():
		return true, nil
	}
	holds, err := c.Condition.Test(firing.Scope(env))
	if err != nil {
		return false, fmt.Errorf("the trigger's condition cannot be decided: %w", err)
	}
	return holds, nil
}

func differs(change *sources.Change, column string) bool {
	return !reflect.DeepEqual(change.Row[column], change.Old[column])
}

func (c *Config) contextOf(change *sources.Change) map[string]any {
	context := map[string]any{"event": change.Event, "source": c.Source, "table": c.Table}
	if change.Old != nil {
		changed := []any{}
		for column := range change.Row {
			if differs(change, column) {
				changed = append(changed, column)
			}
		}
		slices.SortFunc(changed, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		context["old"], context["changed"] = change.Old, changed
	}
	return context
}

// watch is the active triggers that one workflow has on one table.
type watch struct {
	sources.Watch
	subscriptions []*triggers.Subscription
}

// watchesOf gives the watches that are wanted, by source.
func watchesOf(set triggers.Set) map[string][]*watch {
	type identity struct{ source, workflow, table string }
	bySource, known := map[string][]*watch{}, map[identity]*watch{}
	for _, subscription := range set.Subscriptions {
		if !subscription.Active() {
			continue
		}
		config := subscription.Config.(*Config)
		id := identity{config.Source, subscription.Workflow, config.Table}
		w := known[id]
		if w == nil {
			w = &watch{Watch: sources.Watch{Workflow: subscription.Workflow, Table: config.Table}}
			known[id], bySource[id.source] = w, append(bySource[id.source], w)
		}
		w.Events = slices.Compact(slices.Sorted(slices.Values(append(w.Events, config.Events...))))
		w.Columns, w.subscriptions = append(w.Columns, config.Changed...), append(w.subscriptions, subscription)
	}
	return bySource
}
