package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Workflow is a stored workflow.
type Workflow struct {
	Key        string         `json:"key"`
	Title      string         `json:"title"`
	Version    int            `json:"version"`
	Enabled    bool           `json:"enabled" doc:"Whether its triggers fire."`
	Triggers   []TriggerState `json:"triggers,omitempty" doc:"How the current version's triggers stand, when one workflow is read or saved."`
	Changed    bool           `json:"changed,omitzero" doc:"After a save, whether it made a new version."`
	CreatedAt  time.Time      `json:"createdAt"`
	UpdatedAt  time.Time      `json:"updatedAt" doc:"When the current version was saved."`
	Definition jsontext.Value `json:"definition,omitzero" doc:"The workflow file as JSON, when one workflow is read."`

	MissingTypes []string `json:"missingTypes,omitempty" doc:"When one workflow is read, the node types that it needs and the server lacks."`
}

// PutWorkflow saves and publishes a workflow file, YAML or JSON.
func (c *Client) PutWorkflow(ctx context.Context, key string, file []byte) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodPut, workflowPath(key), nil, workflowFile(file))
}

// Workflow reads the current version of a workflow, with its definition.
func (c *Client) Workflow(ctx context.Context, key string) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodGet, workflowPath(key), nil, nil)
}

// WorkflowVersion is [Client.Workflow] for a given version.
func (c *Client) WorkflowVersion(ctx context.Context, key string, version int) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodGet, workflowPath(key), url.Values{"version": {strconv.Itoa(version)}}, nil)
}

// Workflows lists workflows by key.
func (c *Client) Workflows(ctx context.Context, page Page) (List[Workflow], error) {
	return call[List[Workflow]](ctx, c, http.MethodGet, "/v1/workflows", page.query(), nil)
}

func workflowPath(key string) string { return "/v1/workflows/" + url.PathEscape(key) }
