package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// TaskLinkPath is the path, under the public URL, that a task link's token follows.
const TaskLinkPath = "/task-links/"

const (
	taskLinkPurpose = "task link"
	messageTaskMail = "taskMail"

	// maxTaskMails bounds the connections to the mail server.
	maxTaskMails = 8
	// maxMailError is how many characters of a failure are kept with the task.
	maxMailError = 500
	// taskMailPatience is how long a mail that cannot be sent is tried again.
	taskMailPatience = 24 * time.Hour
)

var errUnknownTaskLink = notFound("there is no such task link")

// TaskLink gives the URL at which whoever has it can see and decide one task, as
// its assignee. The token is the task's id, sealed, so none is stored.
func (e *Engine) TaskLink(task string, assignee accounts.User) string {
	return e.publicURL + TaskLinkPath + e.sealToken(taskLinkPurpose, []byte(task+" "+assignee.Email))
}

// OpenTaskLink gives the task behind a link or its token, and changes nothing. A
// link ends when its user is removed or disabled, or changes their address.
func (e *Engine) OpenTaskLink(ctx context.Context, token string) (Task, accounts.User, error) {
	plain, ok := e.openToken(taskLinkPurpose, token)
	if !ok {
		return Task{}, accounts.User{}, errUnknownTaskLink
	}
	id, email, _ := strings.Cut(string(plain), " ")
	task, user, err := e.taskAndAssignee(ctx, id)
	if errors.Is(err, ErrNotFound) || err == nil && user.Email != email {
		return Task{}, accounts.User{}, errUnknownTaskLink
	}
	return task, user, err
}

// taskAndAssignee gives ErrNotFound for an assignee who can no longer act, too.
func (e *Engine) taskAndAssignee(ctx context.Context, id string) (Task, accounts.User, error) {
	task, err := e.store.Task(ctx, id)
	if err != nil {
		return Task{}, accounts.User{}, err
	}
	user, err := e.store.User(ctx, task.Assignee.ID)
	if err == nil && user.Disabled {
		err = ErrNotFound
	}
	return task, user, err
}

// taskMailsOf gives a message for each new task whose assignee is to be mailed.
func (e *Engine) taskMailsOf(exit *processor.Exit) (messages []store.Message) {
	for _, attached := range exit.Attached {
		if task, ok := attached.Attachment.(*jobs.Task); ok && task.Mail {
			messages = append(messages, e.outbox.message(messageTaskMail, task.ID, nil))
		}
	}
	return messages
}

// taskMailer gives the courier that mails people about their tasks.
func (e *Engine) taskMailer() courier {
	connections := make(chan struct{}, maxTaskMails)
	return func(ctx context.Context, m store.Message) error {
		// The wait ends well within the lease, after which the message is given out again.
		select {
		case connections <- struct{}{}:
			defer func() { <-connections }()
		case <-e.clock.After(messageLease / 2):
			return unavailable("the mail server is busy")
		case <-ctx.Done():
			return ErrClosed
		}
		return e.mailTask(ctx, m)
	}
}

func (e *Engine) mailTask(ctx context.Context, m store.Message) error {
	task, user, err := e.taskAndAssignee(ctx, m.Target)
	if err != nil || task.Status != jobs.TaskOpen && task.Status != jobs.TaskInformed {
		return err
	}
	// A send may outlast the lease, and must not be begun a second time meanwhile.
	if err := e.store.PostponeMessage(ctx, m, e.clock.Now().Add(mail.DefaultTimeout+messageLease)); err != nil {
		return err
	}
	_, err = e.mail.Send(ctx, e.taskMail(task, user))
	e.noteMail(ctx, task, err)
	age := e.clock.Since(task.CreatedAt)
	switch {
	case err == nil:
		return nil
	case mail.Refused(err) || age > taskMailPatience:
		e.warn(ctx, "giving up on the mail about a task", err, "execution", m.Execution, "task", task.ID)
		return nil
	}
	return errors.Join(err, e.store.PostponeMessage(ctx, m, e.clock.Now().Add(min(max(age/2, messageLease), time.Hour))))
}

// noteMail keeps a failure with the task, where whoever waits for the decision will look.
func (e *Engine) noteMail(ctx context.Context, task Task, failure error) {
	reason := ""
	if failure != nil {
		reason = store.Text(e.Mask(failure.Error()), maxMailError)
	}
	if reason != task.MailError && ctx.Err() == nil {
		e.warn(ctx, "noting a task's mail", e.store.SetTaskMailError(ctx, task.ID, reason), "task", task.ID)
	}
}

func (e *Engine) taskMail(task Task, user accounts.User) mail.Message {
	var paragraphs []string
	if task.Form.Description != "" {
		paragraphs = append(paragraphs, task.Form.Description)
	}
	switch link := e.TaskLink(task.ID, user); {
	case task.Kind == jobs.TaskNotification || e.publicURL == "":
	case task.Status == jobs.TaskInformed:
		paragraphs = append(paragraphs, "Read it here:\n"+link)
	default:
		paragraphs = append(paragraphs, "Look at it and decide here:\n"+link, "Whoever has this link can decide in your name, so do not forward it.")
	}
	if !task.DueAt.IsZero() {
		paragraphs = append(paragraphs, fmt.Sprintf("It is due by %s.", task.DueAt.Format("2 January 2006 at 15:04 MST")))
	}
	if len(paragraphs) == 0 {
		paragraphs = []string{task.Title}
	}
	return mail.Message{Key: task.ID, Date: task.CreatedAt, To: []string{user.Email}, Subject: task.Title, Text: strings.Join(paragraphs, "\n\n")}
}
