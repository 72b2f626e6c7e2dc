package api

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine/drafts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

var revisionParameter = parameter{"revision", "The draft's revision as it was read.", ""}

func (s *server) draftRoutes() []route {
	const path = "/v1/workflows/{key}/draft"
	return []route{{
		id: "listDrafts", summary: "List the workflows that have unpublished edits",
		method: http.MethodGet, path: "/v1/drafts", role: access.Viewer, handle: s.listDrafts,
		query: paged(), replies: ok(client.List[client.Draft]{}),
	}, {
		id: "getDraft", summary: "Read a workflow's draft, or its current version as one",
		method: http.MethodGet, path: path, role: access.Viewer, handle: s.getDraft, replies: ok(client.Draft{}),
	}, {
		id: "putDraft", summary: "Replace a draft with a workflow file; with no revision, begin a new workflow",
		method: http.MethodPut, path: path, role: access.Editor, handle: s.putDraft, query: []parameter{revisionParameter},
		body: &payload{like: map[string]any{}, media: []string{mediaYAML, mediaJSON}, required: true}, replies: ok(client.Draft{}),
	}, {
		id: "discardDraft", summary: "Throw a draft away",
		method: http.MethodDelete, path: path, role: access.Editor, handle: s.discardDraft, query: []parameter{revisionParameter},
		replies: []reply{{http.StatusNoContent, "It is gone.", nil}},
	}, {
		id: "editDraft", summary: "Change the graph of a draft",
		method: http.MethodPost, path: path + "/edits", role: access.Editor, handle: s.editDraft,
		body: &payload{like: client.EditRequest{}, required: true}, replies: ok(client.Draft{}),
	}, {
		id: "publishDraft", summary: "Make a draft the current version",
		method: http.MethodPost, path: path + "/publish", role: access.Editor, handle: s.publishDraft,
		body: &payload{like: client.PublishRequest{}, required: true}, replies: ok(savedWorkflow{}),
	}, {
		id: "tryDraft", summary: "Run a draft, or one node of it, with chosen nodes mocked or answered, and nothing stored",
		method: http.MethodPost, path: path + "/trial", role: access.Editor, handle: s.tryDraft,
		body: &payload{like: client.TrialRequest{}}, replies: ok(client.Trial{}),
	}, {
		id: "getPlace", summary: "List the node types and variables available at a place in a draft",
		method: http.MethodGet, path: path + "/place", role: access.Viewer, handle: s.getPlace, replies: ok(client.Place{}),
		query: []parameter{
			{"node", "The place of this node.", ""}, {"after", "The position after this node.", ""},
			{"opener", "The start of a branch of this node.", ""}, {"branch", "That branch.", ""},
		},
	}}
}

func (s *server) listDrafts(c *call) error {
	return sendStored(c, s.drafts.List, func(d drafts.Draft) string { return d.Key }, draftOf)
}

func (s *server) getDraft(c *call) error {
	draft, err := s.drafts.Check(c.r.Context(), c.param("key"))
	return c.sendDraft(drafts.Edited{Draft: draft}, err)
}

func (s *server) putDraft(c *call) error {
	file, err := c.readBody(nodes.MaxFileSize)
	if err != nil {
		return err
	}
	draft, err := s.drafts.Save(c.r.Context(), c.param("key"), c.query.text("revision"), file)
	return c.sendDraft(drafts.Edited{Draft: draft}, err)
}

func (s *server) discardDraft(c *call) error {
	return c.sendNothing(s.drafts.Discard(c.r.Context(), c.param("key"), c.query.text("revision")))
}

func (s *server) editDraft(c *call) error {
	var request client.EditRequest
	data, err := c.readBody(nodes.MaxFileSize)
	if err != nil {
		return err
	}
	// Not through a value, which would lose the order of a config's fields.
	if err := json.Unmarshal(data, &request, json.RejectUnknownMembers(true)); err != nil {
		return nodes.Problems{{Message: "the body is not an edit", Suggestion: "its fields are revision, op, key, node, at and branch"}}
	}
	edit, err := editOf(request)
	if err != nil {
		return err
	}
	return c.sendDraft(s.drafts.Apply(c.r.Context(), c.param("key"), request.Revision, edit))
}

