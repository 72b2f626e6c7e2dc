package instructions

// Request is a question for whoever started the execution. It stays open until
// it is answered or withdrawn, or the job's attempt ends.
type Request struct {
	// Name is required, and comes back in Event.Request. Asking again under a name
	// that the job has open does nothing.
	Name    string
	Message string
	// Schema is a JSON Schema, as any Go value that JSON can hold. An answer that
	// fails it is refused and never reaches the job. Nil takes any answer.
	Schema any
}

// Notification is news for whoever started the execution.
type Notification struct {
	// Name is required.
	Name string
	// Value is any Go value that JSON can hold.
	Value any
}
