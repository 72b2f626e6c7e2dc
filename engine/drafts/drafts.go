package drafts

import (
	"context"
	"errors"
	"strconv"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// Draft is a workflow as it is being edited. It always has a sound shape, but may
// have problems that keep it from being published.
type Draft struct {
	store.Draft
	// Unpublished is false while it is only a view of the current version.
	Unpublished bool
	// Current is the workflow's current version, or 0. It differs from Base if
	// someone has published since the draft began.
	Current  int
	Problems []NodeProblem
}

// NodeProblem is a problem, and the node that has it, if one does.
type NodeProblem struct {
	nodes.Problem
	Node string
}

var errDraftChanged = refusal.Conflict("someone else has changed the workflow since you read it; read it again")

// Check is Read that also finds the draft's problems.
func (ed *Editor) Check(ctx context.Context, key string) (Draft, error) {
	draft, err := ed.Read(ctx, key)
	if err == nil {
		draft.Problems = ed.problemsOf(draft.Definition)
	}
	return draft, err
}

// Read reads a workflow's draft or, if it has none, its current version as one.
func (ed *Editor) Read(ctx context.Context, key string) (draft Draft, err error) {
	current, unknown := ed.host.CurrentVersion(ctx, key)
	if unknown != nil && !errors.Is(unknown, store.ErrNotFound) || refusal.CheckText("key", key, nodes.MaxKeyLength) != nil {
		return draft, unknown
	}
	draft.Current = current
	if draft.Draft, err = ed.store.Draft(ctx, key); !errors.Is(err, store.ErrNotFound) {
		draft.Unpublished = true
		return draft, err
	}
	if unknown != nil {
		return draft, unknown
	}
	draft.Draft = store.Draft{Key: key, Revision: "v" + strconv.Itoa(current), Base: current}
	if draft.Definition, err = ed.store.Definition(ctx, key, current); err == nil {
		draft.Title = draft.Definition.Title
	}
	return draft, err
}

// readAt reads a draft that must still have the revision.
func (ed *Editor) readAt(ctx context.Context, key, revision string) (Draft, error) {
	draft, err := ed.Read(ctx, key)
	if err == nil && draft.Revision != revision {
		err = errDraftChanged
	}
	return draft, err
}

// List lists up to limit stored drafts, by key, from after the given one.
func (ed *Editor) List(ctx context.Context, after string, limit int) (list []Draft, _ error) {
	if problems := refusal.CheckText("cursor", after, nodes.MaxKeyLength); problems != nil {
		return nil, problems
	}
	stored, err := ed.store.Drafts(ctx, after, limit)
	for _, draft := range stored {
		list = append(list, Draft{Draft: draft, Unpublished: true})
	}
	return list, err
}

// Save replaces a draft with a workflow file. With no revision it begins a
// new workflow, whose key must be free.
func (ed *Editor) Save(ctx context.Context, key, revision string, data []byte) (Draft, error) {
	file, err := ed.host.Parse(key, data)
	if err != nil {
		return Draft{}, err
	}
	draft, err := ed.replace(ctx, revision, file.Workflow)
	for i, problem := range draft.Problems {
		problem.Line = 0 // it is wanted in this file, however that is laid out
		draft.Problems[i].Problem = file.Locate(nodes.Problems{problem.Problem})[0]
	}
	return draft, err
}

func (ed *Editor) replace(ctx context.Context, revision string, definition *nodes.Workflow) (Draft, error) {
	draft, err := ed.readAt(ctx, definition.Key, revision)
	switch {
	case revision == "" && errors.Is(err, store.ErrNotFound):
		draft = Draft{Draft: store.Draft{Key: definition.Key}}
	case revision == "" && errors.Is(err, refusal.ErrConflict):
		return Draft{}, refusal.Conflict("there is already a workflow %s; name the revision that you are changing", definition.Key)
	case err != nil:
		return Draft{}, err
	}
	draft.Definition = definition
	return ed.write(ctx, draft)
}

func (ed *Editor) write(ctx context.Context, draft Draft) (_ Draft, err error) {
	if problems := draft.Definition.Check(); len(problems) > 0 {
		return Draft{}, problems
	}
	if !draft.Unpublished {
		draft.Revision = ""
	}
	draft.UpdatedAt = store.Time(ed.clock.Now())
	if draft.Draft, err = ed.store.SaveDraft(ctx, draft.Draft); errors.Is(err, store.ErrConflict) {
		return Draft{}, errDraftChanged
	} else if err != nil {
		return Draft{}, err
	}
	draft.Unpublished, draft.Problems = true, ed.problemsOf(draft.Definition)
	return draft, nil
}

// Discard throws a draft away.
func (ed *Editor) Discard(ctx context.Context, key, revision string) error {
	draft, err := ed.readAt(ctx, key, revision)
	if err != nil || !draft.Unpublished {
		return err
	}
	deleted, err := ed.store.DeleteDraft(ctx, key, revision)
	if err == nil && !deleted {
		return errDraftChanged
	}
	return err
}

// Publish makes a draft the current version. If another has been published
// since the draft began, overwrite must say that it is to be replaced.
func (ed *Editor) Publish(ctx context.Context, key, revision string, overwrite bool) (_ store.Workflow, changed bool, err error) {
	draft, err := ed.readAt(ctx, key, revision)
	if err != nil {
		return store.Workflow{}, false, err
	}
	if draft.Base != draft.Current && !overwrite {
		return store.Workflow{}, false, refusal.Conflict("version %d was published after this draft began; compare them, and publish with overwrite", draft.Current)
	}
	file, err := draft.Definition.JSON()
	if err != nil {
		return store.Workflow{}, false, err
	}
	workflow, changed, err := ed.host.Publish(ctx, file, store.PublishOptions{Follows: &draft.Current})
	if errors.Is(err, store.ErrConflict) {
		err = refusal.Conflict("another version was published just now; compare them, and publish with overwrite")
	} else if err == nil {
		// If it has been edited meanwhile it stays, and its next publish asks.
		_, err = ed.store.DeleteDraft(ctx, key, revision)
	}
	return workflow, changed, err
}

// Duplicate begins a new workflow as a draft, from another's draft or current version.
func (ed *Editor) Duplicate(ctx context.Context, key, newKey string) (Draft, error) {
	draft, err := ed.Read(ctx, key)
	if err != nil {
		return Draft{}, err
	}
	if draft.Definition.Key = newKey; draft.Definition.Title != "" {
		draft.Definition.Title += " (copy)"
	}
	if problems := draft.Definition.Check(); len(problems) > 0 {
		return Draft{}, problems
	}
	return ed.replace(ctx, "", draft.Definition)
}

// problemsOf says what keeps a definition from being published, with the lines
// that they have in its YAML form.
func (ed *Editor) problemsOf(definition *nodes.Workflow) []NodeProblem {
	file, err := definition.YAML()
	if err == nil {
		_, err = ed.host.Validate(file)
	}
	problems := instructions.ProblemsOf(err)
	list := make([]NodeProblem, len(problems))
	for i, problem := range problems {
		list[i].Problem = problem
	}
	if len(list) == 0 {
		return list
	}
	for path, node := range definition.All() {
		for i, problem := range list {
			if isUnder(problem.Path, path) {
				list[i].Node = node.Key
			}
		}
	}
	return list
}
