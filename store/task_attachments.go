package store

import (
	"fmt"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// maxTitleRunes is how much of a task's title is kept.
const maxTitleRunes = 300

var (
	taskAttachment     = attachmentKind{statements: []*statement{insertTask, closeTask, closeJobTasks}, attach: attachTask, detach: detachTasks}
	informedAttachment = attachmentKind{attach: attachTask, detach: func(*write, *processor.Exit, processor.Detached) {}}
)

var insertTask = &statement{
	sql: `INSERT INTO tasks (execution_id, execution_at, job, ticket, workflow, node, id, kind, status, title,
			assignee_id, assignee_name, assignee_email, created_at, due_at, form) SELECT * FROM {rows}`,
	columns: []column{
		{"id", text}, {"execution_at", number}, {"job", number}, {"ticket", number}, {"workflow", text}, {"node", text},
		{"task", text}, {"kind", text}, {"status", text}, {"title", text},
		{"assignee_id", text}, {"assignee_name", text}, {"assignee_email", text}, {"created_at", number}, {"due_at", number}, {"form", bytea},
	},
}

var closeTask = &statement{
	sql: `UPDATE tasks SET status = r.status, closed_at = r.closed_at, decision = r.decision, draft = NULL, seen = seen OR r.decision IS NOT NULL
		FROM {rows} WHERE tasks.id = r.task`,
	columns: []column{{"id", text}, {"task", text}, {"status", text}, {"closed_at", number}, {"decision", bytea}},
}

var closeJobTasks = &statement{
	sql: `UPDATE tasks SET status = r.status, closed_at = r.closed_at, draft = NULL
		FROM {rows} WHERE tasks.execution_id = r.id AND tasks.job = r.job AND tasks.ticket = r.ticket AND tasks.status = 'open'`,
	columns: []column{{"id", text}, {"job", number}, {"ticket", number}, {"status", text}, {"closed_at", number}},
}

func attachTask(w *write, e *encoder, exit *processor.Exit, attached processor.Attached) {
	switch a := attached.Attachment.(type) {
	case *jobs.Task:
		title, _ := e.packer.Masker.Text(a.Title)
		title = Text(title, maxTitleRunes)
		w.rest.add(insertTask, []any{
			w.id, micros(exit.Execution.CreatedAt), int64(attached.Job), int64(attached.Ticket), exit.Execution.Workflow, attached.Node,
			a.ID, string(a.Kind), string(a.Status), title,
			a.Assignee.ID, a.Assignee.Name, a.Assignee.Email, micros(a.CreatedAt), micros(a.DueAt), e.form(a.Form),
		})
	case *jobs.TaskClosing:
		var decision []byte
		if a.Decision != nil {
			decision = e.normalized(a.Decision)
		}
		w.rest.add(closeTask, []any{w.id, a.Task, string(a.Status), micros(a.At), decision})
	default:
		e.keep(nil, fmt.Errorf("node %s: a %T is not a task", attached.Node, a))
	}
}

func detachTasks(w *write, exit *processor.Exit, detached processor.Detached) {
	status := jobs.TaskWithdrawn
	if detached.Status == jobs.Aborted {
		status = jobs.TaskExpired
	}
	w.rest.add(closeJobTasks, []any{w.id, int64(detached.Job), int64(detached.Ticket), string(status), micros(exit.Execution.UpdatedAt)})
}

// form packs a form once for all the tasks of a job, which share it.
func (e *encoder) form(form *jobs.TaskForm) []byte {
	if form != e.lastForm {
		e.lastForm, e.packedForm = form, e.normalized(form)
	} else {
		e.size += len(e.packedForm)
	}
	return e.packedForm
}

func (e *encoder) normalized(record any) []byte {
	value, err := variables.Normalize(record)
	return e.keep(e.value(value), err)
}
