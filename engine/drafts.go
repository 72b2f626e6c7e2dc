package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/trellis-workflow/trellis/engine/drafts"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// Drafts gives the editor of the workflows' unpublished states.
func (e *Engine) Drafts() *drafts.Editor { return drafts.New(draftHost{e}, e.store, e.clock) }

// draftHost is the engine as an editor sees it.
type draftHost struct{ *Engine }

func (h draftHost) Registry() *instructions.Registry { return h.catalog.types.Load().registry }
func (h draftHost) EnvNames() []string               { return slices.Sorted(maps.Keys(h.catalog.view().env)) }

func (h draftHost) CurrentVersion(ctx context.Context, key string) (int, error) {
	id, err := h.catalog.latest(ctx, key)
	return id.number, err
}

func (h draftHost) Publish(ctx context.Context, file []byte, options store.PublishOptions) (Workflow, bool, error) {
	return h.publish(ctx, "", file, options)
}

func (h draftHost) Parse(key string, data []byte) (*nodes.File, error) {
	done, err := h.parseTurn(len(data))
	if err != nil {
		return nil, err
	}
	defer done()
	file, problems := nodes.Parse(data)
	if len(problems) == 0 {
		problems = file.Locate(checkKey(file.Workflow, key))
	}
	return file, problems.Err()
}

func (h draftHost) Try(ctx context.Context, program *processor.Program, draft jobs.Execution, trial processor.Trial) (*drafts.Tried, error) {
	execution, all, err := program.Try(ctx, draft, host{h.Engine}, trial)
	if err != nil {
		return nil, err
	}
	for i := range execution.WaitingFor {
		execution.WaitingFor[i].Ticket = 0 // nothing is stored for a URL to answer
	}
	for i := range all {
		if h.maskJob(&all[i]); all[i].Wait != nil {
			all[i].Wait.Ticket = 0
		}
	}
	return &drafts.Tried{Execution: h.masked(execution), Jobs: all}, nil
}
