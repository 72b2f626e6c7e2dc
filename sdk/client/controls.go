package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Pause keeps an execution from beginning any more nodes.
func (c *Client) Pause(ctx context.Context, id string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/pause", nil, nil)
}

// Continue undoes [Client.Pause].
func (c *Client) Continue(ctx context.Context, id string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/continue", nil, nil)
}

// UpdateRequest changes an unfinished execution. What is left out stays as it is,
// and at least one field is required.
type UpdateRequest struct {
	Tags      map[string]string `json:"tags,omitempty" doc:"Added to its own. An empty value removes the tag."`
	TimeoutAt time.Time         `json:"timeoutAt,omitzero" doc:"Its new deadline."`
	User      string            `json:"user,omitzero" doc:"Any id of yours for whom it runs, kept as the tag user."`
	Output    any               `json:"output,omitzero" doc:"An interim output, which a cancel discards."`
}

// UserTag is the tag that holds an execution's user.
const UserTag = "user"

// Update changes an execution's tags, deadline or interim output.
func (c *Client) Update(ctx context.Context, id string, request UpdateRequest) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPatch, executionPath(id), nil, &request)
}

// DeleteExecution removes a finished execution and its history.
func (c *Client) DeleteExecution(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, executionPath(id), nil, nil)
	return err
}

// Signal is a named message to an execution.
type Signal struct {
	Name string
	// Value is any Go value that JSON can hold.
	Value any
	// ID, if set, makes the signal safe to send again.
	ID string
}

// Signal answers a signal node, now or when the execution reaches one.
func (c *Client) Signal(ctx context.Context, id string, signal Signal) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/signals/"+url.PathEscape(signal.Name), nil, keyed{signal.ID, signal.Value})
}

// keyed is a body that is sent with an Idempotency-Key.
type keyed struct {
	key  string
	body any
}

// The versions on which a retry can run.
const (
	VersionSame    = "same"
	VersionCurrent = "current"
)

// RetryRequest says how to run a finished execution again. All of it is optional.
type RetryRequest struct {
	From    string `json:"from,omitzero" doc:"A node that runs again, with all after it, even if it resolved."`
	Version string `json:"version,omitzero" enum:"same,current" doc:"The execution's own version, by default, or the workflow's current one."`
}

// RetryPlan is what a retry does. Nodes that the execution never reached are in neither list.
type RetryPlan struct {
	ID      string      `json:"id" doc:"The id of the new execution."`
	Version int         `json:"version"`
	Kept    []NodeCount `json:"kept" doc:"The jobs whose results are taken over."`
	Again   []NodeCount `json:"again" doc:"The jobs that run again."`
}

// NodeCount is a number of one node's jobs.
type NodeCount struct {
	Node string `json:"node"`
	Jobs int    `json:"jobs"`
}

// Retry starts a new execution that takes over the results of a finished one, and
// waits as [Client.Start] does. The same request again gives the same execution.
func (c *Client) Retry(ctx context.Context, id string, request RetryRequest, wait time.Duration) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/retry", waitQuery(wait), &request)
}

// PreviewRetry says what [Client.Retry] would do, and changes nothing.
func (c *Client) PreviewRetry(ctx context.Context, id string, request RetryRequest) (RetryPlan, error) {
	return call[RetryPlan](ctx, c, http.MethodPost, executionPath(id)+"/retry/preview", nil, &request)
}
