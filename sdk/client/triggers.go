package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// Trigger describes a type of trigger.
type Trigger struct {
	Type         string         `json:"type"`
	Title        string         `json:"title"`
	Summary      string         `json:"summary,omitzero"`
	ConfigSchema jsontext.Value `json:"configSchema" doc:"The JSON Schema of the trigger's config, with form hints."`
	Context      []VariableTree `json:"context,omitempty" doc:"The variables under context, besides data."`
	Single       bool           `json:"single,omitzero" doc:"A workflow can have only one trigger of this type."`
}

// TriggerState is how one of a workflow's triggers stands.
type TriggerState struct {
	Type    string         `json:"type"`
	Trouble string         `json:"trouble,omitzero" doc:"What keeps it from firing."`
	State   jsontext.Value `json:"state,omitzero" doc:"What its type has to tell, such as a schedule's last and next times."`
}

// Triggers describes all types of trigger, by name, on one page.
func (c *Client) Triggers(ctx context.Context) (List[Trigger], error) {
	return call[List[Trigger]](ctx, c, http.MethodGet, "/v1/triggers", nil, nil)
}

// EnableWorkflow lets a workflow's triggers fire.
func (c *Client) EnableWorkflow(ctx context.Context, key string) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodPost, workflowPath(key)+"/enable", nil, nil)
}

// DisableWorkflow stops a workflow's triggers. It can still be started and called.
func (c *Client) DisableWorkflow(ctx context.Context, key string) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodPost, workflowPath(key)+"/disable", nil, nil)
}

// DeleteWorkflow removes a workflow and its draft, unless it has unfinished
// executions. The finished ones stay.
func (c *Client) DeleteWorkflow(ctx context.Context, key string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, workflowPath(key), nil, nil)
	return err
}
