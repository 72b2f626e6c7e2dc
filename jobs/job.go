// Package jobs holds the record of a run: executions, the jobs inside them,
// and their statuses. It does no I/O.
//
// Fields of type any hold JSON values, as package variables defines them.
package jobs

import "time"

// Job is one visit to a node.
type Job struct {
	// ID numbers an execution's jobs from 1, without gaps, in the order they began.
	ID   int
	Node string
	// Step is set on a job that is a named part of its node's job, as a worker's steps are.
	Step string `json:",omitzero"`
	// Rounds holds the round, from 0, of each loop around the node, outermost first.
	Rounds []int `json:",omitzero"`
	Status Status
	// Input is what the job's outside work was given.
	Input  any
	Result any
	// Error says why the job, or its latest attempt, did not resolve.
	Error      string
	Attempts   int
	Log        []string `json:",omitzero"`
	StartedAt  time.Time
	FinishedAt time.Time
	// Wait is what a pending job is waiting for, unless that is only its branches.
	Wait *Wait
	Marks
}

// Marks are the facts about a job that most jobs do not have.
type Marks struct {
	// Answered is the ticket with which the job was answered.
	Answered int `json:"answered,omitzero"`
	// Child is the execution that it started.
	Child string `json:"child,omitzero"`
	// Kept is set on a job that a retry took over instead of running it again.
	Kept bool `json:"kept,omitzero"`
	// Key is an idempotency key that a retry took over.
	Key string `json:"key,omitzero"`

	// The rest is what the job did besides giving a result, for a retry to do again:
	// set the output, replace another node's result, go on into branches, or end the execution.
	Output bool     `json:"output,omitzero"`
	Assign string   `json:"assign,omitzero"`
	Opened []string `json:"opened,omitzero"`
	Ends   bool     `json:"ends,omitzero"`
}

// Empty reports whether the job has no marks.
func (m *Marks) Empty() bool {
	return m.Answered == 0 && m.Child == "" && !m.Kept && m.Key == "" && !m.Output && m.Assign == "" && m.Opened == nil && !m.Ends
}

// Failure names the job at which something stopped.
type Failure struct {
	Status  Status `json:"status"`
	Node    string `json:"node"`
	Message string `json:"message"`
	// Result is that job's result, for the nodes that handle the failure.
	Result any `json:"-"`
}

// Wait is one thing that an unfinished execution is waiting for.
type Wait struct {
	Job    int        `json:"job,omitzero"`
	Node   string     `json:"node,omitzero"`
	Reason WaitReason `json:"reason"`
	// Name is the signal's or the request's name, the child's id, or the limit that is reached.
	Name string `json:"name,omitzero"`
	// Until is when the wait ends by itself, if it does.
	Until time.Time `json:"until,omitzero"`
	// Ticket is non-zero while a callback may answer the job. A node that
	// starts over gets a new one, so that an old URL cannot answer a new wait.
	Ticket int `json:"ticket,omitzero"`
	// Request is the id of the open request.
	Request int `json:"request,omitzero"`
}

// WaitReason says what kind of thing is awaited.
type WaitReason string

// The reasons for which a job waits.
const (
	WaitTimer    WaitReason = "timer"
	WaitCallback WaitReason = "callback"
	WaitRetry    WaitReason = "retry" // the pause before another attempt
	WaitWork     WaitReason = "work"  // outside work, such as a request
	WaitSignal   WaitReason = "signal"
	WaitChild    WaitReason = "child"
	WaitRequest  WaitReason = "request" // for the starter's answer
	WaitPerson   WaitReason = "person"
	WaitWorker   WaitReason = "worker"
	WaitQueue    WaitReason = "queue" // of an execution, for its turn under a limit
)
