package jobs

import "time"

// Person is as much of a user as a task records. It outlives the user.
type Person struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
}

// TaskKind is the type of the node that made a task.
type TaskKind string

// The first two ask for a decision, and the others only inform.
const (
	TaskManual       TaskKind = "manual"
	TaskApproval     TaskKind = "approval"
	TaskCopy         TaskKind = "cc"
	TaskNotification TaskKind = "notification"
)

// TaskKinds lists every kind of task.
func TaskKinds() []TaskKind { return []TaskKind{TaskManual, TaskApproval, TaskCopy, TaskNotification} }

// TaskStatus says how a task stands.
type TaskStatus string

// An open task moves once, to one of the next four.
const (
	TaskOpen      TaskStatus = "open"
	TaskDecided   TaskStatus = "decided"
	TaskDelegated TaskStatus = "delegated"
	TaskWithdrawn TaskStatus = "withdrawn" // others decided, or the wait was cut off
	TaskExpired   TaskStatus = "expired"
	TaskInformed  TaskStatus = "informed" // it never asked for anything
)

// TaskStatuses lists every task status.
func TaskStatuses() []TaskStatus {
	return []TaskStatus{TaskOpen, TaskDecided, TaskDelegated, TaskWithdrawn, TaskExpired, TaskInformed}
}

// The kinds of attachment that tasks are.
const (
	// TaskAttachment is closed when its job's wait ends, if it is still open.
	TaskAttachment = "task"
	// InformedAttachment is a task that only informs, and so has nothing to close.
	InformedAttachment = "informed"
)

// Task is what one job asks of one person, or tells them.
type Task struct {
	// ID sorts by time.
	ID       string
	Kind     TaskKind
	Status   TaskStatus
	Title    string
	Assignee Person
	Form     *TaskForm
	// Mail asks for the person to be sent a mail about it.
	Mail             bool
	CreatedAt, DueAt time.Time
}

// AttachmentID makes a Task an Attachment.
func (t *Task) AttachmentID() (kind, key string) {
	if t.Status == TaskInformed {
		return InformedAttachment, t.ID
	}
	return TaskAttachment, t.ID
}

// TaskForm is what a task shows and offers.
type TaskForm struct {
	Description string `json:"description,omitzero"`
	// Data is for the person to look at.
	Data any `json:"data,omitzero"`
	// Schema describes the fields to fill in, and Values is what they hold at first.
	Schema any            `json:"schema,omitzero"`
	Values map[string]any `json:"values,omitzero"`
	// Order is the nodes.FieldOrder of the schema as it was written.
	Order     [][]string   `json:"order,omitempty"`
	Actions   []TaskAction `json:"actions,omitzero"`
	Delegable bool         `json:"delegable,omitzero"`
}

// TaskAction is one of a task's buttons.
type TaskAction struct {
	Key     string `json:"key"`
	Title   string `json:"title"`
	Accepts bool   `json:"accepts"`
}

// ActionDelegate is the action of a Decision that hands a task to someone else.
const ActionDelegate = "delegate"

// Decision is what was done with a task. It is the answer that the task's job gets.
type Decision struct {
	Task    string         `json:"task"`
	Action  string         `json:"action"`
	Comment string         `json:"comment,omitzero"`
	Values  map[string]any `json:"values,omitzero"`
	// DelegatedTo goes with ActionDelegate, and so does ReassignedBy, which names
	// the admin who did that in the assignee's place.
	DelegatedTo  *Person `json:"delegatedTo,omitzero"`
	ReassignedBy string  `json:"reassignedBy,omitzero"`
}

// TaskClosing is the Attachment that closes one task while its job goes on.
type TaskClosing struct {
	Task   string
	Status TaskStatus
	At     time.Time
	// Decision is nil unless the task was decided or delegated.
	Decision *Decision
}

// AttachmentID makes a TaskClosing an Attachment.
func (c *TaskClosing) AttachmentID() (kind, key string) { return TaskAttachment, c.Task + " closed" }
