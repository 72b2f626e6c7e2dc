package engine

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// maxCompiled is how many workflow versions are kept compiled.
const maxCompiled = 2048

// catalog is the engine's copy of the workflows and env. It may be stale: the
// store refuses a start that was made from a stale copy.
type catalog struct {
	engine *Engine
	types  atomic.Pointer[types]

	current    atomic.Pointer[catalogView]
	refreshing sync.Mutex
}

// types is a set of node types, and the versions that were compiled against it.
type types struct {
	registry  *instructions.Registry
	compiled  *lru.Cache[versionID, *version]
	compiling singleflight.Group
}

func newTypes(registry *instructions.Registry) *types {
	compiled, _ := lru.New[versionID, *version](maxCompiled) // fails only for a size below 1
	return &types{registry: registry, compiled: compiled}
}

// catalogView is the catalog at one revision. It never changes.
type catalogView struct {
	revision int64
	versions map[string]int
	// retired has the last version of each workflow that was ever deleted.
	retired map[string]int
	env     map[string]any
	masker  *secrets.Masker
	sources map[string]store.Source

	subscriptions subscriptions
	// replaced is closed once there is a newer view.
	replaced chan struct{}
}

type versionID struct {
	workflow string
	number   int
}

// version is a compiled workflow version.
type version struct {
	*processor.Program
	types *types
	// problems is set if it no longer compiles, as when a node type has gone.
	problems nodes.Problems
}

func newCatalog(e *Engine) *catalog {
	c := &catalog{engine: e}
	c.current.Store(&catalogView{versions: map[string]int{}, retired: map[string]int{}, subscriptions: subscriptions{}.with(nil, nil), replaced: make(chan struct{})})
	return c
}

func (c *catalog) view() *catalogView { return c.current.Load() }

// refresh brings the copy up to what was committed before the call.
func (c *catalog) refresh(ctx context.Context) error {
	old := c.view()
	changes, err := c.engine.store.CatalogSince(ctx, old.revision)
	if changes == nil || err != nil {
		return err
	}
	next := &catalogView{
		revision: changes.Revision, versions: maps.Clone(old.versions), retired: maps.Clone(old.retired),
		env: make(map[string]any, len(changes.Env)), masker: secrets.NewMasker(changes.Secrets), sources: changes.Sources,
		subscriptions: old.subscriptions.with(changes.Triggers, c.engine.triggers), replaced: make(chan struct{}),
	}
	maps.Copy(next.versions, changes.Versions)
	for _, key := range changes.Deleted {
		next.retired[key] = next.versions[key]
		delete(next.versions, key)
	}
	for _, variable := range changes.Env {
		next.env[variable.Name] = variable.Value
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if next.revision > c.view().revision {
		close(c.current.Swap(next).replaced)
		c.engine.releaseSources(next)
	}
	return nil
}

// latest is currentVersion by the catalog as it is stored.
func (c *catalog) latest(ctx context.Context, key string) (versionID, error) {
	if err := c.refresh(ctx); err != nil {
		return versionID{}, err
	}
	return c.view().currentVersion(key)
}

// currentVersion finds the version that a start would run.
func (v *catalogView) currentVersion(key string) (versionID, error) {
	number, ok := v.versions[key]
	if !ok {
		return versionID{}, v.unknownWorkflow(key)
	}
	return versionID{key, number}, nil
}

// lastVersion is currentVersion for executions that may have outlived their workflow.
func (v *catalogView) lastVersion(key string) (versionID, error) {
	if number, ok := v.retired[key]; ok && v.versions[key] == 0 {
		return versionID{key, number}, nil
	}
	return v.currentVersion(key)
}

func (v *catalogView) unknownWorkflow(key string) error {
	return unknown("workflow", key, maps.Keys(v.versions))
}

func (c *catalog) version(ctx context.Context, id versionID) (*version, error) {
	types := c.types.Load()
	if compiled, ok := types.compiled.Get(id); ok {
		return compiled, nil
	}
	compiled, err, _ := types.compiling.Do(fmt.Sprint(id), func() (any, error) {
		definition, err := c.engine.store.Definition(context.WithoutCancel(ctx), id.workflow, id.number)
		if err != nil {
			return nil, err
		}
		compiled := &version{types: types}
		compiled.Program, compiled.problems = processor.Compile(definition, types.registry)
		types.compiled.Add(id, compiled)
		return compiled, nil
	})
	if err != nil {
		return nil, err
	}
	return compiled.(*version), nil
}

// runnable gives the reason why the version cannot run now, if it cannot.
func (v *version) runnable() error {
	if len(v.problems) == 0 {
		return nil
	}
	return refusal.New(ErrCannotRun, "workflow %s cannot run on this server for now: %s", v.Workflow.Key, v.problems[0])
}
