package mail_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
)

var hello = mail.Message{To: []string{"ada@example.com"}, Subject: "Hello", Text: "Hello, Ada"}

func senderTo(t testing.TB, server *mailtest.Server) *mail.Sender {
	sender, err := mail.NewSender(mail.Config{URL: server.URL, From: mailtest.From, Roots: server.Roots})
	require.NoError(t, err)
	return sender
}

func TestAMessageArrivesWhole(t *testing.T) {
	server := mailtest.Start(t)
	text := "Grüße\n.\n.hidden\n" + strings.Repeat("long", 1000)
	receipt, err := senderTo(t, server).Send(t.Context(), mail.Message{
		To: []string{`"Lovelace, Ada" <ada@example.com>`}, Cc: []string{"cc@example.com"}, Bcc: []string{"bcc@example.com"},
		ReplyTo: []string{"help@example.com"}, Subject: "Größe ✓", Text: text, HTML: "<p>Grüße</p>",
		Attachments: []mail.Attachment{{Filename: "März.bin", ContentType: "application/x-thing", Content: []byte("\x00\xff\r\n.\r\n")}},
	})
	require.NoError(t, err)

	got := server.Next()
	assert.Equal(t, "trellis@example.com", got.From)
	assert.Equal(t, []string{"ada@example.com", "cc@example.com", "bcc@example.com"}, got.Recipients)
	assert.False(t, got.Header.Has("Bcc"))
	assert.Equal(t, "<help@example.com>", got.Header.Get("Reply-To"))
	assert.Equal(t, receipt.MessageID, got.Header.Get("Message-Id"))
	assert.Equal(t, []string{"Größe ✓", text, "<p>Grüße</p>"}, []string{got.Subject, got.Text, got.HTML})
	assert.Equal(t, []mailtest.Attachment{{Filename: "März.bin", ContentType: "application/x-thing", Content: "\x00\xff\r\n.\r\n"}}, got.Attachments)
}

func TestTheKeyMakesTheMessageID(t *testing.T) {
	sender := senderTo(t, mailtest.Start(t))
	id := func(key string) string {
		message := hello
		message.Key = key
		receipt, err := sender.Send(t.Context(), message)
		require.NoError(t, err)
		return receipt.MessageID
	}
	first := id("a")
	assert.Regexp(t, `^<[0-9a-f]{32}@example\.com>$`, first)
	assert.Equal(t, first, id("a"))
	assert.NotEqual(t, first, id("b"))
	assert.NotEqual(t, id(""), id(""))
}

func TestTextCannotAddHeadersOrRecipients(t *testing.T) {
	server := mailtest.Start(t)
	sender := senderTo(t, server)
	for subject, want := range map[string]string{
		"Hi\r\nBcc: eve@example.com":      "Hi Bcc: eve@example.com",
		"=?utf-8?q?Hi=0D=0AX:_y?= and ✓ ": "=?utf-8?q?Hi=0D=0AX:_y?= and ✓ ",
	} {
		message := hello
		message.Subject, message.Attachments = subject, []mail.Attachment{{Filename: "a\"\r\nX: y.txt"}}
		_, err := sender.Send(t.Context(), message)
		require.NoError(t, err)
		got := server.Next()
		assert.Equal(t, want, got.Subject)
		assert.Equal(t, hello.To, got.Recipients)
		assert.Equal(t, "a___X_ y.txt", got.Attachments[0].Filename)
	}
	for _, to := range []string{"a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com", "g: a@example.com, b@example.com;", "a", ""} {
		_, err := sender.Send(t.Context(), mail.Message{To: []string{to}})
		assert.ErrorContains(t, err, "is not one mail address", to)
	}
	_, err := sender.Send(t.Context(), mail.Message{To: hello.To, Attachments: []mail.Attachment{{Filename: "a", ContentType: "text/plain\r\nX: y"}}})
	assert.ErrorContains(t, err, "content type")
	assert.Zero(t, server.Unread())
}

func TestTLSAndSigningIn(t *testing.T) {
	for name, options := range map[string]mailtest.Options{"plain": {}, "starttls": {StartTLS: true}, "implicit": {ImplicitTLS: true}} {
		t.Run(name, func(t *testing.T) {
			options.User, options.Password = "ada@example.com", "p@ss/word?"
			server := mailtest.StartWith(t, options)
			_, err := senderTo(t, server).Send(t.Context(), hello)
			require.NoError(t, err)
			assert.Equal(t, name != "plain", server.Next().Encrypted)

			wrong, _ := mail.ParseURL(server.URL)
			wrong.Password = "another"
			_, err = senderTo(t, server).SendThrough(t.Context(), wrong, true, hello)
			assert.ErrorContains(t, err, "535")

			want := "certificate"
			if server.Roots = nil; name == "plain" {
				server.URL, want = server.URL+"?security=starttls", "does not support STARTTLS"
			}
			_, err = senderTo(t, server).Send(t.Context(), hello)
			assert.ErrorContains(t, err, want)
			assert.Zero(t, server.Unread())
		})
	}
}

func TestOneRefusedRecipientStopsTheWholeMail(t *testing.T) {
	server := mailtest.StartWith(t, mailtest.Options{Recipient: func(address string) error {
		if code := map[string]int{"gone@example.com": 550, "busy@example.com": 451}[address]; code != 0 {
			return &smtp.SMTPError{Code: code, Message: "not here"}
		}
		return nil
	}})
	for address, forGood := range map[string]bool{"gone@example.com": true, "busy@example.com": false} {
		_, err := senderTo(t, server).Send(t.Context(), mail.Message{To: []string{"ada@example.com", address}})
		require.ErrorContains(t, err, address)
		assert.Equal(t, forGood, mail.Refused(err), err)
	}
	assert.Zero(t, server.Unread())
}

func TestCancellingEndsASendThatHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	defer close(returned)
	server := mailtest.StartWith(t, mailtest.Options{Received: func(*mailtest.Mail) error {
		cancel()
		<-returned
		return nil
	}})
	_, err := senderTo(t, server).Send(ctx, hello)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAServerFromDataMustBePublic(t *testing.T) {
	server := mailtest.Start(t)
	_, err := senderTo(t, server).SendThrough(t.Context(), mail.Server{Host: server.Host, Port: server.Port}, false, hello)
	_, refused := errors.AsType[*egress.RefusedError](err)
	assert.True(t, refused, err)
}

func BenchmarkSend(b *testing.B) {
	server := mailtest.Start(b)
	sender := senderTo(b, server)
	for b.Loop() {
		_, err := sender.Send(b.Context(), hello)
		require.NoError(b, err)
		server.Next()
	}
}
