package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Task is what one job asks of one person.
type Task struct {
	ID        string        `json:"id"`
	Kind      string        `json:"kind" enum:"manual,approval,cc,notification"`
	Status    string        `json:"status" enum:"open,decided,delegated,withdrawn,expired,informed" doc:"A cc or a notification is always informed. Only an open task can be decided."`
	Title     string        `json:"title"`
	Workflow  string        `json:"workflow"`
	Execution string        `json:"execution"`
	Node      string        `json:"node"`
	Job       string        `json:"job"`
	Assignee  Person        `json:"assignee"`
	Read      bool          `json:"read"`
	CreatedAt time.Time     `json:"createdAt"`
	DueAt     *time.Time    `json:"dueAt"`
	ClosedAt  *time.Time    `json:"closedAt"`
	Decision  *TaskDecision `json:"decision,omitzero"`
	MailError string        `json:"mailError,omitzero" doc:"Why the mail about it has not been sent. Only in an execution's list."`
	Form      *TaskForm     `json:"form,omitzero" doc:"Left out of lists."`
	Draft     *TaskDraft    `json:"draft,omitzero" doc:"Left out of lists."`
}

// TaskForm is what a task shows and offers. Secrets in it are masked.
type TaskForm struct {
	Description string         `json:"description,omitzero" doc:"Plain text."`
	Data        jsontext.Value `json:"data,omitzero" doc:"What the person is to look at."`
	Schema      jsontext.Value `json:"schema,omitzero" doc:"The JSON Schema of the values to fill in."`
	Values      jsontext.Value `json:"values,omitzero" doc:"What the fields hold at first."`
	Actions     []TaskAction   `json:"actions"`
	Delegable   bool           `json:"delegable"`
}

// TaskAction is one of a task's buttons.
type TaskAction struct {
	Key     string `json:"key"`
	Title   string `json:"title"`
	Accepts bool   `json:"accepts" doc:"Whether it says yes. Only then must the values pass the schema."`
}

// TaskDecision is what was done with a task.
type TaskDecision struct {
	Action       string         `json:"action" doc:"An action's key, or delegate."`
	Comment      string         `json:"comment,omitzero"`
	Values       jsontext.Value `json:"values,omitzero"`
	DelegatedTo  *Person        `json:"delegatedTo,omitzero"`
	ReassignedBy string         `json:"reassignedBy,omitzero" doc:"The admin who delegated it in the assignee's place."`
}

// TaskDraft is what a person has saved without deciding.
type TaskDraft struct {
	Values  jsontext.Value `json:"values,omitzero"`
	Comment string         `json:"comment,omitzero"`
}

// TaskCounts counts the caller's tasks that want attention.
type TaskCounts struct {
	Open   int            `json:"open" doc:"Those waiting for a decision."`
	Unread int            `json:"unread" doc:"Those, open or informed, that are not marked read."`
	ByKind map[string]int `json:"byKind" doc:"The open ones of manual and approval, and the unread ones of cc and notification."`
}

// DecideRequest is the body that decides a task.
type DecideRequest struct {
	Action  string         `json:"action" doc:"The key of one of the form's actions."`
	Values  map[string]any `json:"values,omitzero" doc:"Left out, they are those that the form holds at first."`
	Comment string         `json:"comment,omitzero"`
}

// TaskDraftRequest is the body that saves a draft.
type TaskDraftRequest struct {
	Values  map[string]any `json:"values,omitzero"`
	Comment string         `json:"comment,omitzero"`
}

// DelegateRequest is the body that hands a task to someone else.
type DelegateRequest struct {
	To      string `json:"to" doc:"A user's id or email address."`
	Comment string `json:"comment,omitzero"`
}

// TaskFilter chooses tasks. Its zero fields choose all.
type TaskFilter struct{ Status, Kind string }

// Tasks lists the caller's tasks, the newest first.
func (c *Client) Tasks(ctx context.Context, filter TaskFilter, page Page) (List[Task], error) {
	query := page.query()
	query.Set("status", filter.Status)
	query.Set("kind", filter.Kind)
	return call[List[Task]](ctx, c, http.MethodGet, "/v1/tasks", query, nil)
}

// ExecutionTasks lists everyone's tasks in an execution, the newest first.
func (c *Client) ExecutionTasks(ctx context.Context, id string, page Page) (List[Task], error) {
	return call[List[Task]](ctx, c, http.MethodGet, "/v1/executions/"+url.PathEscape(id)+"/tasks", page.query(), nil)
}

// TaskCounts counts the caller's tasks.
func (c *Client) TaskCounts(ctx context.Context) (TaskCounts, error) {
	return call[TaskCounts](ctx, c, http.MethodGet, "/v1/tasks/counts", nil, nil)
}

// Task reads a task with its form.
func (c *Client) Task(ctx context.Context, id string) (Task, error) {
	return call[Task](ctx, c, http.MethodGet, taskPath(id), nil, nil)
}

// SaveTaskDraft keeps what has been filled in so far.
func (c *Client) SaveTaskDraft(ctx context.Context, id string, request TaskDraftRequest) (Task, error) {
	return call[Task](ctx, c, http.MethodPut, taskPath(id)+"/draft", nil, &request)
}

// Decide decides a task.
func (c *Client) Decide(ctx context.Context, id string, request DecideRequest) (Task, error) {
	return call[Task](ctx, c, http.MethodPost, taskPath(id)+"/decide", nil, &request)
}

// Delegate closes a task, and gives another user one in its place.
func (c *Client) Delegate(ctx context.Context, id string, request DelegateRequest) (Task, error) {
	return call[Task](ctx, c, http.MethodPost, taskPath(id)+"/delegate", nil, &request)
}

// MarkTaskRead marks a task as read, or as unread.
func (c *Client) MarkTaskRead(ctx context.Context, id string, read bool) (Task, error) {
	if read {
		return call[Task](ctx, c, http.MethodPost, taskPath(id)+"/read", nil, nil)
	}
	return call[Task](ctx, c, http.MethodPost, taskPath(id)+"/unread", nil, nil)
}

func taskPath(id string) string { return "/v1/tasks/" + url.PathEscape(id) }