func editOf(r client.EditRequest) (drafts.Edit, error) {
	var at nodes.Position
	if r.At != nil {
		at = *r.At
	}
	simple := func(change func(*nodes.Workflow) error) (drafts.Edit, error) {
		return func(w *nodes.Workflow) (string, error) { return r.Key, change(w) }, nil
	}
	switch r.Op {
	case "insert":
		node, err := nodeOf(r.Node)
		return drafts.InsertNode(node, at), err
	case "update":
		node, err := nodeOf(r.Node)
		return drafts.UpdateNode(r.Key, node), err
	case "duplicate":
		return drafts.DuplicateNode(r.Key), nil
	case "move":
		return simple(func(w *nodes.Workflow) error { return w.Move(r.Key, at) })
	case "delete":
		return simple(func(w *nodes.Workflow) error { return w.Delete(r.Key, r.Branch) })
	case "addBranch":
		return simple(func(w *nodes.Workflow) error { return w.AddBranch(r.Key, r.Branch) })
	case "removeBranch":
		return simple(func(w *nodes.Workflow) error { return w.RemoveBranch(r.Key, r.Branch) })
	}
	return nil, nodes.Problems{{Path: "op", Message: "unknown operation", Suggestion: "use insert, update, move, duplicate, delete, addBranch or removeBranch"}}
}

func nodeOf(raw jsontext.Value) (node nodes.Node, err error) {
	if raw.Kind() != '{' {
		return node, nodes.Problems{{Path: "node", Message: "want a node: an object with a type"}}
	}
	err = nodes.ParseInto(raw, &node).Under("node").Err()
	return node, err
}

func (s *server) publishDraft(c *call) error {
	var request client.PublishRequest
	if err := c.readInto(&request); err != nil {
		return err
	}
	return c.sendSaved(s.drafts.Publish(c.r.Context(), c.param("key"), request.Revision, request.Overwrite))
}

func (s *server) tryDraft(c *call) error {
	var trial drafts.Trial
	if err := c.readInto(&trial); err != nil {
		return err
	}
	draft, err := s.drafts.Read(c.r.Context(), c.param("key"))
	if err != nil {
		return err
	}
	tried, err := s.drafts.Try(c.r.Context(), draft.Definition, trial)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.Trial{Execution: ExecutionOf(s.engine, tried.Execution), Jobs: JobsOf(s.engine, tried)})
}

func (s *server) getPlace(c *call) error {
	q := &c.query
	place, err := s.drafts.Place(c.r.Context(), c.param("key"), q.text("node"),
		nodes.Position{After: q.text("after"), Opener: q.text("opener"), Branch: q.text("branch")})
	if err == nil && !c.caller.Role.Covers(access.Editor) {
		err = place.HideEnv()
	}
	if err != nil {
		return err
	}
	var shown client.Place
	if err := variables.Convert(place.Variables, &shown.Variables); err != nil {
		return err
	}
	for _, description := range s.engine.Instructions() {
		reason := place.Unavailable[description.Type]
		shown.Types = append(shown.Types, client.Availability{Type: description.Type, Available: reason == "", Reason: reason})
	}
	return c.sendJSON(http.StatusOK, &shown)
}

func (c *call) sendDraft(edited drafts.Edited, err error) error {
	if err != nil {
		return err
	}
	shown := draftOf(edited.Draft)
	shown.Node, shown.Broken = edited.Node, nodeProblemsOf(edited.Broken)
	if shown.Definition, err = edited.Definition.JSON(); err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &shown)
}

func draftOf(d drafts.Draft) client.Draft {
	return client.Draft{
		Key: d.Key, Title: d.Title, Revision: d.Revision, Unpublished: d.Unpublished, Base: d.Base, Current: d.Current,
		UpdatedAt: timeOf(d.UpdatedAt), Problems: nodeProblemsOf(d.Problems),
	}
}

func nodeProblemsOf(problems []drafts.NodeProblem) []client.NodeProblem {
	shown := make([]client.NodeProblem, len(problems))
	for i, p := range problems {
		shown[i] = client.NodeProblem{Node: p.Node, FieldError: fieldErrorOf(p.Problem)}
	}
	return shown
}
