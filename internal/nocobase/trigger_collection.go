package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// The bits of a collection trigger's mode.
const (
	onCreate = 1 << iota
	onUpdate
	onDestroy
)

func convertCollection(c *converter, config object, workflow *nodes.Workflow) {
	if c.settings.is("sync") && config.is("rollbackOnFailure") {
		c.refuse("its failure undoes the write that started it, and a table trigger runs after the commit; use a sync workflow with an event trigger")
	} else if c.settings.is("sync") {
		c.warn("it now runs after the write has been committed, and the writer does not wait for it")
	}
	mode := int(config.number("mode"))
	if mode == onDestroy {
		config = object{{"collection", config.get("collection")}} // The other settings are ignored.
	}
	var events []any
	for bit, event := range []string{"insert", "update", "delete"} {
		if mode&(1<<bit) != 0 {
			events = append(events, event)
		}
	}
	settings := append(c.table(config), member{"events", events})
	if changed := config.list("changed"); mode&onUpdate != 0 && len(changed) > 0 {
		settings.set("changed", changed)
	}
	if condition := c.matches(config.object("condition")); !condition.Same(terms.True) {
		settings.set("condition", c.code(condition))
	}
	workflow.Triggers = []nodes.Trigger{{Type: "table", Config: settings.json()}}
}

func readCollection(_ *converter, steps []string) terms.Term {
	switch {
	case len(steps) == 0:
		return recordOf([]string{"data"}, func(string) terms.Term { return path(variables.Input, terms.Record) })
	case steps[0] == "data":
		return path(variables.Input, terms.Record, steps[1:]...)
	}
	return terms.Undefined
}
