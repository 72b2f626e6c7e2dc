package engine

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins"
)

// Plugins tells how each plugin on this server stands, sorted by name.
func (e *Engine) Plugins() []plugins.Health {
	if e.plugins == nil {
		return nil
	}
	return e.plugins.Health()
}

// MissingTypes lists the node types that a workflow needs and this server lacks.
// Until they are back it cannot start, and its executions are kept as they stand.
func (e *Engine) MissingTypes(workflow *nodes.Workflow) (missing []string) {
	registry := e.catalog.types.Load().registry
	for _, node := range workflow.All() {
		if _, known := registry.Lookup(node.Type); !known {
			missing = append(missing, node.Type)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (e *Engine) openPlugins(ctx context.Context, dir string) {
	if dir == "" {
		return
	}
	e.plugins = plugins.Open(ctx, plugins.Config{
		Dir: dir, Reserved: e.catalog.types.Load().registry.Types(), Logger: e.logger, Clock: e.clock,
		OnChange: func(types []instructions.Instruction) {
			e.warn(context.WithoutCancel(ctx), "taking up the plugins' node types", e.setInstructions(types))
		},
		Mask: e.Mask,
	})
}

// checkWithPlugins gives what the plugins find wrong with a workflow that is being saved.
func (e *Engine) checkWithPlugins(workflow *nodes.Workflow) nodes.Problems {
	if e.plugins == nil {
		return nil
	}
	return e.plugins.Check(context.Background(), workflow) // which has a time limit of its own
}

// closePlugins must follow the end of outside work, lest a call that it cuts off is recorded as failed.
func (e *Engine) closePlugins() {
	if e.plugins != nil {
		e.plugins.Close()
	}
}
