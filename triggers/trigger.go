// Package triggers is the contract between the engine and what starts
// executions. The built-in triggers, in its subfolders, and those of an
// embedding program enter by it alike.
//
// A trigger is a config struct, and a function that runs on every server for
// as long as the engine does:
//
//	type Inbox struct {
//		Folder string `json:"folder" doc:"The folder to watch."`
//	}
//
//	inbox := triggers.DefineWatcher(triggers.Description{Type: "inbox"}, Inbox{}, watch)
//
// Through its [Host] that function sees the workflows that use the trigger,
// starts them, and remembers how far it has come.
package triggers

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
)

// Trigger is a type of trigger. Most are made with [DefineWatcher].
type Trigger interface {
	Describe() Description
	// Prepare readies one use of the trigger, when its workflow is saved and when a
	// server first sees it. The config has passed the schema. What it gives becomes
	// Subscription.Config, and may be a [Checker] or a [Reporter]. An error that is
	// a nodes.Problems has paths relative to the trigger; see instructions.Invalid.
	Prepare(config map[string]any) (any, error)
}

// Watcher is a trigger that works in the background.
type Watcher interface {
	Trigger
	// Watch runs until ctx is done, and is called again if it returns or panics
	// before that. It runs on every server, whether or not any workflow uses it.
	Watch(ctx context.Context, host Host)
}

// Verifier is a trigger whose config names something outside Trellis.
type Verifier interface {
	// Verify is given a Subscription.Config that is about to be saved, and refuses one that
	// it knows cannot work. Its problems' paths are relative to the trigger.
	Verify(ctx context.Context, config any) error
}

// Installer is a trigger that has to set something up outside Trellis.
type Installer interface {
	// Install is called on the server that has saved, switched or deleted a workflow or
	// a source, before the caller is answered, so that nothing from then on is missed.
	// It may be called during Watch, which must still put right what it could not.
	Install(ctx context.Context, host Host)
}

// Repeater is a trigger that may fire again for a cause that has started, and so
// needs the execution to stay, whatever the retention: its id is what stops the repeat.
type Repeater interface {
	Unsettled(ctx context.Context, host Host) (Unsettled, error)
}

// Unsettled has, by workflow, the time from which its executions may be fired for again.
type Unsettled map[string]time.Time

// Add keeps the earliest of a workflow's times.
func (u Unsettled) Add(workflow string, since time.Time) {
	if known, ok := u[workflow]; !ok || since.Before(known) {
		u[workflow] = since
	}
}

// Description is all that is known about a type of trigger. Validation, the
// editor's forms and the reference come from it.
type Description struct {
	// Type is the name that workflows use.
	Type    string `json:"type"`
	Title   string `json:"title"`
	Summary string `json:"summary,omitzero"`
	// ConfigSchema has the same form as an instruction's. Define derives it.
	ConfigSchema jsontext.Value `json:"configSchema"`
	// Context lists the variables under context, besides data.
	Context []instructions.Variable `json:"context,omitempty"`
	// Single allows a workflow only one trigger of the type.
	Single bool `json:"single,omitzero"`
}

// Preparer is implemented, on the pointer, by config structs that check more
// than a schema can say or that compute something once.
type Preparer interface {
	Prepare() error
}

// Checker is implemented by config structs that ask something of their workflow.
// Check is called on save only, and its problems' paths are relative to the trigger.
type Checker interface {
	Check(workflow *nodes.Workflow) error
}

// Reporter is implemented by config structs that have a state to show with their
// workflow. The state is any Go value that JSON can hold.
type Reporter interface {
	State(ctx context.Context, host Host, subscription *Subscription) (any, error)
}

// Define makes a trigger from a config struct, which is tagged as
// instructions.Define describes. Subscription.Config is then a *C.
//
// A trigger's config is read before any execution exists, so only fields of the
// types instructions.Template and instructions.Expression may hold variables.
func Define[C any](description Description, prototype C) Trigger {
	schema, err := instructions.SchemaOf(prototype)
	if err != nil || reflect.TypeFor[C]().Kind() != reflect.Struct {
		panic(fmt.Sprintf("triggers: the config of %s must be a struct that JSON can hold: %v", description.Type, err))
	}
	description.ConfigSchema = schema
	description.Title = cmp.Or(description.Title, description.Type)
	return &defined[C]{description, prototype}
}

// DefineWatcher is [Define] for a trigger that works in the background.
func DefineWatcher[C any](description Description, prototype C, watch func(context.Context, Host)) Watcher {
	return &watcher{Define(description, prototype), watch}
}

type defined[C any] struct {
	description Description
	prototype   C
}

func (d *defined[C]) Describe() Description { return d.description }

func (d *defined[C]) Prepare(values map[string]any) (any, error) {
	config := new(d.prototype)
	if err := instructions.Fill(config, values); err != nil {
		return nil, err
	}
	if preparer, ok := any(config).(Preparer); ok {
		if err := preparer.Prepare(); err != nil {
			return nil, err
		}
	}
	return config, nil
}

type watcher struct {
	Trigger
	watch func(context.Context, Host)
}

func (w *watcher) Watch(ctx context.Context, host Host) { w.watch(ctx, host) }
