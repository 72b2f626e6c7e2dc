package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
)

// Event is something that has happened in an application, or is about to.
type Event struct {
	Input   any            `json:"input,omitzero" doc:"Each workflow's input; an empty object by default."`
	ID      string         `json:"id,omitzero" doc:"Makes the event safe to repeat: no workflow starts twice for one name and id."`
	Context map[string]any `json:"context,omitempty" doc:"More variables under context, such as the user who acted."`
}

// EventResult is what came of an event that no sync workflow refused.
type EventResult struct {
	Deliveries []Delivery `json:"deliveries" doc:"The workflows that it was for, the sync ones first."`
	Messages   []string   `json:"messages" doc:"What the sync workflows' response-message nodes said."`
}

// Delivery is what came of an event for one workflow.
type Delivery struct {
	Workflow  string         `json:"workflow"`
	Execution string         `json:"execution,omitzero" doc:"The execution's id, unless it could not start."`
	Repeated  bool           `json:"repeated,omitzero" doc:"An earlier post of the same id had started it."`
	Output    jsontext.Value `json:"output,omitzero" doc:"A sync workflow's output."`
	Failure   string         `json:"failure,omitzero" doc:"Why it could not start: its filter failed, or the input does not fit its schema."`
}

// PostEvent starts the workflows that subscribe to an event. If a sync one refuses
// it, the error is a [Problem] of status 422 with the workflows' messages as its Errors.
func (c *Client) PostEvent(ctx context.Context, name string, event Event) (EventResult, error) {
	return call[EventResult](ctx, c, http.MethodPost, "/v1/events/"+url.PathEscape(name), nil, event)
}
