package people

import (
	"cmp"
	"context"
	"errors"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/jobs"
)

// The channels that reach users. The others are chat services.
const (
	channelInbox = "inbox"
	channelMail  = "mail"
)

// Notification is the node type that sends a short message.
func Notification(directory Directory, client *egress.Client) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "notification",
		Title:   "Notification",
		Summary: "Sends a message in plain text: to people's inboxes, to those and by mail, or to a chat's webhook.",
		Group:   instructions.GroupPeople,
		Pure:    true,
		Tells:   true,
		Result:  informedVariables,
	}, notification{Channel: channelInbox, directory: directory, client: client})
}

type notification struct {
	Channel instructions.Literal  `json:"channel" title:"Channel" enum:"inbox,mail,slack,discord,webhook" doc:"Where it goes. A mail is put into the inbox too. A webhook is sent the JSON object {title, text}."`
	To      instructions.Template `json:"to,omitzero" title:"To" widget:"people" doc:"For inbox and mail: a user's id or email address, group:NAME or role:NAME, or a list of these."`
	URL     instructions.URL      `json:"url,omitzero" title:"URL" doc:"For the other channels: the webhook's address. Keep it in a secret."`
	Title   string                `json:"title,omitzero" title:"Title" doc:"By default it is the node's."`
	Text    string                `json:"text,omitzero" title:"Text" widget:"textarea" doc:"Plain text."`

	directory Directory
	client    *egress.Client
}

func (n *notification) toUsers() bool { return n.Channel == channelInbox || n.Channel == channelMail }

func (n *notification) Prepare(instructions.Site) error {
	switch {
	case n.toUsers() && n.URL.IsSet():
		return instructions.Invalid("url", "goes with the channel slack, discord or webhook")
	case n.toUsers():
		return checkNames("to", n.To)
	case n.To.IsSet():
		return instructions.Invalid("to", "goes with the channel inbox or mail")
	case !n.URL.IsSet():
		return instructions.Invalid("url", "the channel %s needs the webhook's address", n.Channel)
	}
	return nil
}

func (n notification) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	switch {
	case !n.toUsers():
		return n.chatMessage(call, cmp.Or(n.Title, call.Node.Title))
	case n.Channel == channelMail && !n.directory.CanMail():
		return instructions.Outcome{}, errors.New("the server is not set up to send mail")
	}
	return inform(ctx, call, n.directory, n.To, jobs.Task{
		Kind: jobs.TaskNotification, Title: n.Title, Mail: n.Channel == channelMail, Form: &jobs.TaskForm{Description: n.Text},
	})
}
