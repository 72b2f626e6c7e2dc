package engine

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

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
	return e.publish(ctx, key, file, store.PublishOptions{})
}

// PublishDisabled is Publish that switches the workflow's triggers off in the same
// commit, so that those of the file are never live.
func (e *Engine) PublishDisabled(ctx context.Context, file []byte) (_ Workflow, changed bool, err error) {
	return e.publish(ctx, "", file, store.PublishOptions{Disable: true})
}

func (e *Engine) publish(ctx context.Context, key string, file []byte, options store.PublishOptions) (_ Workflow, changed bool, err error) {
	definition, compiled, err := e.compile(file, key)
	if err == nil {
		err = e.verifyTriggers(ctx, definition)
	}
	if err != nil {
		return Workflow{}, false, err
	}
	workflow, changed, err := e.store.Publish(ctx, definition, options, e.clock.Now())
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
	problems = slices.Concat(problems, checkKey(definition, key), e.triggers.Check(definition))
	types := e.catalog.types.Load()
	program, more := processor.Compile(definition, types.registry)
	more = append(more, e.checkWithPlugins(definition)...)
	return definition, &version{Program: program, types: types}, file.Locate(append(problems, more...)).Err()
}

// checkKey refuses a file that is being saved under a key other than its own.
func checkKey(definition *nodes.Workflow, key string) nodes.Problems {
	if key == "" || definition.Key == "" || definition.Key == key {
		return nil
	}
	return invalid("key", "the file's key is %s, but it is being saved as %.200q", definition.Key, key)
}

func (e *Engine) verifyTriggers(ctx context.Context, definition *nodes.Workflow) error {
	ctx, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	return e.triggers.Verify(ctx, definition).Err()
}

// applyChange makes a stored change to a workflow or a source take effect.
func (e *Engine) applyChange(ctx context.Context) {
	e.warn(ctx, "reading the catalog", e.catalog.refresh(ctx))
	ctx, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	for _, trigger := range e.triggers.All() {
		if installer, ok := trigger.(triggers.Installer); ok {
			installer.Install(ctx, triggerHost{e, trigger.Describe().Type})
		}
	}
}
