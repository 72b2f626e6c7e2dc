package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
)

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
