package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// These are the calls that a worker makes; package worker makes them for you. A
// call that names an event is refused with status 409 once the event is no longer
// the caller's. Durations are text, such as 90s or 30d.

// PollRequest asks for the events of worker nodes.
type PollRequest struct {
	Workflows   []string `json:"workflows" doc:"The keys of up to 200 workflows."`
	Wait        string   `json:"wait,omitzero" doc:"How long to wait for an event, such as 30s. At most 10m."`
	Limit       int      `json:"limit,omitzero" doc:"The most events to give, up to 100; 1 by default."`
	Acknowledge bool     `json:"acknowledge,omitzero" doc:"Acknowledges each event as it is delivered, which saves a call."`
}

// WorkerEvent is one delivery of an event to a worker.
type WorkerEvent struct {
	ID               string         `json:"id" doc:"Names this delivery. An event that is delivered again has another."`
	Type             jobs.EventType `json:"type" enum:"started,continued,timedout"`
	Execution        Execution      `json:"execution"`
	Node             string         `json:"node" doc:"The key of the worker node."`
	Input            jsontext.Value `json:"input" doc:"The node's input, with no secret masked. After a timeout it is the execution's, masked, or null if the node has its own."`
	State            jsontext.Value `json:"state" doc:"What the job's workers last saved, or null."`
	Delivery         int            `json:"delivery" doc:"Counts the event's deliveries, from 1."`
	HeartbeatTimeout string         `json:"heartbeatTimeout" doc:"How long the worker may be silent once it has acknowledged."`
	IdempotencyKey   string         `json:"idempotencyKey,omitzero" doc:"The same for all of the job's events."`
	HasSteps         bool           `json:"hasSteps" doc:"False if there are no steps to read."`
	RetriedAt        time.Time      `json:"retriedAt,omitzero" doc:"When the node's own retry began this attempt. Steps that failed before are no longer listed."`
}

// WorkerEvents is the answer to a poll.
type WorkerEvents struct {
	Items []WorkerEvent `json:"items"`
}

// Poll waits for events, and gives none if the wait is over first.
func (c *Client) Poll(ctx context.Context, request PollRequest) ([]WorkerEvent, error) {
	events, err := call[WorkerEvents](ctx, c, http.MethodPost, "/v1/workers/poll", nil, &request)
	return events.Items, err
}

// Acknowledge takes an event's job on. Doing so again changes nothing.
func (c *Client) Acknowledge(ctx context.Context, event string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/acknowledge", nil, nil)
}

// Heartbeat keeps an event for another heartbeat timeout.
func (c *Client) Heartbeat(ctx context.Context, event string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/heartbeat", nil, nil)
}

// ReleaseRequest says when a job is to be continued. Without After or Idle that is at once.
type ReleaseRequest struct {
	After string `json:"after,omitzero" doc:"How long to rest, such as 90s."`
	Idle  bool   `json:"idle,omitzero" doc:"Rests until one of the job's waiting steps ends."`
	State any    `json:"state,omitzero" doc:"Replaces the job's state."`
}

// Release ends a slice of work; a continued event follows.
func (c *Client) Release(ctx context.Context, event string, request ReleaseRequest) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/release", nil, &request)
}

// CompleteRequest ends a job well.
type CompleteRequest struct {
	Output any        `json:"output,omitzero"`
	Next   *Successor `json:"next,omitzero" doc:"An execution to start in the same commit."`
}

// Successor is an execution that starts as a job completes. Nothing waits for it.
type Successor struct {
	Workflow  string            `json:"workflow"`
	Input     any               `json:"input,omitzero"`
	Tags      map[string]string `json:"tags,omitempty"`
	TimeoutAt time.Time         `json:"timeoutAt,omitzero" doc:"Replaces the deadline that follows from its workflow's timeout."`
}

// Completed is an execution whose worker has completed its job.
type Completed struct {
	Execution
	Next string `json:"next,omitzero" doc:"The id of the successor."`
}

// Complete ends an event's job well.
func (c *Client) Complete(ctx context.Context, event string, request CompleteRequest) (Completed, error) {
	return call[Completed](ctx, c, http.MethodPost, eventPath(event)+"/complete", nil, &request)
}

// FailRequest ends a job as failed.
type FailRequest struct {
	Reason string `json:"reason"`
}

// Fail ends an event's job as failed. After a timeout it only records the reason.
func (c *Client) Fail(ctx context.Context, event, reason string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/fail", nil, &FailRequest{reason})
}

// CancelEvent cancels an event's execution.
func (c *Client) CancelEvent(ctx context.Context, event string) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/cancel", nil, nil)
}

// EventUpdate is an [UpdateRequest] that may save the job's state in the same commit.
type EventUpdate struct {
	UpdateRequest
	State any `json:"state,omitzero" doc:"Replaces the job's state."`
}

// UpdateEvent changes an event's execution, or its job's state.
func (c *Client) UpdateEvent(ctx context.Context, event string, update EventUpdate) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, eventPath(event)+"/update", nil, &update)
}

// GetOrCreateRequest looks for an unfinished execution by its tags.
type GetOrCreateRequest struct {
	Tags      map[string]string `json:"tags"`
	Match     []string          `json:"match,omitempty" doc:"The names of the tags to compare; all of them by default."`
	TimeoutAt time.Time         `json:"timeoutAt,omitzero"`
	// The rest serves only a start, as in a [StartRequest].
	Input        any      `json:"input,omitzero"`
	Conversation string   `json:"conversation,omitzero"`
	Webhook      *Webhook `json:"webhook,omitzero"`
}

// Found is an execution that was either there or has just been started.
type Found struct {
	Execution
	Created bool `json:"created"`
}

// GetOrCreate gives the workflow's newest unfinished execution with the tags, or
// else starts one. One that is found takes the other tags and the deadline.
func (c *Client) GetOrCreate(ctx context.Context, key string, request GetOrCreateRequest) (Found, error) {
	return call[Found](ctx, c, http.MethodPost, workflowPath(key)+"/executions/get-or-create", nil, &request)
}

func eventPath(id string) string { return "/v1/workers/events/" + url.PathEscape(id) }
