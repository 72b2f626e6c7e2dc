package engine

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// Task is what one job asks of one person, as it stands.
type Task = store.Task

// TaskFilter chooses tasks.
type TaskFilter = store.TaskFilter

// TaskCounts counts the tasks that want a person's attention.
type TaskCounts = store.TaskCounts

// TaskDraft is what a person has filled in: a decision, but for its action.
type TaskDraft = store.TaskDraft

// Limits on what a person gives with a decision.
const (
	MaxTaskValues  = 256 << 10 // bytes, as JSON
	maxTaskComment = 10_000    // characters
)

// The methods here act for whoever calls them. It is for the caller to see that
// this is the task's assignee.

// Task reads a task, with its form and draft.
func (e *Engine) Task(ctx context.Context, id string) (task Task, err error) {
	if err = ErrNotFound; uuid.Validate(id) == nil && checkText("", id, MaxIDLength) == nil {
		task, err = e.store.Task(ctx, id)
	}
	if errors.Is(err, ErrNotFound) {
		return task, NoSuchTask(id)
	}
	return task, err
}

// NoSuchTask is the ErrNotFound for a task that is not there, or not the asker's to see.
func NoSuchTask(id string) error { return notFound("there is no task %.200q", id) }

// Tasks lists tasks, the newest first, without their forms and drafts.
func (e *Engine) Tasks(ctx context.Context, filter TaskFilter) ([]Task, error) {
	if problems := checkText("cursor", filter.Before, MaxIDLength); problems != nil {
		return nil, problems
	}
	return e.store.Tasks(ctx, filter)
}

// CountTasks counts the tasks of the user with an id.
func (e *Engine) CountTasks(ctx context.Context, user string) (TaskCounts, error) {
	return e.store.CountTasks(ctx, user)
}

// MarkTask marks a task as read, or as unread.
func (e *Engine) MarkTask(ctx context.Context, task Task, read bool) (Task, error) {
	task.Read = read
	return task, e.store.MarkTask(ctx, task.ID, read)
}

// SaveTaskDraft keeps what has been filled in. It need not pass the form's schema.
func (e *Engine) SaveTaskDraft(ctx context.Context, task Task, draft TaskDraft) (Task, error) {
	if err := checkFilledIn(draft); err != nil {
		return task, err
	}
	saved, err := e.store.SaveTaskDraft(ctx, task.ID, draft)
	if err != nil {
		return task, err
	}
	if task, err = e.Task(ctx, task.ID); err == nil && !saved {
		err = whyClosed(task)
	}
	return task, err
}

// Decide takes one of a task's actions, and gives the task as it then stands.
// Once it returns nil the decision survives any crash. Nil values are those that
// the form showed. A task that was decided or delegated gives an ErrConflict, and
// one that was withdrawn or has expired gives ErrWithdrawn.
func (e *Engine) Decide(ctx context.Context, task Task, action string, filled TaskDraft) (Task, error) {
	if err := checkFilledIn(filled); err != nil {
		return task, err
	}
	return e.decide(ctx, task, jobs.Decision{Action: action, Values: filled.Values, Comment: filled.Comment})
}

// Delegation hands a task to another user.
type Delegation struct {
	// To is a user's id or email address.
	To, Comment string
	// ReassignedBy names the admin who does it in the assignee's place, which no
	// node can forbid.
	ReassignedBy string
}

// Delegate closes a task, and gives another user one in its place.
func (e *Engine) Delegate(ctx context.Context, task Task, delegation Delegation) (Task, error) {
	if err := checkFilledIn(TaskDraft{Comment: delegation.Comment}); err != nil {
		return task, err
	}
	user, err := e.accounts.User(ctx, delegation.To)
	switch {
	case errors.Is(err, ErrNotFound) || err == nil && user.Disabled:
		return task, invalid("to", "there is no user %.200q who can act", delegation.To)
	case err != nil:
		return task, err
	}
	return e.decide(ctx, task, jobs.Decision{
		Action: jobs.ActionDelegate, Comment: delegation.Comment, DelegatedTo: new(accounts.PersonOf(user)), ReassignedBy: delegation.ReassignedBy,
	})
}

// decide hands a decision to the task's job, which alone knows if it still counts.
func (e *Engine) decide(ctx context.Context, task Task, decision jobs.Decision) (Task, error) {
	if task.Status != jobs.TaskOpen {
		return task, whyClosed(task)
	}
	decision.Task = task.ID
	value, err := variables.Normalize(decision)
	if err != nil {
		return task, invalid("", "%v", err)
	}
	err = e.answer(ctx, task.Ticket, value).err
	_, refused := errors.AsType[*instructions.RefusedError](err)
	if err != nil && !refused && !errors.Is(err, processor.ErrNotWaiting) {
		return task, err
	}
	after, readErr := e.Task(ctx, task.ID)
	switch {
	case err == nil && readErr != nil:
		// The decision is stored, so failing to read it back must not look like a refusal.
		return e.asDecided(task, decision), nil
	case err == nil || readErr != nil:
		return after, readErr
	case refused && after.Status == jobs.TaskOpen:
		return after, err
	}
	return after, whyClosed(after)
}

func (e *Engine) asDecided(task Task, decision jobs.Decision) Task {
	decision.Comment, decision.Values = e.Mask(decision.Comment), nil
	task.Status, task.Decision, task.ClosedAt, task.Read, task.Draft = jobs.TaskDecided, &decision, e.now(), true, nil
	if decision.DelegatedTo != nil {
		task.Status = jobs.TaskDelegated
	}
	return task
}

func whyClosed(task Task) error {
	switch task.Status {
	case jobs.TaskDecided:
		return ErrAnswered
	case jobs.TaskDelegated:
		return conflict("the task has been handed to %s", task.Decision.DelegatedTo.Email)
	case jobs.TaskInformed:
		return conflict("a %s asks for no decision", task.Kind)
	}
	return ErrWithdrawn
}

func checkFilledIn(filled TaskDraft) error {
	encoded, err := variables.Encode(filled.Values)
	switch {
	case err != nil:
		return invalid("values", "%v", err)
	case len(encoded) > MaxTaskValues:
		return invalid("values", "may take at most %d KiB; give the address of anything larger", MaxTaskValues>>10)
	case !utf8.ValidString(filled.Comment) || utf8.RuneCountInString(filled.Comment) > maxTaskComment:
		return invalid("comment", "must be text of at most %d characters", maxTaskComment)
	}
	return nil
}
