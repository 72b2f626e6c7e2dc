package jobs

import "time"

// Starter is whoever started an execution and asked to be told how it goes.
// Children have their parent's.
type Starter struct {
	// Conversation is any id of the starter's.
	Conversation string `json:"conversation,omitzero"`
	// Execution is the one that they started, and Workflow its workflow.
	Execution string `json:"execution"`
	Workflow  string `json:"workflow"`
	// Webhook holds their URL and its signing secret, sealed, if they gave one.
	Webhook []byte `json:"webhook,omitzero"`
}

// Request is a question that a job has put to the starter.
type Request struct {
	// ID numbers an execution's requests from 1.
	ID   int
	Job  int
	Node string
	// Name tells it from the job's other open requests.
	Name    string
	Message string
	// Schema is the JSON Schema that the answer must pass, or nil.
	Schema  any
	AskedAt time.Time
}

// Notification is something that a job has told the starter.
type Notification struct {
	Node  string
	Name  string
	Value any
}

// Notice is a request or a notification; one of its fields is set.
type Notice struct {
	Request      *Request
	Notification *Notification
}
