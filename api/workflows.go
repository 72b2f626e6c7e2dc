package api

import (
	"cmp"
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) workflowRoutes() []route {
	return []route{{
		id: "putWorkflow", summary: "Save and publish a workflow file",
		method: http.MethodPut, path: "/v1/workflows/{key}", role: access.Editor, handle: s.putWorkflow,
		body: &payload{like: map[string]any{}, media: []string{mediaYAML, mediaJSON}, required: true},
		replies: []reply{
			{http.StatusCreated, "The workflow is new.", savedWorkflow{}},
			{http.StatusOK, "It has a new version if the file changed.", savedWorkflow{}},
		},
	}, {
		id: "getWorkflow", summary: "Read a workflow and its definition",
		method: http.MethodGet, path: "/v1/workflows/{key}", role: access.Viewer, handle: s.getWorkflow,
		query:   []parameter{{"version", "The version to read; the current one by default.", 0}},
		replies: ok(client.Workflow{}),
	}, {
		id: "listWorkflows", summary: "List workflows by key",
		method: http.MethodGet, path: "/v1/workflows", role: access.Viewer, handle: s.listWorkflows,
		query: paged(), replies: ok(client.List[client.Workflow]{}),
	}, {
		id: "deleteWorkflow", summary: "Delete a workflow and its draft; 409 while it has unfinished executions",
		method: http.MethodDelete, path: "/v1/workflows/{key}", role: access.Editor, handle: s.deleteWorkflow,
		replies: []reply{{http.StatusNoContent, "It is gone.", nil}},
	}}
}

// savedWorkflow tells whether it changed even when it did not.
type savedWorkflow struct {
	client.Workflow
	Changed bool `json:"changed" doc:"Whether the save made a new version."`
}

func (s *server) putWorkflow(c *call) error {
	file, err := c.readBody(nodes.MaxFileSize)
	if err != nil {
		return err
	}
	workflow, changed, err := s.engine.PublishAs(c.r.Context(), c.param("key"), file)
	if err != nil {
		return err
	}
	saved := &savedWorkflow{workflowOf(workflow), changed}
	if saved.Triggers, err = s.triggerStates(c, workflow.Key); err != nil {
		return err
	}
	return c.sendJSON(createdOrOK(changed && workflow.UpdatedAt.Equal(workflow.CreatedAt)), saved)
}

func (s *server) getWorkflow(c *call) error {
	version := c.query.count("version")
	if err := c.query.err(); err != nil {
		return err
	}
	stored, definition, err := s.engine.Workflow(c.r.Context(), c.param("key"), version)
	if err != nil {
		return err
	}
	workflow := workflowOf(stored)
	workflow.Version, workflow.Title = cmp.Or(version, stored.Version), definition.Title
	workflow.MissingTypes = s.engine.MissingTypes(definition)
	if workflow.Definition, err = definition.JSON(); err != nil {
		return err
	}
	if workflow.Triggers, err = s.triggerStates(c, stored.Key); err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &workflow)
}

func (s *server) listWorkflows(c *call) error {
	return sendStored(c, s.engine.Workflows, func(w engine.Workflow) string { return w.Key }, workflowOf)
}

func workflowOf(w engine.Workflow) client.Workflow {
	return client.Workflow{Key: w.Key, Title: w.Title, Version: w.Version, Enabled: w.Enabled, CreatedAt: w.CreatedAt, UpdatedAt: w.UpdatedAt}
}

func (s *server) deleteWorkflow(c *call) error {
	return c.sendNothing(s.engine.DeleteWorkflow(c.r.Context(), c.param("key")))
}

func (c *call) sendSaved(workflow engine.Workflow, changed bool, err error) error {
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &savedWorkflow{workflowOf(workflow), changed})
}
