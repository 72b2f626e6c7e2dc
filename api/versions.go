package api

import (
	"cmp"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/drafts"
	"github.com/trellis-workflow/trellis/examples"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) versionRoutes() []route {
	const (
		path  = "/v1/workflows/{key}"
		state = "A version's number, current or draft."
	)
	return []route{{
		id: "listVersions", summary: "List a workflow's versions, the newest first",
		method: http.MethodGet, path: path + "/versions", role: access.Viewer, handle: s.listVersions,
		query: paged(), replies: ok(client.List[client.Version]{}),
	}, {
		id: "diffWorkflow", summary: "Compare two states of a workflow; by default, the current version with the draft",
		method: http.MethodGet, path: path + "/diff", role: access.Viewer, handle: s.diffWorkflow,
		query: []parameter{{"from", state, ""}, {"to", state, ""}}, replies: ok(client.Diff{}),
	}, {
		id: "exportWorkflow", summary: "Read a workflow as a YAML file; by default, the current version",
		method: http.MethodGet, path: path + "/export", role: access.Viewer, handle: s.exportWorkflow,
		query: []parameter{{"version", state, ""}}, replies: ok(client.File{}),
	}, {
		id: "rollBackWorkflow", summary: "Publish an earlier version again, as a new one",
		method: http.MethodPost, path: path + "/rollback", role: access.Editor, handle: s.rollBackWorkflow,
		body: &payload{like: client.RollbackRequest{}, required: true}, replies: ok(savedWorkflow{}),
	}, {
		id: "duplicateWorkflow", summary: "Begin a new workflow as a draft that copies this one",
		method: http.MethodPost, path: path + "/duplicate", role: access.Editor, handle: s.duplicateWorkflow,
		body: &payload{like: client.DuplicateRequest{}, required: true}, replies: ok(client.Draft{}),
	}, {
		id: "listExamples", summary: "List example workflows to start from",
		method: http.MethodGet, path: "/v1/examples", role: access.Viewer, handle: s.listExamples,
		query: paged(), replies: ok(client.List[client.File]{}),
	}}
}

func (s *server) listVersions(c *call) error {
	limit, place := c.query.page(defaultLimit)
	below, err := strconv.ParseInt(cmp.Or(place, "0"), 10, 32)
	if err != nil {
		c.query.refuseCursor()
	}
	if err := c.query.err(); err != nil {
		return err
	}
	rows, err := s.engine.Versions(c.r.Context(), c.param("key"), int(below), limit+1)
	if err != nil {
		return err
	}
	return sendPage(c, rows, limit, func(v engine.Version) string { return strconv.Itoa(v.Number) },
		func(v engine.Version) client.Version {
			return client.Version{Version: v.Number, CreatedAt: v.CreatedAt}
		})
}

// definition reads the state of the workflow that a query parameter names.
func (s *server) definition(c *call, parameter, usual string) (*nodes.Workflow, error) {
	version := 0
	switch cmp.Or(c.query.text(parameter), usual) {
	case "draft":
		draft, err := s.drafts.Read(c.r.Context(), c.param("key"))
		return draft.Definition, err
	case "current":
	default:
		version = c.query.count(parameter)
	}
	if err := c.query.err(); err != nil {
		return nil, err
	}
	_, definition, err := s.engine.Workflow(c.r.Context(), c.param("key"), version)
	return definition, err
}

func (s *server) diffWorkflow(c *call) error {
	from, err := s.definition(c, "from", "current")
	if err != nil {
		return err
	}
	to, err := s.definition(c, "to", "draft")
	if err != nil {
		return err
	}
	changes, err := nodes.Diff(from, to)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.Diff{Changes: changes})
}

func (s *server) exportWorkflow(c *call) error {
	definition, err := s.definition(c, "version", "current")
	if err != nil {
		return err
	}
	text, err := definition.YAML()
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.File{Name: definition.Key + ".yaml", Title: definition.Title, Text: string(text)})
}

func (s *server) rollBackWorkflow(c *call) error {
	var request client.RollbackRequest
	if err := c.readInto(&request); err != nil {
		return err
	}
	if request.Version < 1 {
		return nodes.Problems{{Path: "version", Message: "name the version to go back to"}}
	}
	return c.sendSaved(s.engine.Rollback(c.r.Context(), c.param("key"), request.Version))
}

func (s *server) duplicateWorkflow(c *call) error {
	var request client.DuplicateRequest
	if err := c.readInto(&request); err != nil {
		return err
	}
	if err := c.reaches(request.Key); err != nil {
		return err
	}
	draft, err := s.drafts.Duplicate(c.r.Context(), c.param("key"), request.Key)
	return c.sendDraft(drafts.Edited{Draft: draft}, err)
}

func (s *server) listExamples(c *call) error {
	entries, err := fs.ReadDir(examples.Files, ".")
	if err != nil {
		return err
	}
	var files []client.File
	for _, entry := range entries {
		text, err := fs.ReadFile(examples.Files, entry.Name())
		if err != nil {
			return err
		}
		if file, problems := nodes.Parse(text); len(problems) == 0 {
			files = append(files, client.File{Name: entry.Name(), Title: file.Workflow.Title, Text: string(text)})
		}
	}
	return sendByName(c, files, func(f client.File) string { return f.Name }, func(f client.File) client.File { return f })
}
