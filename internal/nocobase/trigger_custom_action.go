package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// convertCustomAction adds no trigger, since the API can start any workflow.
func convertCustomAction(c *converter, config object, _ *nodes.Workflow) {
	if config.number("type") != 0 {
		c.warn("NocoBase loaded the action's records from %.80q; now the caller must pass them as the input", config.text("collection"))
	}
}

func readCustomAction(c *converter, steps []string) terms.Term {
	switch {
	case len(steps) == 0:
		return path("context", terms.Record)
	case steps[0] == "data":
		return path("input", terms.Anything, steps[1:]...)
	case steps[0] == "user" || steps[0] == "roleName":
		c.warn("$context.%s has no value, since Trellis does not know NocoBase's users; pass it in the input", steps[0])
	}
	return terms.Undefined
}
