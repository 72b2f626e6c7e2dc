package mailtest

import (
	"errors"
	"io"
	"strings"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Mail is a message as it was received, decoded by another library than the one that wrote it.
type Mail struct {
	// From and Recipients are those of the envelope.
	From       string
	Recipients []string
	Encrypted  bool

	Header  mail.Header
	Subject string
	// Text and HTML have \n for each line's end, and none at their own end.
	Text, HTML  string
	Attachments []Attachment
}

// Attachment is a file in a mail.
type Attachment struct{ Filename, ContentType, Content string }

type session struct {
	server   *Server
	conn     *smtp.Conn
	signedIn bool
	mail     *Mail
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.signedIn = user == s.server.options.User && password == s.server.options.Password; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.server.options.User != "" && !s.signedIn {
		return smtp.ErrAuthRequired
	}
	s.mail = &Mail{From: from}
	_, s.mail.Encrypted = s.conn.TLSConnectionState()
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if judge := s.server.options.Recipient; judge != nil {
		if err := judge(to); err != nil {
			return err
		}
	}
	s.mail.Recipients = append(s.mail.Recipients, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	if err := s.mail.read(r); err != nil {
		return err
	}
	select {
	case s.server.inbox <- s.mail:
	default:
		return errors.New("the inbox is full")
	}
	if received := s.server.options.Received; received != nil {
		return received(s.mail)
	}
	return nil
}

func (s *session) Reset() {}

func (s *session) Logout() error { return nil }

func (m *Mail) read(r io.Reader) error {
	reader, err := mail.CreateReader(r)
	if err != nil {
		return err
	}
	m.Header = reader.Header
	if m.Subject, err = m.Header.Subject(); err != nil {
		return err
	}
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part.Body)
		if err != nil {
			return err
		}
		m.add(part.Header, string(content))
	}
}

func (m *Mail) add(header mail.PartHeader, content string) {
	if file, ok := header.(*mail.AttachmentHeader); ok {
		name, _ := file.Filename()
		contentType, _, _ := file.ContentType()
		m.Attachments = append(m.Attachments, Attachment{name, contentType, content})
		return
	}
	body := &m.Text
	if strings.HasPrefix(header.Get("Content-Type"), "text/html") {
		body = &m.HTML
	}
	*body = strings.TrimRight(strings.ReplaceAll(content, "\r\n", "\n"), "\n")
}
