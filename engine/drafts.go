package engine

import (
	"context"
	"errors"
	"math"
	"strconv"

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

// Version is one published version of a workflow.
type Version = store.Version

var errDraftChanged = conflict("someone else has changed the workflow since you read it; read it again")

// Draft reads a workflow's draft or, if it has none, its current version as one.
// Every change must name the revision that it was made from, so that two people
// cannot overwrite each other unnoticed.
func (e *Engine) Draft(ctx context.Context, key string) (Draft, error) {
	draft, err := e.readDraft(ctx, key)
	if err == nil {
		draft.Problems = e.problemsOf(draft.Definition)
	}
	return draft, err
}

func (e *Engine) readDraft(ctx context.Context, key string) (draft Draft, err error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return draft, err
	}
	current, unknown := e.catalog.view().currentVersion(key)
	if checkText("key", key, nodes.MaxKeyLength) != nil {
		return draft, unknown
	}
	draft.Current = current.number
	if draft.Draft, err = e.store.Draft(ctx, key); !errors.Is(err, ErrNotFound) {
		draft.Unpublished = true
		return draft, err
	}
	if unknown != nil {
		return draft, unknown
	}
	draft.Draft = store.Draft{Key: key, Revision: "v" + strconv.Itoa(current.number), Base: current.number}
	if draft.Definition, err = e.store.Definition(ctx, key, current.number); err == nil {
		draft.Title = draft.Definition.Title
	}
	return draft, err
}

// draftAt reads a draft that must still have the revision.
func (e *Engine) draftAt(ctx context.Context, key, revision string) (Draft, error) {
	draft, err := e.readDraft(ctx, key)
	if err == nil && draft.Revision != revision {
		err = errDraftChanged
	}
	return draft, err
}

// Drafts lists up to limit stored drafts, by key, from after the given one.
func (e *Engine) Drafts(ctx context.Context, after string, limit int) (list []Draft, _ error) {
	if problems := checkText("cursor", after, nodes.MaxKeyLength); problems != nil {
		return nil, problems
	}
	stored, err := e.store.Drafts(ctx, after, limit)
	for _, draft := range stored {
		list = append(list, Draft{Draft: draft, Unpublished: true})
	}
	return list, err
}

// SaveDraft replaces a draft with a workflow file. With no revision it begins a
// new workflow, whose key must be free.
func (e *Engine) SaveDraft(ctx context.Context, key, revision string, data []byte) (Draft, error) {
	done, err := e.parseTurn(len(data))
	if err != nil {
		return Draft{}, err
	}
	file, problems := nodes.Parse(data)
	done()
	if len(problems) > 0 {
		return Draft{}, problems
	}
	if file.Workflow.Key != key {
		return Draft{}, file.Locate(invalid("key", "the file's key is %s, but it is being saved as %.200q", file.Workflow.Key, key))
	}
	draft, err := e.replaceDraft(ctx, revision, file.Workflow)
	for i, problem := range draft.Problems {
		problem.Line = 0 // it is wanted in this file, however that is laid out
		draft.Problems[i].Problem = file.Locate(nodes.Problems{problem.Problem})[0]
	}
	return draft, err
}

func (e *Engine) replaceDraft(ctx context.Context, revision string, definition *nodes.Workflow) (Draft, error) {
	draft, err := e.draftAt(ctx, definition.Key, revision)
	switch {
	case revision == "" && errors.Is(err, ErrNotFound):
		draft = Draft{Draft: store.Draft{Key: definition.Key}}
	case revision == "" && errors.Is(err, ErrConflict):
		return Draft{}, conflict("there is already a workflow %s; name the revision that you are changing", definition.Key)
	case err != nil:
		return Draft{}, err
	}
	draft.Definition = definition
	return e.storeDraft(ctx, draft)
}

func (e *Engine) storeDraft(ctx context.Context, draft Draft) (_ Draft, err error) {
	if problems := draft.Definition.Check(); len(problems) > 0 {
		return Draft{}, problems
	}
	if !draft.Unpublished {
		draft.Revision = ""
	}
	draft.UpdatedAt = e.now()
	if draft.Draft, err = e.store.SaveDraft(ctx, draft.Draft); errors.Is(err, store.ErrConflict) {
		return Draft{}, errDraftChanged
	} else if err != nil {
		return Draft{}, err
	}
	draft.Unpublished, draft.Problems = true, e.problemsOf(draft.Definition)
	return draft, nil
}

// DiscardDraft throws a draft away.
func (e *Engine) DiscardDraft(ctx context.Context, key, revision string) error {
	draft, err := e.draftAt(ctx, key, revision)
	if err != nil || !draft.Unpublished {
		return err
	}
	deleted, err := e.store.DeleteDraft(ctx, key, revision)
	if err == nil && !deleted {
		return errDraftChanged
	}
	return err
}

// PublishDraft makes a draft the current version. If another has been published
// since the draft began, overwrite must say that it is to be replaced.
func (e *Engine) PublishDraft(ctx context.Context, key, revision string, overwrite bool) (_ Workflow, changed bool, err error) {
	draft, err := e.draftAt(ctx, key, revision)
	if err != nil {
		return Workflow{}, false, err
	}
	if draft.Base != draft.Current && !overwrite {
		return Workflow{}, false, conflict("version %d was published after this draft began; compare them, and publish with overwrite", draft.Current)
	}
	workflow, changed, err := e.publishDefinition(ctx, draft.Definition)
	if err == nil {
		// If it has been edited meanwhile it stays, and its next publish asks.
		_, err = e.store.DeleteDraft(ctx, key, revision)
	}
	return workflow, changed, err
}

func (e *Engine) publishDefinition(ctx context.Context, definition *nodes.Workflow) (_ Workflow, changed bool, err error) {
	file, err := definition.JSON()
	if err != nil {
		return Workflow{}, false, err
	}
	return e.Publish(ctx, file)
}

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
	return e.publishDefinition(ctx, definition)
}

// Duplicate begins a new workflow as a draft, from another's draft or current version.
func (e *Engine) Duplicate(ctx context.Context, key, newKey string) (Draft, error) {
	draft, err := e.readDraft(ctx, key)
	if err != nil {
		return Draft{}, err
	}
	if draft.Definition.Key = newKey; draft.Definition.Title != "" {
		draft.Definition.Title += " (copy)"
	}
	if problems := draft.Definition.Check(); len(problems) > 0 {
		return Draft{}, problems
	}
	return e.replaceDraft(ctx, "", draft.Definition)
}

// problemsOf says what keeps a definition from being published, with the lines
// that they have in its YAML form.
func (e *Engine) problemsOf(definition *nodes.Workflow) []NodeProblem {
	file, err := definition.YAML()
	if err == nil {
		_, err = e.Validate(file)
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
