package store

import (
	"context"
	"fmt"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

const draftPurpose = "task draft"

// Task is a task as it stands, with secrets masked. In a list it has no Form or Draft.
type Task struct {
	jobs.Task
	Workflow, Node string
	// Ticket names the wait that a decision answers.
	Ticket   processor.Ticket
	Read     bool
	ClosedAt time.Time
	Decision *jobs.Decision
	Draft    *TaskDraft
	// MailError says why the last try at its mail failed.
	MailError string
}

// TaskDraft is what a person has filled in without deciding.
type TaskDraft struct {
	Values  map[string]any `json:"values,omitzero"`
	Comment string         `json:"comment,omitzero"`
}

// TaskFilter chooses tasks. Its zero fields choose all.
type TaskFilter struct {
	// Assignee is a user's id.
	Assignee, Execution string
	Status              jobs.TaskStatus
	Kind                jobs.TaskKind
	// Before is the id of the task that the list follows.
	Before string
	Limit  int
}

func (f TaskFilter) apply(query *bun.SelectQuery) *bun.SelectQuery {
	whereSet(query, "assignee_id = ?", f.Assignee)
	whereSet(query, "execution_id = ?", f.Execution)
	whereSet(query, "status = ?", f.Status)
	whereSet(query, "kind = ?", f.Kind)
	whereSet(query, "id < ?", f.Before)
	return query
}

type taskRow struct {
	bun.BaseModel `bun:"table:tasks"`

	ID, ExecutionID, Workflow, Node, Title  string
	Job, Ticket                             int
	Kind                                    jobs.TaskKind
	Status                                  jobs.TaskStatus
	AssigneeID, AssigneeName, AssigneeEmail string
	ExecutionAt, CreatedAt, DueAt, ClosedAt int64
	Seen                                    bool
	MailError                               string
	Form, Decision, Draft                   []byte
}

// Task reads a task with its form and draft.
func (s *Store) Task(ctx context.Context, id string) (Task, error) {
	var row taskRow
	if err := s.reader.NewSelect().Model(&row).Where("id = ?", id).Scan(ctx); err != nil {
		return Task{}, s.wrap("reading a task", err)
	}
	return s.taskOf(ctx, &row)
}

// Tasks lists tasks, the newest first.
func (s *Store) Tasks(ctx context.Context, filter TaskFilter) ([]Task, error) {
	var rows []taskRow
	err := s.reader.NewSelect().Model(&rows).ExcludeColumn("form", "draft").Apply(filter.apply).Order("id DESC").Limit(int64(filter.Limit)).Scan(ctx)
	if err != nil {
		return nil, s.wrap("listing tasks", err)
	}
	tasks := make([]Task, len(rows))
	for i := range rows {
		if tasks[i], err = s.taskOf(ctx, &rows[i]); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func (s *Store) taskOf(ctx context.Context, r *taskRow) (Task, error) {
	task := Task{
		Task: jobs.Task{
			ID: r.ID, Kind: r.Kind, Status: r.Status, Title: r.Title, CreatedAt: timeOf(r.CreatedAt), DueAt: timeOf(r.DueAt),
			Assignee: jobs.Person{ID: r.AssigneeID, Name: r.AssigneeName, Email: r.AssigneeEmail},
		},
		Workflow: r.Workflow, Node: r.Node, Read: r.Seen, ClosedAt: timeOf(r.ClosedAt), MailError: r.MailError,
		Ticket: processor.Ticket{Execution: r.ExecutionID, CreatedAt: timeOf(r.ExecutionAt), Job: r.Job, Number: r.Ticket},
	}
	d := s.decoder(ctx, r.ExecutionID)
	if len(r.Form) > 0 {
		d.keep(variables.Convert(d.value(r.Form), &task.Form))
	}
	if len(r.Decision) > 0 {
		d.keep(variables.Convert(d.value(r.Decision), &task.Decision))
	}
	if len(r.Draft) > 0 {
		draft, err := s.key.Open(draftPurpose, r.Draft)
		d.keep(err)
		d.keep(variables.Convert(d.value(draft), &task.Draft))
	}
	return task, d.finish()
}

// TaskCounts counts the tasks that want a person's attention.
type TaskCounts struct {
	// Open counts those that wait for a decision. Unread counts those, open or
	// informed, that are not marked read.
	Open, Unread int
	// ByKind counts the open ones, and of the kinds that only inform, the unread ones.
	ByKind map[jobs.TaskKind]int
}

// CountTasks counts a user's tasks.
func (s *Store) CountTasks(ctx context.Context, assignee string) (TaskCounts, error) {
	group := func(where string) *bun.SelectQuery {
		return s.reader.NewSelect().Table("tasks").ColumnExpr("kind, status, seen, COUNT(*) AS total").
			Where("assignee_id = ?", assignee).Where(where).GroupExpr("kind, status, seen")
	}
	var rows []struct {
		Kind   jobs.TaskKind
		Status jobs.TaskStatus
		Seen   bool
		Total  int
	}
	// One half for each partial index.
	err := s.reader.NewRaw("? UNION ALL ?", group("status = 'open'"), group("status = 'informed' AND NOT seen")).Scan(ctx, &rows)
	counts := TaskCounts{ByKind: map[jobs.TaskKind]int{}}
	for _, row := range rows {
		counts.ByKind[row.Kind] += row.Total
		if row.Status == jobs.TaskOpen {
			counts.Open += row.Total
		}
		if !row.Seen {
			counts.Unread += row.Total
		}
	}
	return counts, s.wrap("counting tasks", err)
}

// MarkTask marks a task as read, or as unread.
func (s *Store) MarkTask(ctx context.Context, id string, read bool) error {
	_, err := s.writer.ExecContext(ctx, "UPDATE tasks SET seen = ? WHERE id = ?", read, id)
	return s.wrap("marking a task", err)
}

// SetTaskMailError stores why a task's mail has not been sent, or with "" that it has.
func (s *Store) SetTaskMailError(ctx context.Context, id, reason string) error {
	_, err := s.writer.ExecContext(ctx, "UPDATE tasks SET mail_error = ? WHERE id = ?", reason, id)
	return s.wrap("noting a task's mail", err)
}

// SaveTaskDraft replaces a task's draft, and reports false if the task is not open.
func (s *Store) SaveTaskDraft(ctx context.Context, id string, draft TaskDraft) (bool, error) {
	data, err := variables.Encode(draft)
	if err != nil {
		return false, fmt.Errorf("encoding a draft: %w", err)
	}
	saved, err := affected(s.writer.ExecContext(ctx,
		"UPDATE tasks SET draft = ?, seen = TRUE WHERE id = ? AND status = 'open'", s.key.Seal(draftPurpose, data), id))
	return saved > 0, s.wrap("saving a draft", err)
}
