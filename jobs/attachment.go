package jobs

// Attachment is a row that a job keeps beside its execution while it waits, so
// that others can find it: a person's task, say. It is stored with the pass that
// made it, and closed by the pass that ends the wait.
type Attachment interface {
	// AttachmentID gives its kind, and what tells it from the job's others of that
	// kind. A later attachment with the same id replaces it.
	AttachmentID() (kind, key string)
}
