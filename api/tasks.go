package api

import (
	"fmt"
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) taskRoutes() []route {
	task, list := ok(client.Task{}), ok(client.List[client.Task]{})
	return []route{{
		id: "listTasks", summary: "List the caller's tasks, the newest first",
		method: http.MethodGet, path: "/v1/tasks", role: access.TaskOnly, handle: s.listTasks, replies: list,
		query: paged(parameter{"status", "Only those with this status.", ""}, parameter{"kind", "Only those of this kind.", ""}),
	}, {
		id: "countTasks", summary: "Count the caller's tasks that want attention",
		method: http.MethodGet, path: "/v1/tasks/counts", role: access.TaskOnly, handle: s.countTasks, replies: ok(client.TaskCounts{}),
	}, {
		id: "listExecutionTasks", summary: "List everyone's tasks in an execution, the newest first: who decided what, and when",
		method: http.MethodGet, path: "/v1/executions/{id}/tasks", role: access.Viewer, handle: s.listExecutionTasks, query: paged(), replies: list,
	}, {
		id: "getTask", summary: "Read a task with its form; a viewer may read other people's",
		method: http.MethodGet, path: "/v1/tasks/{id}", role: access.TaskOnly, replies: task,
		handle: s.onTask(access.Viewer, func(_ *call, task engine.Task) (engine.Task, error) { return task, nil }),
	}, {
		id: "saveTaskDraft", summary: "Keep what the caller has filled in, without deciding",
		method: http.MethodPut, path: "/v1/tasks/{id}/draft", role: access.TaskOnly, unaudited: true, handle: s.onTask(assigneeOnly, s.saveTaskDraft),
		body: &payload{like: client.TaskDraftRequest{}, required: true}, replies: task,
	}, {
		id: decideTaskOperation, summary: "Decide the caller's task; 409 once it is decided or delegated, 410 if it was withdrawn or has expired",
		method: http.MethodPost, path: "/v1/tasks/{id}/decide", role: access.TaskOnly, handle: s.onTask(assigneeOnly, s.decideTask),
		body: &payload{like: client.DecideRequest{}, required: true}, replies: task,
	}, {
		id: "delegateTask", summary: "Hand a task to another user; an admin may do so with anyone's",
		method: http.MethodPost, path: "/v1/tasks/{id}/delegate", role: access.TaskOnly, handle: s.onTask(access.Admin, s.delegateTask),
		body: &payload{like: client.DelegateRequest{}, required: true}, replies: task,
	}, {
		id: "markTaskRead", summary: "Mark the caller's task as read",
		method: http.MethodPost, path: "/v1/tasks/{id}/read", role: access.TaskOnly, unaudited: true, handle: s.markTask(true), replies: task,
	}, {
		id: "markTaskUnread", summary: "Mark the caller's task as unread",
		method: http.MethodPost, path: "/v1/tasks/{id}/unread", role: access.TaskOnly, unaudited: true, handle: s.markTask(false), replies: task,
	}}
}

const (
	decideTaskOperation = "decideTask"
	// assigneeOnly stands for a role where none lets its holder act on another's task.
	assigneeOnly access.Role = ""
)

// onTask serves a call about one task, which is for its assignee and for those with the role.
func (s *server) onTask(others access.Role, act func(*call, engine.Task) (engine.Task, error)) func(*call) error {
	return func(c *call) error {
		task, err := s.engine.Task(c.r.Context(), c.param("id"))
		if err != nil {
			return err
		}
		own := c.owns(task)
		switch role := c.caller.Role; {
		case !c.caller.Reaches(task.Workflow), !own && !role.Covers(access.Viewer):
			return engine.NoSuchTask(task.ID)
		case !own && (others == assigneeOnly || !role.Covers(others)):
			return refuse(http.StatusForbidden, fmt.Sprintf("this task is for %s; an admin can hand it to someone else", task.Assignee.Email))
		}
		c.noteTask(task)
		if task, err = act(c, task); err != nil {
			return err
		}
		if !own {
			task.Draft = nil
		}
		return c.sendJSON(http.StatusOK, new(taskOf(task)))
	}
}

func (c *call) owns(task engine.Task) bool { return c.caller.UserID() == task.Assignee.ID }

func (c *call) noteTask(task engine.Task) {
	c.note("workflow", task.Workflow)
	c.note("execution", task.Ticket.Execution)
	c.note("node", task.Node)
}

func (s *server) listTasks(c *call) error {
	filter := engine.TaskFilter{
		Assignee: c.caller.UserID(),
		Status:   oneOf(&c.query, "status", jobs.TaskStatuses()), Kind: oneOf(&c.query, "kind", jobs.TaskKinds()),
	}
	return s.sendTasks(c, filter)
}

