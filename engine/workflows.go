package engine

import (
	"cmp"
	"context"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// Workflow is a stored workflow, without its nodes.
type Workflow = store.Workflow

// Validate reads a workflow file, YAML or JSON, and checks it against the
// engine's node types. The error is a nodes.Problems that lists all that is wrong.
func (e *Engine) Validate(file []byte) (*nodes.Workflow, error) {
	definition, _, err := e.compile(file, "")
	return definition, err
}

// Publish saves a workflow file as its workflow's current version, and reports
// whether that differs from the one before. Executions that have started stay
// on their own version.
func (e *Engine) Publish(ctx context.Context, file []byte) (_ Workflow, changed bool, err error) {
	return e.PublishAs(ctx, "", file)
}

// PublishAs is Publish for a file that must have the given key.
func (e *Engine) PublishAs(ctx context.Context, key string, file []byte) (_ Workflow, changed bool, err error) {
	return e.publish(ctx, key, file, false)
}

// PublishDisabled is Publish that switches the workflow's triggers off in the same
// commit, so that those of the file are never live.
func (e *Engine) PublishDisabled(ctx context.Context, file []byte) (_ Workflow, changed bool, err error) {
	return e.publish(ctx, "", file, true)
}

func (e *Engine) publish(ctx context.Context, key string, file []byte, disable bool) (_ Workflow, changed bool, err error) {
	definition, compiled, err := e.compile(file, key)
	if err == nil {
		err = e.verifyTriggers(ctx, definition)
	}
	if err != nil {
		return Workflow{}, false, err
	}
	workflow, changed, err := e.store.Publish(ctx, definition, disable, e.clock.Now())
	if err != nil {
		return Workflow{}, false, err
	}
	if changed {
		compiled.types.compiled.Add(versionID{workflow.Key, workflow.Version}, compiled)
	}
	e.applyChange(ctx)
	return workflow, changed, nil
}

func (e *Engine) compile(data []byte, key string) (*nodes.Workflow, *version, error) {
	done, err := e.parseTurn(len(data))
	if err != nil {
		return nil, nil, err
	}
	defer done()
	file, problems := nodes.Parse(data)
	if file == nil {
		return nil, nil, problems
	}
	definition := file.Workflow
	if key != "" && definition.Key != "" && definition.Key != key {
		problems = append(problems, invalid("key", "the file's key is %s, but it is being saved as %.200q", definition.Key, key)...)
	}
	problems = append(problems, e.triggers.Check(definition)...)
	types := e.catalog.types.Load()
	program, more := processor.Compile(definition, types.registry)
	more = append(more, e.checkWithPlugins(definition)...)
	return definition, &version{Program: program, types: types}, file.Locate(append(problems, more...)).Err()
}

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
