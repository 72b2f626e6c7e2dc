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
	// Error is set when the execution failed or timed out.
	Error *Failure
	Tags  map[string]string
	// Jobs counts the jobs that have begun.
	Jobs int
	// WaitingFor lists the first MaxWaitsListed things it is waiting for.
	WaitingFor []Wait
	CreatedAt  time.Time
	UpdatedAt  time.Time
	// TimeoutAt is when it times out; zero means never.
	TimeoutAt time.Time
}

// MaxWaitsListed bounds Execution.WaitingFor; the pending jobs tell the rest.
const MaxWaitsListed = 20

// FinishedAt is when the execution reached its final status, or zero.
func (e *Execution) FinishedAt() time.Time {
	if e.Status.Final() {
		return e.UpdatedAt
	}
	return time.Time{}
}
