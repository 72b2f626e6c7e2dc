package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// MaxWait is the longest that one call may wait for an execution to finish.
const MaxWait = 10 * time.Minute

// Execution is one run of one version of a workflow. Secrets in it are masked.
type Execution struct {
	ID           string               `json:"id"`
	Workflow     string               `json:"workflow"`
	Version      int                  `json:"version"`
	Status       jobs.ExecutionStatus `json:"status"`
	Input        jsontext.Value       `json:"input"`
	Output       jsontext.Value       `json:"output" doc:"What the last output node set, or null."`
	Error        *Failure             `json:"error" doc:"Why it failed or timed out, or null."`
	Tags         map[string]string    `json:"tags"`
	Context      jsontext.Value       `json:"context,omitzero" doc:"What the trigger gave besides the input."`
	Jobs         int                  `json:"jobs" doc:"How many jobs have begun."`
	WaitingFor   []Wait               `json:"waitingFor" doc:"The first 20 things it waits for; its pending jobs tell the rest."`
	CreatedAt    time.Time            `json:"createdAt"`
	UpdatedAt    time.Time            `json:"updatedAt"`
	FinishedAt   *time.Time           `json:"finishedAt"`
	TimeoutAt    *time.Time           `json:"timeoutAt"`
	Trigger      string               `json:"trigger,omitzero" doc:"The type of the trigger that started it."`
	Parent       string               `json:"parent,omitzero" doc:"The execution that started it as a child."`
	RetryOf      string               `json:"retryOf,omitzero" doc:"The execution whose results it took over."`
	Conversation string               `json:"conversation,omitzero" doc:"The conversation that its start named."`
	Omitted      []string             `json:"omitted,omitempty" doc:"In a list, the fields that were left out for their size."`
}

// Failure names the job at which an execution stopped.
type Failure struct {
	Status  jobs.Status `json:"status"`
	Node    string      `json:"node"`
	Message string      `json:"message"`
}

// Wait is one thing that an execution is waiting for.
type Wait struct {
	Job         string          `json:"job,omitzero"`
	Node        string          `json:"node,omitzero"`
	Reason      jobs.WaitReason `json:"reason" doc:"Such as timer, callback, retry or work."`
	Name        string          `json:"name,omitzero" doc:"The signal's or the request's name, the child's id, or the limit that is reached."`
	Request     string          `json:"request,omitzero" doc:"The id of the open request."`
	CallbackURL string          `json:"callbackUrl,omitzero" doc:"Whoever has this URL can answer the wait."`
	Until       *time.Time      `json:"until,omitzero" doc:"When the wait ends by itself, if it does."`
}

// StartRequest says what an execution starts with. All of it is optional.
type StartRequest struct {
	// Input is any Go value that JSON can hold; a [jsontext.Value] is sent as it is.
	Input     any               `json:"input,omitzero" doc:"The empty object by default."`
	ID        string            `json:"id,omitzero" doc:"Makes the start safe to repeat: the same id again gives the stored execution."`
	Tags      map[string]string `json:"tags,omitempty"`
	TimeoutAt time.Time         `json:"timeoutAt,omitzero" doc:"Replaces the deadline that follows from the workflow's timeout."`
	// Conversation and Webhook ask for its requests, notifications and final callback.
	Conversation string   `json:"conversation,omitzero" doc:"Any id of the caller's, under which its notices can be read."`
	Webhook      *Webhook `json:"webhook,omitzero" doc:"Where its notices are sent."`
}

// ExecutionFilter chooses executions. Its zero fields choose all.
type ExecutionFilter struct {
	Workflow string
	// Parent chooses the children of an execution.
	Parent string
	// Statuses are alternatives.
	Statuses []jobs.ExecutionStatus
	// Tags must all be present, with these values.
	Tags map[string]string
	// Since and Until bound the time of creation; Until is not included.
	Since, Until time.Time
	Page
}

// Start starts a workflow. It answers once the execution has finished, or as it
// stands after wait, which is at most [MaxWait].
func (c *Client) Start(ctx context.Context, key string, request StartRequest, wait time.Duration) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, workflowPath(key)+"/executions", waitQuery(wait), &request)
}

// Execution reads an execution, and waits as [Client.Start] does.
func (c *Client) Execution(ctx context.Context, id string, wait time.Duration) (Execution, error) {
	return call[Execution](ctx, c, http.MethodGet, executionPath(id), waitQuery(wait), nil)
}

// Executions lists executions, the newest first.
func (c *Client) Executions(ctx context.Context, filter ExecutionFilter) (List[Execution], error) {
	return call[List[Execution]](ctx, c, http.MethodGet, "/v1/executions", filter.query(), nil)
}

func (filter ExecutionFilter) query() url.Values {
	query := filter.Page.query()
	if filter.Parent != "" {
		query.Set("parent", filter.Parent)
	}
	if filter.Workflow != "" {
		query.Set("workflow", filter.Workflow)
	}
	for _, status := range filter.Statuses {
		query.Add("status", string(status))
	}
	for name, value := range filter.Tags {
		query.Add("tag", name+"="+value)
	}
	for name, bound := range map[string]time.Time{"since": filter.Since, "until": filter.Until} {
		if !bound.IsZero() {
			query.Set(name, bound.Format(time.RFC3339Nano))
		}
	}
	return query
}

// Cancel ends an execution. Cancelling twice does no harm.
func (c *Client) Cancel(ctx context.Context, id string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/cancel", nil, nil)
}

func executionPath(id string) string { return "/v1/executions/" + url.PathEscape(id) }

func waitQuery(wait time.Duration) url.Values {
	if wait <= 0 {
		return nil
	}
	return url.Values{"wait": {wait.String()}}
}