func (s *server) listExecutionTasks(c *call) error {
	execution, err := s.engine.Execution(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return s.sendTasks(c, engine.TaskFilter{Execution: execution.ID})
}

func (s *server) sendTasks(c *call, filter engine.TaskFilter) (err error) {
	limit, before := c.query.page(defaultLimit)
	if err := c.query.err(); err != nil {
		return err
	}
	var tasks []engine.Task
	// A token that acts for no user has no tasks.
	if filter.Assignee != "" || filter.Execution != "" {
		filter.Before, filter.Limit = before, limit+1
		if tasks, err = s.engine.Tasks(c.r.Context(), filter); err != nil {
			return err
		}
	}
	return sendPage(c, tasks, limit, func(task engine.Task) string { return task.ID }, func(task engine.Task) client.Task {
		shown := taskOf(task)
		if filter.Execution != "" { // it may name the mail server, which is not for every assignee to know
			shown.MailError = task.MailError
		}
		return shown
	})
}

func (s *server) countTasks(c *call) (err error) {
	var counts engine.TaskCounts
	if user := c.caller.UserID(); user != "" {
		if counts, err = s.engine.CountTasks(c.r.Context(), user); err != nil {
			return err
		}
	}
	shown := client.TaskCounts{Open: counts.Open, Unread: counts.Unread, ByKind: map[string]int{}}
	for _, kind := range jobs.TaskKinds() {
		shown.ByKind[string(kind)] = counts.ByKind[kind]
	}
	return c.sendJSON(http.StatusOK, &shown)
}

func (s *server) markTask(read bool) func(*call) error {
	return s.onTask(assigneeOnly, func(c *call, task engine.Task) (engine.Task, error) {
		return s.engine.MarkTask(c.r.Context(), task, read)
	})
}

func filledIn(body *fields) engine.TaskDraft {
	return engine.TaskDraft{Values: field[map[string]any](body, "values", "an object"), Comment: field[string](body, "comment", "text")}
}

func (s *server) saveTaskDraft(c *call, task engine.Task) (engine.Task, error) {
	body, err := c.readFields("put the form's fields under values", "values", "comment")
	if err != nil {
		return task, err
	}
	draft := filledIn(&body)
	if err := body.err(); err != nil {
		return task, err
	}
	return s.engine.SaveTaskDraft(c.r.Context(), task, draft)
}

func (s *server) decideTask(c *call, task engine.Task) (engine.Task, error) {
	body, err := c.readFields("put the form's fields under values", "action", "values", "comment")
	if err != nil {
		return task, err
	}
	action, filled := field[string](&body, "action", "text"), filledIn(&body)
	if err := body.err(); err != nil {
		return task, err
	}
	c.note("action", action)
	return s.engine.Decide(c.r.Context(), task, action, filled)
}

func (s *server) delegateTask(c *call, task engine.Task) (engine.Task, error) {
	body, err := c.readFields("name the user under to", "to", "comment")
	if err != nil {
		return task, err
	}
	delegation := engine.Delegation{To: field[string](&body, "to", "text"), Comment: field[string](&body, "comment", "text")}
	if err := body.err(); err != nil {
		return task, err
	}
	// An admin's own task, too, if only their role allows it.
	if !c.owns(task) || !task.Form.Delegable && c.caller.Role.Covers(access.Admin) {
		delegation.ReassignedBy = c.caller.Name()
	}
	c.note("to", delegation.To)
	return s.engine.Delegate(c.r.Context(), task, delegation)
}

func taskOf(task engine.Task) client.Task {
	shown := client.Task{
		ID: task.ID, Kind: string(task.Kind), Status: string(task.Status), Title: task.Title,
		Workflow: task.Workflow, Execution: task.Ticket.Execution, Node: task.Node, Job: fmt.Sprint(task.Ticket.Job),
		Assignee: client.Person(task.Assignee), Read: task.Read,
		CreatedAt: task.CreatedAt, DueAt: timeOf(task.DueAt), ClosedAt: timeOf(task.ClosedAt),
	}
	if d := task.Decision; d != nil {
		shown.Decision = &client.TaskDecision{
			Action: d.Action, Comment: d.Comment, Values: jsonIf(d.Values != nil, d.Values),
			DelegatedTo: (*client.Person)(d.DelegatedTo), ReassignedBy: d.ReassignedBy,
		}
	}
	if f := task.Form; f != nil {
		shown.Form = &client.TaskForm{
			Description: f.Description, Delegable: f.Delegable,
			Data: jsonIf(f.Data != nil, f.Data), Schema: schemaOf(f), Values: jsonIf(f.Values != nil, f.Values),
		}
		for _, action := range f.Actions {
			shown.Form.Actions = append(shown.Form.Actions, client.TaskAction(action))
		}
	}
	if d := task.Draft; d != nil {
		shown.Draft = &client.TaskDraft{Values: jsonIf(d.Values != nil, d.Values), Comment: d.Comment}
	}
	return shown
}
