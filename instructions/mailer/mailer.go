// Package mailer holds the node type that sends a mail.
//
// Run renders the mail as a JSON value, which is stored with the job. Work sends
// that value and nothing else, so every attempt sends the same mail.
package mailer

import (
	"context"
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/variables"
)

// New is the node type that sends a mail through the sender.
func New(sender *mail.Sender) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "mailer",
		Title:   "Send mail",
		Summary: "Sends a mail over SMTP, to all its recipients or to none.",
		Group:   instructions.GroupOutside,
		Pure:    true,
		Result: []instructions.Variable{
			{Value: "messageId", Label: "Message-ID"},
			{Value: "response", Label: "The mail server's reply"},
		},
	}, mailer{sender: sender})
}

type mailer struct {
	To          instructions.Template `json:"to,omitzero" title:"To" doc:"An address, {name, address}, or a list of them. Blanks and repeats are left out."`
	Cc          instructions.Template `json:"cc,omitzero" title:"Cc" doc:"Like to."`
	Bcc         instructions.Template `json:"bcc,omitzero" title:"Bcc" doc:"Like to, but not shown in the mail."`
	From        instructions.Template `json:"from,omitzero" title:"From" widget:"text" doc:"One address. By default the server's --mail-from."`
	ReplyTo     instructions.Template `json:"replyTo,omitzero" title:"Reply to" doc:"Like to."`
	Subject     instructions.Template `json:"subject" title:"Subject" widget:"text" doc:"Line breaks become spaces."`
	Text        instructions.Template `json:"text,omitzero" title:"Text" widget:"textarea" doc:"The body as plain text."`
	HTML        instructions.Template `json:"html,omitzero" title:"HTML" widget:"textarea" doc:"The body as HTML. Inserted values are escaped, except those of raw() and htmlTable()."`
	Attachments instructions.Template `json:"attachments,omitzero" title:"Attachments" doc:"A list of {filename, content} for text or {filename, base64} for bytes, each with an optional contentType."`
	SMTP        smtp                  `json:"smtp,omitzero" title:"Own mail server" doc:"By default the server's --smtp."`

	sender *mail.Sender
}

type smtp struct {
	Host     instructions.Template `json:"host" title:"Host" widget:"text" doc:"One that comes from data must be public."`
	Port     instructions.Template `json:"port,omitzero" title:"Port" doc:"587 by default, or 465 with the security tls."`
	Security instructions.Literal  `json:"security,omitzero" title:"Security" enum:"auto,starttls,tls,none" doc:"auto, the default, is tls on port 465, none to a loopback address, and otherwise starttls."`
	User     instructions.Template `json:"user,omitzero" title:"User" widget:"text"`
	Password instructions.Template `json:"password,omitzero" title:"Password" widget:"text" doc:"Keep it in a secret, as in <<env.SMTP_PASSWORD>>."`
}

// Prepare finds on save what would fail in every execution.
func (m *mailer) Prepare(instructions.Site) error {
	if !m.To.IsSet() && !m.Cc.IsSet() && !m.Bcc.IsSet() {
		return instructions.Invalid("to", "a mail needs to, cc or bcc")
	}
	for _, field := range m.addressFields(&letter{}) {
		if value, constant := field.template.Constant(); constant {
			if _, err := addressesOf(value, true); err != nil {
				return instructions.Invalid(field.name, "%v", err)
			}
		}
	}
	if value, constant := m.Attachments.Constant(); constant {
		if _, err := filesOf(value); err != nil {
			return instructions.Invalid("attachments", "%v", err)
		}
	}
	if err := m.HTML.CheckMarkup(variables.HTML); err != nil {
		return instructions.Invalid("html", "%v", err)
	}
	return nil
}

func (m mailer) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	l, err := m.render(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	if l.SMTP == nil && !m.sender.HasServer() {
		return instructions.Outcome{}, fmt.Errorf("%w, or give the node its own under smtp", mail.ErrNoServer)
	}
	if l.From == "" {
		return instructions.Outcome{}, errors.New("from: give the address, or start Trellis with --mail-from ADDRESS")
	}
	message, err := l.message()
	if err == nil {
		err = message.Check()
	}
	return instructions.Work(l), err
}

func (m mailer) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	// The processor has already applied a timeout that the node has.
	if call.Node.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, mail.DefaultTimeout)
		defer cancel()
	}
	var l letter
	if err := variables.Convert(call.Event.Value, &l); err != nil {
		return instructions.Outcome{}, fmt.Errorf("reading the stored mail: %w", err)
	}
	message, err := l.message()
	if err != nil {
		return instructions.Outcome{}, err
	}
	message.Key = call.IdempotencyKey()
	var receipt mail.Receipt
	if l.SMTP == nil {
		receipt, err = m.sender.Send(ctx, message)
	} else {
		receipt, err = m.sender.SendThrough(ctx, *l.SMTP, l.AuthoredHost, message)
	}
	if mail.Refused(err) {
		return instructions.Fail("%v", err), nil
	}
	return instructions.Resolve(receipt), err
}
