package jobs

import "time"

// Execution is one run of one version of a workflow.
type Execution struct {
	ID       string
	Workflow string
	Version  int
	Status   ExecutionStatus
	Input    any
	// Context is what the trigger gave besides the input.
	Context map[string]any
	Output  any
	// Error is set when the execution failed or timed out, or was cancelled by a limit.
	Error *Failure
	Tags  map[string]string
	Origin
	// Jobs counts the jobs that have begun.
	Jobs int
	// WaitingFor lists the first MaxWaitsListed things it is waiting for.
	WaitingFor []Wait
	CreatedAt  time.Time
	UpdatedAt  time.Time
	// TimeoutAt is when it times out; zero means never.
	TimeoutAt time.Time
}

// Origin says how an execution came about, where that was not a plain start.
type Origin struct {
	// Trigger is the type of the trigger that started it.
	Trigger string `json:"trigger,omitzero"`
	// Parent is the execution that waits for it, in its job ParentJob.
	Parent    string `json:"parent,omitzero"`
	ParentJob int    `json:"parentJob,omitzero"`
	// Chain lists the workflows that led to it, through calls and triggers, the first first.
	Chain []string `json:"chain,omitzero"`
	// RetryOf is the execution whose results it took over.
	RetryOf string `json:"retryOf,omitzero"`
	// Starter is nil unless the start named a conversation or a URL.
	Starter *Starter `json:"starter,omitzero"`
	// Trace is the W3C traceparent of its start, if it is traced.
	Trace string `json:"trace,omitzero"`
}

// ChainHeader carries Origin.Chain, with spaces between the keys, when a workflow
// starts another over HTTP.
const ChainHeader = "Trellis-Chain"

// MaxWaitsListed bounds Execution.WaitingFor; the pending jobs tell the rest.
const MaxWaitsListed = 20

// FinishedAt is when the execution reached its final status, or zero.
func (e *Execution) FinishedAt() time.Time {
	if e.Status.Final() {
		return e.UpdatedAt
	}
	return time.Time{}
}
