package mail

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	netmail "net/mail"
	"slices"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

// The limits of one message.
const (
	maxRecipients = 1000
	// maxField bounds an address with its name, a file's name and a content type,
	// so that each fits on a header's line.
	maxField   = 320
	maxSubject = 900
)

// Message is one mail. Nothing in it can add a header or a recipient.
type Message struct {
	// Key makes the Message-ID, so that a receiver can tell a repeat. Without it
	// the id is random.
	Key string
	// Date defaults to now.
	Date time.Time
	// From defaults to the sender's own. It, and each item of the lists, is exactly
	// one address: "ada@example.com" or "Ada <ada@example.com>".
	From                 string
	To, Cc, Bcc, ReplyTo []string
	// Subject has its line breaks turned into spaces.
	Subject string
	// Text and HTML are sent as alternatives if both are given. Whoever writes the
	// HTML escapes what goes into it.
	Text, HTML  string
	Attachments []Attachment
}

// Attachment is a file in a message.
type Attachment struct {
	Filename string
	// ContentType defaults to that of the name's extension.
	ContentType string
	Content     []byte
}

// Check gives the reason why no server could be sent the message.
func (m Message) Check() error {
	_, err := m.compose()
	return err
}

// ParseAddress reads exactly one address, with or without a name.
func ParseAddress(text string) (*netmail.Address, error) {
	if len(text) <= maxField && !strings.ContainsFunc(text, unicode.IsControl) {
		if address, err := netmail.ParseAddress(text); err == nil {
			return address, nil
		}
	}
	return nil, fmt.Errorf("%.80q is not one mail address; several must be given as a list", text)
}

func (m Message) compose() (*gomail.Msg, error) {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	from, err := ParseAddress(m.From)
	if err != nil {
		return nil, fmt.Errorf("from: %w", err)
	}
	msg.FromMailAddress(from)
	if err := m.address(msg); err != nil {
		return nil, err
	}
	if len(m.Subject) > maxSubject {
		return nil, fmt.Errorf("subject: it has %d bytes, and the limit is %d", len(m.Subject), maxSubject)
	}
	msg.Subject(subjectLine(m.Subject))
	// A hash, since a key may hold what a header cannot, and is nobody else's business.
	id := sha256.Sum256([]byte(cmp.Or(m.Key, rand.Text())))
	msg.SetMessageIDWithValue(fmt.Sprintf("%x@%s", id[:16], idDomain(from.Address)))
	// This keeps out-of-office replies from answering, and perhaps starting a loop (RFC 3834).
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	if !m.Date.IsZero() {
		msg.SetDateWithValue(m.Date)
	}

	if m.Text != "" || m.HTML == "" {
		msg.AddAlternativeString(gomail.TypeTextPlain, m.Text)
	}
	if m.HTML != "" {
		msg.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}
	for _, file := range m.Attachments {
		if err := file.attach(msg); err != nil {
			return nil, fmt.Errorf("the attachment %.60q: %w", file.Filename, err)
		}
	}
	return msg, nil
}

func (m Message) address(msg *gomail.Msg) error {
	switch count := len(m.To) + len(m.Cc) + len(m.Bcc); {
	case count == 0:
		return errors.New("the mail has no recipient")
	case count+len(m.ReplyTo) > maxRecipients:
		return fmt.Errorf("the mail has %d addresses, and the limit is %d; send it in a loop", count+len(m.ReplyTo), maxRecipients)
	}
	for _, field := range []struct {
		name   string
		header gomail.AddrHeader
		texts  []string
	}{{"to", gomail.HeaderTo, m.To}, {"cc", gomail.HeaderCc, m.Cc}, {"bcc", gomail.HeaderBcc, m.Bcc}, {"replyTo", gomail.HeaderReplyTo, m.ReplyTo}} {
		addresses := make([]*netmail.Address, len(field.texts))
		for i, text := range field.texts {
			var err error
			if addresses[i], err = ParseAddress(text); err != nil {
				return fmt.Errorf("%s: %w", field.name, err)
			}
		}
		if len(addresses) > 0 {
			msg.SetAddrHeaderFromMailAddress(field.header, addresses...)
		}
	}
	return nil
}

// subjectLine gives the subject as one line that a reader shows as it is.
func subjectLine(subject string) string {
	subject = strings.Join(strings.FieldsFunc(subject, unicode.IsControl), " ")
	if !strings.Contains(subject, "=?") {
		return subject
	}
	// A reader would decode what looks like an encoded word, and package mime
	// leaves ASCII alone. Eleven runes fit in one word.
	var words []string
	for runes := range slices.Chunk([]rune(subject), 11) {
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(runes)))+"?=")
	}
	return strings.Join(words, " ")
}

// idDomain gives the address's domain, if a Message-ID can hold it.
func idDomain(address string) string {
	domain := address[strings.LastIndexByte(address, '@')+1:]
	if strings.ContainsFunc(domain, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "trellis.invalid"
	}
	return domain
}

func (a Attachment) attach(msg *gomail.Msg) error {
	if a.Filename == "" || len(a.Filename) > maxField/2 || len(a.ContentType) > maxField {
		return fmt.Errorf("it needs a name of 1 to %d bytes, and a content type of at most %d", maxField/2, maxField)
	}
	var options []gomail.FileOption
	if a.ContentType != "" {
		// The library writes the type into a header as it is given.
		media, parameters, err := mime.ParseMediaType(a.ContentType)
		if err != nil || !strings.Contains(media, "/") || strings.HasPrefix(media, "multipart/") {
			return fmt.Errorf("%.60q is not a file's content type, such as text/csv", a.ContentType)
		}
		delete(parameters, "name")
		options = append(options, gomail.WithFileContentType(gomail.ContentType(mime.FormatMediaType(media, parameters))))
	}
	msg.AttachReadSeeker(a.Filename, bytes.NewReader(a.Content), options...)
	return nil
}
