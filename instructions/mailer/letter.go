package mailer

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/variables"
)

// letter is a mail as it is stored, shown in history and sent.
type letter struct {
	Date        time.Time `json:"date"`
	From        string    `json:"from"`
	To          []string  `json:"to,omitempty"`
	Cc          []string  `json:"cc,omitempty"`
	Bcc         []string  `json:"bcc,omitempty"`
	ReplyTo     []string  `json:"replyTo,omitempty"`
	Subject     string    `json:"subject"`
	Text        string    `json:"text,omitempty"`
	HTML        string    `json:"html,omitempty"`
	Attachments []any     `json:"attachments,omitempty"`
	// SMTP is nil for the server's own, whose password is never stored.
	SMTP         *mail.Server `json:"smtp,omitzero"`
	AuthoredHost bool         `json:"authoredHost,omitzero"`
}

func (l *letter) message() (mail.Message, error) {
	message := mail.Message{
		Date: l.Date, From: l.From, To: l.To, Cc: l.Cc, Bcc: l.Bcc, ReplyTo: l.ReplyTo, Subject: l.Subject, Text: l.Text, HTML: l.HTML,
	}
	var err error
	if message.Attachments, err = filesOf(l.Attachments); err != nil {
		return message, fmt.Errorf("attachments: %w", err)
	}
	return message, nil
}

func (m *mailer) render(call *instructions.Call) (*letter, error) {
	l, r := &letter{Date: call.Now}, renderer{scope: call.Scope}
	for _, field := range m.addressFields(l) {
		addresses, err := addressesOf(r.value(field.name, field.template), field.template.Authored())
		if err == nil {
			err = field.set(addresses)
		}
		r.note(field.name, err)
	}
	l.From = cmp.Or(l.From, m.sender.From())
	l.leaveOutRepeats()
	l.Subject, l.Text = r.text("subject", m.Subject), r.text("text", m.Text)
	page, err := m.HTML.EvalMarkup(call.Scope, variables.HTML)
	if r.note("html", err); page != nil {
		l.HTML = variables.Text(page)
	}
	l.Attachments = flatten(r.value("attachments", m.Attachments))
	if m.SMTP.Host.IsSet() {
		l.SMTP, l.AuthoredHost = r.server(m.SMTP), m.SMTP.Host.Authored() && m.SMTP.Port.Authored()
	}
	return l, r.err
}

// renderer fills in fields, and keeps the first error.
type renderer struct {
	scope variables.Scope
	err   error
}

func (r *renderer) note(field string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", field, err)
	}
}

func (r *renderer) value(field string, template instructions.Template) any {
	value, err := template.Eval(r.scope)
	r.note(field, err)
	return value
}

func (r *renderer) text(field string, template instructions.Template) string {
	if value := r.value(field, template); value != nil {
		return variables.Text(value)
	}
	return ""
}

func (r *renderer) server(config smtp) *mail.Server {
	server := &mail.Server{
		Host: strings.TrimSpace(r.text("smtp.host", config.Host)), Security: mail.Security(config.Security),
		User: r.text("smtp.user", config.User), Password: r.text("smtp.password", config.Password),
	}
	if server.Host == "" || strings.ContainsAny(server.Host, "/@ ") {
		r.note("smtp.host", errors.New("want a host's name or address, and nothing else"))
	}
	if text := r.text("smtp.port", config.Port); text != "" {
		port, err := strconv.ParseUint(text, 10, 16)
		if server.Port = int(port); err != nil || port == 0 {
			r.note("smtp.port", errors.New("want a number from 1 to 65535"))
		}
	}
	return server
}

// flatten gives the items of a list and of the lists in it, without nulls. Any
// other value is a list of one.
func flatten(value any) (items []any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			items = append(items, flatten(item)...)
		}
	default:
		items = []any{value}
	}
	return items
}

func filesOf(value any) (files []mail.Attachment, _ error) {
	for _, item := range flatten(value) {
		file, err := instructions.FileOf(item)
		if err != nil {
			return nil, err
		}
		files = append(files, mail.Attachment{Filename: file.Name, ContentType: file.ContentType, Content: file.Content})
	}
	return files, nil
}
