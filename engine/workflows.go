package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// Workflow is a stored workflow, without its nodes.
type Workflow = store.Workflow

// Workflow reads a workflow, and the definition of one of its versions: the
// current one if version is 0. The versions of a deleted one can still be read by number.
func (e *Engine) Workflow(ctx context.Context, key string, version int) (Workflow, *nodes.Workflow, error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return Workflow{}, nil, err
	}
	find := e.catalog.view().lastVersion
	if version == 0 {
		find = e.catalog.view().currentVersion
	}
	if _, err := find(key); err != nil {
		return Workflow{}, nil, err
	}
	workflow, err := e.store.Workflow(ctx, key)
	if err != nil {
		return Workflow{}, nil, err
	}
	definition, err := e.store.Definition(ctx, key, cmp.Or(version, workflow.Version))
	return workflow, definition, err
}

// Workflows lists up to limit workflows, by key, from after the given one.
func (e *Engine) Workflows(ctx context.Context, after string, limit int) ([]Workflow, error) {
	if problems := checkText("cursor", after, nodes.MaxKeyLength); problems != nil {
		return nil, problems
	}
	return e.store.Workflows(ctx, after, limit)
}

// Version is one published version of a workflow.
type Version = store.Version

// Versions lists up to limit of a workflow's versions, the newest first, from
// below the given one; 0 is the beginning.
func (e *Engine) Versions(ctx context.Context, key string, below, limit int) ([]Version, error) {
	if _, _, err := e.Workflow(ctx, key, 0); err != nil {
		return nil, err
	}
	if below == 0 {
		below = math.MaxInt32
	}
	return e.store.Versions(ctx, key, below, limit)
}

// Rollback publishes an earlier version again, as a new one.
func (e *Engine) Rollback(ctx context.Context, key string, version int) (_ Workflow, changed bool, err error) {
	_, definition, err := e.Workflow(ctx, key, version)
	if err != nil {
		return Workflow{}, false, err
	}
	file, err := definition.JSON()
	if err != nil {
		return Workflow{}, false, err
	}
	return e.Publish(ctx, file)
}

// SetEnabled switches a workflow's triggers on or off, on every server. A disabled
// workflow can still be started and called, and its executions go on. Saving a
// new version leaves the switch as it is.
func (e *Engine) SetEnabled(ctx context.Context, key string, enabled bool) (Workflow, error) {
	if _, err := e.catalog.latest(ctx, key); err != nil {
		return Workflow{}, err
	}
	workflow, err := e.store.SetEnabled(ctx, key, enabled, e.now())
	if err != nil {
		return Workflow{}, err
	}
	e.applyChange(ctx)
	return workflow, nil
}

// DeleteWorkflow removes a workflow with its triggers and its draft, unless it has
// unfinished executions. The finished ones stay, with the versions that they ran.
// If the key is used again, the versions count on.
func (e *Engine) DeleteWorkflow(ctx context.Context, key string) error {
	err := ErrNotFound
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

// Tools gives, by key, the current versions of the chosen workflows that are
// offered to agents. They are shared, and must not be changed.
func (e *Engine) Tools(ctx context.Context, chosen func(key string) bool) (tools []*nodes.Workflow, _ error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return nil, err
	}
	versions := e.catalog.view().versions
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(versions)), func(key string) bool { return !chosen(key) })
	slices.Sort(keys)
	for _, key := range keys {
		version, err := e.catalog.version(ctx, versionID{key, versions[key]})
		if err != nil {
			return nil, err
		}
		if version.Workflow.Tool {
			tools = append(tools, version.Workflow)
		}
	}
	return tools, nil
}
