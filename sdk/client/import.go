package client

import (
	"context"
	"net/http"
)

// Imported is a workflow that was brought over from another system.
type Imported struct {
	Key      string          `json:"key"`
	Version  int             `json:"version"`
	Enabled  bool            `json:"enabled" doc:"Whether its triggers fire. An export that was switched off stays so."`
	Warnings []ImportWarning `json:"warnings" doc:"What will behave differently than it did."`
}

// ImportWarning says how an imported workflow will behave differently.
type ImportWarning struct {
	Node    string `json:"node" doc:"A node's key, or empty for the workflow as a whole."`
	Message string `json:"message"`
}

// ImportNocoBase saves and publishes a workflow as NocoBase's
// workflows:get?appends=nodes returns it. If it cannot be carried over, the
// [Problem] names each node and the reason.
func (c *Client) ImportNocoBase(ctx context.Context, export []byte) (Imported, error) {
	return call[Imported](ctx, c, http.MethodPost, "/v1/import/nocobase", nil, workflowFile(export))
}
