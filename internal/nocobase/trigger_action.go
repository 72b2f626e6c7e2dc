package nocobase

import (
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers/event"
	"github.com/trellis-workflow/trellis/variables"
)

// Trellis does not see an application's requests, so the triggers that run before
// and after them become events, which the application posts.

func convertPostAction(c *converter, config object, workflow *nodes.Workflow) {
	c.subscribe(config, workflow, "after", "the record")
}

func convertPreAction(c *converter, config object, workflow *nodes.Workflow) {
	c.subscribe(config, workflow, "before", "{filterByTk, filter, values}")
	for _, n := range c.rows {
		if n.kind == "end" && n.config.number("endStatus") >= 0 {
			c.warnAt(n, "ending here no longer tells the application to skip its operation")
		}
	}
}

// subscribe names an event for each action of a global workflow. Any other was
// named in the request, and gets an event of its own.
func (c *converter) subscribe(config object, workflow *nodes.Workflow, when, input string) {
	names := []string{workflow.Key}
	if config.is("global") {
		names = nil
		for _, action := range config.list("actions") {
			if name := config.text("collection") + "." + when + "-" + textOf(action); !slices.Contains(names, name) && len(names) < maxEntries {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		workflow.Triggers = append(workflow.Triggers, nodes.Trigger{Type: event.Type, Config: object{{"name", name}}.json()})
	}
	if names != nil {
		c.warn("the application must now post the event %.400s, with %s as its input and any user and roleName in its context", strings.Join(names, " or "), input)
	}
}

// readAction finds the named part of $context in the event's input.
func readAction(input string) func(*converter, []string) terms.Term {
	parts := []string{input, "user", "roleName"}
	read := func(steps ...string) terms.Term {
		switch {
		case steps[0] == input:
			return path(variables.Input, terms.Anything, steps[1:]...)
		case slices.Contains(parts, steps[0]):
			return path(variables.Context, terms.Record, steps...)
		}
		return terms.Undefined
	}
	return func(_ *converter, steps []string) terms.Term {
		if len(steps) == 0 {
			return recordOf(parts, func(part string) terms.Term { return read(part) })
		}
		return read(steps...)
	}
}
