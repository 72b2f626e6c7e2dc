package jobs

import "slices"

// Status says how a job stands.
type Status string

// A job begins as Pending and moves once, to one of the others.
const (
	Pending   Status = "pending"
	Resolved  Status = "resolved"
	Failed    Status = "failed"   // a requirement was not met
	Error     Status = "error"    // something went wrong
	Rejected  Status = "rejected" // a person said no
	Aborted   Status = "aborted"  // out of time
	Cancelled Status = "cancelled"
)

// Statuses lists every job status.
func Statuses() []Status {
	return []Status{Pending, Resolved, Failed, Error, Rejected, Aborted, Cancelled}
}

// CanBecome reports whether a job may move from s to next.
func (s Status) CanBecome(next Status) bool {
	return s == Pending && next != Pending && slices.Contains(Statuses(), next)
}

// Retryable reports whether another attempt could end differently. A refusal
// and a cancellation are decisions, so they stand.
func (s Status) Retryable() bool {
	return s == Failed || s == Error || s == Aborted
}

// ExecutionStatus says how an execution stands.
type ExecutionStatus string

// The first four are active; the rest are final.
const (
	ExecutionPending    ExecutionStatus = "pending" // not started
	ExecutionInProgress ExecutionStatus = "in_progress"
	ExecutionListening  ExecutionStatus = "listening" // waiting for a timer or an answer
	ExecutionPaused     ExecutionStatus = "paused"
	ExecutionCompleted  ExecutionStatus = "completed"
	ExecutionFailed     ExecutionStatus = "failed"
	ExecutionCancelled  ExecutionStatus = "cancelled"
	ExecutionTimedOut   ExecutionStatus = "timedout"
)

// ExecutionStatuses lists every execution status, the active ones first.
func ExecutionStatuses() []ExecutionStatus {
	return []ExecutionStatus{
		ExecutionPending, ExecutionInProgress, ExecutionListening, ExecutionPaused,
		ExecutionCompleted, ExecutionFailed, ExecutionCancelled, ExecutionTimedOut,
	}
}

// ActiveStatuses lists the statuses of an execution that has not finished.
func ActiveStatuses() []ExecutionStatus {
	return slices.DeleteFunc(ExecutionStatuses(), ExecutionStatus.Final)
}

// Final reports whether the execution has finished.
func (s ExecutionStatus) Final() bool {
	return s == ExecutionCompleted || s == ExecutionFailed || s == ExecutionCancelled || s == ExecutionTimedOut
}

// CanBecome reports whether an execution may move from s to next: a final
// status is final, and nothing that has begun is pending again.
func (s ExecutionStatus) CanBecome(next ExecutionStatus) bool {
	return !s.Final() && (next != ExecutionPending || s == ExecutionPending || s == ExecutionPaused) && slices.Contains(ExecutionStatuses(), next)
}
