// Package drafts is the editor's side of a workflow: its unpublished state, the
// edits to its graph, what can be offered at each place in it, and trials. An
// engine's Drafts method gives its own [Editor].
package drafts

import (
	"context"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

// Host is what an editor needs of the engine.
type Host interface {
	// CurrentVersion gives the number of a published workflow's version, or store.ErrNotFound.
	CurrentVersion(ctx context.Context, key string) (int, error)
	// Parse checks only the shape of a file that must have the key. Validate checks all of one.
	Parse(key string, file []byte) (*nodes.File, error)
	Validate(file []byte) (*nodes.Workflow, error)
	Publish(ctx context.Context, file []byte, options store.PublishOptions) (_ store.Workflow, changed bool, err error)
	// Try runs a program without storing it, and masks the secrets in what comes of that.
	Try(context.Context, *processor.Program, jobs.Execution, processor.Trial) (*Tried, error)

	Registry() *instructions.Registry
	Triggers() []triggers.Description
	// EnvNames gives the names of the stored variables, sorted.
	EnvNames() []string
}

// Editor changes drafts. Every change names the revision that it was made from,
// so that two people cannot overwrite each other unnoticed.
type Editor struct {
	host  Host
	store *store.Store
	clock clockwork.Clock
}

// New gives an editor of the drafts in a store.
func New(host Host, store *store.Store, clock clockwork.Clock) *Editor {
	return &Editor{host, store, clock}
}
