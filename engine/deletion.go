package engine

import (
	"context"
	"errors"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// DeleteWorkflow removes a workflow with its triggers and its draft, unless it has
// unfinished executions. The finished ones stay, with the versions that they ran.
// If the key is used again, the versions count on.
func (e *Engine) DeleteWorkflow(ctx context.Context, key string) error {
	err := error(ErrNotFound)
	if checkText("", key, nodes.MaxKeyLength) == nil {
		err = e.store.DeleteWorkflow(ctx, key)
	}
	if busy, ok := errors.AsType[*store.UnfinishedError](err); ok {
		return conflict("workflow %s has unfinished executions (%d); disable it, then let them finish or cancel them", key, busy.Count)
	}
	e.applyChange(ctx)
	if errors.Is(err, ErrNotFound) {
		return e.catalog.view().unknownWorkflow(key)
	}
	return err
}
