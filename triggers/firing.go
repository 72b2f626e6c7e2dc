package triggers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Firing is one cause for an execution.
type Firing struct {
	// ID is the execution's, of at most 200 bytes. The same id again starts nothing,
	// on any server; see [Subscription.ID].
	ID string
	// Input and Context are any Go values that JSON can hold.
	Input   any
	Context map[string]any
	// Chain lists the workflows that caused the firing, if any did.
	Chain []string
	// Failure, if it is set, stores the execution as failed for that reason, and runs none of it.
	Failure error
}

// StartOrRecord is Host.Start for a firing that has no sender to be told of a
// refusal. One that can never start becomes a failed execution, so it is not lost.
func StartOrRecord(ctx context.Context, host Host, subscription *Subscription, firing Firing) error {
	err := host.Start(ctx, subscription, firing)
	if _, refused := errors.AsType[nodes.Problems](err); refused {
		firing.Failure = err
		err = host.Start(ctx, subscription, firing)
	}
	if _, refused := errors.AsType[nodes.Problems](err); refused { // even to be stored
		firing.Input, firing.Context = nil, nil
		err = host.Start(ctx, subscription, firing)
	}
	return err
}

// Scope gives the variables that a trigger's own templates and expressions see.
// Input and Context must be values as package variables defines them.
func (f Firing) Scope(env map[string]any) variables.Scope {
	context := map[string]any{"data": f.Input}
	maps.Copy(context, f.Context)
	return variables.Values{variables.Input: f.Input, variables.Context: context, variables.Env: env}
}

// ID gives the id of the workflow's one execution for a cause, which may be any
// text. It stays the same when the trigger's config changes.
func (s *Subscription) ID(cause string) string {
	digest := sha256.Sum256([]byte(cause))
	return s.Type + ":" + s.Workflow + ":" + hex.EncodeToString(digest[:16])
}
