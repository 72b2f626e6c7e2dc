package nocobase

import (
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// These add no trigger, since the API can start any workflow.

func convertCustomAction(c *converter, config object, _ *nodes.Workflow) {
	if config.number("type") != 0 {
		c.warn("NocoBase loaded the action's records from %.80q; now the caller must pass them as the input", config.text("collection"))
	}
}

func convertApplication(c *converter, config object, _ *nodes.Workflow) {
	c.warn("an application is now a start through the API, with the record of %.80q as its input; Trellis does not save that record", config.text("collection"))
}

// readStart has the input as data, and nothing for the other parts of $context.
func readStart(lacking ...string) func(*converter, []string) terms.Term {
	return func(c *converter, steps []string) terms.Term {
		switch {
		case len(steps) == 0:
			return path(variables.Context, terms.Record)
		case steps[0] == "data":
			return path(variables.Input, terms.Anything, steps[1:]...)
		case slices.Contains(lacking, steps[0]):
			c.warn("$context.%s has no value, since only NocoBase knew it; pass it in the input", steps[0])
		}
		return terms.Undefined
	}
}
