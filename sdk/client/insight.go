package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
)

// NodeSummary counts one node's jobs in an execution.
type NodeSummary struct {
	Node       string              `json:"node"`
	Statuses   map[jobs.Status]int `json:"statuses" doc:"How many jobs have each status."`
	LastJob    string              `json:"lastJob" doc:"The one that began last."`
	LastStatus jobs.Status         `json:"lastStatus"`
}

// Count sums up the executions of one workflow and status that were created in one stretch of time.
type Count struct {
	Workflow       string               `json:"workflow"`
	Status         jobs.ExecutionStatus `json:"status"`
	From           time.Time            `json:"from"`
	Count          int                  `json:"count"`
	MeanSeconds    float64              `json:"meanSeconds" doc:"From creation to the last change."`
	LongestSeconds float64              `json:"longestSeconds"`
}

// Update is the data of a server-sent event which says that an execution has changed.
type Update struct {
	ID     string               `json:"id"`
	Status jobs.ExecutionStatus `json:"status"`
}

// Nodes sums an execution's jobs up by node.
func (c *Client) Nodes(ctx context.Context, id string) (List[NodeSummary], error) {
	return call[List[NodeSummary]](ctx, c, http.MethodGet, "/v1/executions/"+url.PathEscape(id)+"/nodes", nil, nil)
}

// Stats counts executions, of one workflow if it is named, in stretches of the given length.
func (c *Client) Stats(ctx context.Context, workflow string, since time.Time, by time.Duration) (List[Count], error) {
	query := url.Values{"workflow": {workflow}, "since": {since.Format(time.RFC3339Nano)}}
	if by > 0 {
		query.Set("by", by.String())
	}
	return call[List[Count]](ctx, c, http.MethodGet, "/v1/stats", query, nil)
}
