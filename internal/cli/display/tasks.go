package display

import (
	"io"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Tasks writes a table of tasks.
func Tasks(w io.Writer, tasks []client.Task) error {
	t := table{{"ID", "KIND", "STATUS", "ASSIGNEE", "CREATED", "DUE", "CLOSED", "TITLE"}}
	for _, task := range tasks {
		t.add(task.ID, task.Kind, taskStatus(task), task.Assignee.Email, moment(task.CreatedAt),
			momentIfAny(task.DueAt), momentIfAny(task.ClosedAt), shorten(task.Title, cellLimit))
	}
	return t.write(w)
}

// Task writes one task, with all of its data.
func Task(w io.Writer, task client.Task) error {
	var t table
	add := func(name, value string) {
		if value != "" && value != "-" {
			t.add(name, value)
		}
	}
	add("Task", task.ID)
	add("Title", task.Title)
	add("Kind", task.Kind)
	add("Status", taskStatus(task))
	add("Assignee", task.Assignee.Email)
	add("Execution", task.Execution+" of "+task.Workflow+", at "+task.Node)
	add("Created", moment(task.CreatedAt))
	add("Due", momentIfAny(task.DueAt))
	add("Closed", momentIfAny(task.ClosedAt))
	if form := task.Form; form != nil {
		add("Description", form.Description)
		add("Data", string(form.Data))
		if task.Status == "open" {
			var actions []string
			for _, action := range form.Actions {
				actions = append(actions, action.Key)
			}
			add("Form", string(form.Schema))
			add("Values", string(form.Values))
			add("Actions", strings.Join(actions, ", "))
		}
	}
	if decision := task.Decision; decision != nil {
		add("Values", string(decision.Values))
		add("Comment", decision.Comment)
		add("Reassigned by", decision.ReassignedBy)
	}
	return t.write(w)
}

func taskStatus(task client.Task) string {
	switch decision := task.Decision; {
	case decision != nil && decision.DelegatedTo != nil:
		return "delegated to " + decision.DelegatedTo.Email
	case decision != nil:
		return "decided: " + decision.Action
	case task.Status == "informed" && !task.Read:
		return "unread"
	}
	return task.Status
}

func momentIfAny(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return moment(*t)
}
