package mailer_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func open(t testing.TB, server *mailtest.Server) *enginetest.Harness {
	return enginetest.Open(t, engine.Config{DataDir: t.TempDir(), SMTP: server.URL, MailFrom: mailtest.From})
}

func node(config string) string {
	return "nodes: [{key: send, type: mailer, config: {" + config + "}}]"
}

func history(t *testing.T, h *enginetest.Harness, id string) string {
	text, err := variables.Encode(h.AllJobs(id))
	require.NoError(t, err)
	return string(text)
}

func TestAMailGoesThroughTheServersOwnSMTP(t *testing.T) {
	server := mailtest.StartWith(t, mailtest.Options{User: "trellis", Password: "the-servers-password"})
	h := open(t, server)
	execution := h.Run(node(`
  to: [{name: <<input.name>>, address: ada@example.com}, <<input.team>>, <<input.missing>>],
  cc: "lead@example.com, Bo <bo@example.com>", bcc: [archive@example.com, ada@example.com], replyTo: help@example.com,
  subject: "For <<input.name>>", text: "Hi <<input.name>>", html: "<p>Hi <<input.name>></p>",
  attachments: [{filename: a.txt, content: <<input.name>>}, <<input.file>>]`),
		`{"name": "A\" <eve@example.com>,\r\nBcc: eve@example.com", "team": ["cy@example.com", " "], "file": {"filename": "b.png", "contentType": "image/png", "base64": "AP8="}}`)
	require.Equal(t, jobs.ExecutionCompleted, execution.Status, execution.Error)

	got := server.Next()
	assert.Equal(t, []string{"ada@example.com", "cy@example.com", "lead@example.com", "bo@example.com", "archive@example.com"}, got.Recipients)
	to, err := got.Header.AddressList("To")
	require.NoError(t, err)
	require.Len(t, to, 2)
	assert.Equal(t, `A" <eve@example.com>, Bcc: eve@example.com`, to[0].Name)
	assert.False(t, got.Header.Has("Bcc"))
	assert.Equal(t, `For A" <eve@example.com>, Bcc: eve@example.com`, got.Subject)
	assert.Equal(t, "Hi A\" <eve@example.com>,\nBcc: eve@example.com", got.Text)
	assert.Equal(t, "<p>Hi A&#34; &lt;eve@example.com&gt;,\nBcc: eve@example.com</p>", got.HTML)
	require.Len(t, got.Attachments, 2)
	assert.Equal(t, mailtest.Attachment{Filename: "b.png", ContentType: "image/png", Content: "\x00\xff"}, got.Attachments[1])
	assert.Equal(t, got.Header.Get("Message-Id"), h.AllJobs(execution.ID)[0].Result.(map[string]any)["messageId"])
	assert.NotContains(t, history(t, h, execution.ID), "the-servers-password")
}

func TestBadDataSendsNothing(t *testing.T) {
	server := mailtest.Start(t)
	h := open(t, server)
	for config, want := range map[string]string{
		`to: <<input.two>>`:                                     "to: \"a@example.com, b@example.com\" is not one mail address",
		`to: "<<input.two>> <c@example.com>"`:                   "is not one mail address",
		`to: a@example.com, cc: <<input.header>>`:               "cc: ",
		`to: a@example.com, from: <<input.header>>`:             "from: ",
		`to: <<input.missing>>`:                                 "no recipient",
		`to: '<<map(0..1000, string(#) + input.domain)>>'`:      "the limit is 1000",
		`to: a@example.com, html: '<a href="<<input.two>>">'`:   "html: input.two begins a link",
		`to: a@example.com, attachments: <<input.two>>`:         "attachments: want a file",
		`to: a@example.com, smtp: {host: "unix://<<input.n>>"}`: "smtp.host",
	} {
		execution := h.Run(node("subject: s, "+config), `{"n": 1, "domain": "@example.com", "two": "a@example.com, b@example.com", "header": "a@example.com\r\nBcc: b@example.com"}`)
		require.Equal(t, jobs.ExecutionFailed, execution.Status, config)
		assert.Contains(t, execution.Error.Message, want)
	}
	assert.Zero(t, server.Unread())
}

func TestMistakesAreFoundOnSave(t *testing.T) {
	h := enginetest.New(t)
	for config, want := range map[string]string{
		`text: hi`:   "needs to, cc or bcc",
		`to: nobody`: "config.to",
		`to: a@example.com, html: "<script><<input.a>></script>"`: "config.html: input.a stands in a script",
		`to: a@example.com, attachments: [{filename: a}]`:         "config.attachments",
		`to: a@example.com, smtp: {port: 25}`:                     "host",
	} {
		assert.Contains(t, h.Problems(node("subject: s, "+config)), want, config)
	}
	assert.Contains(t, h.Run(node("subject: s, to: a@example.com"), "").Error.Message, "start Trellis with --smtp")
}

func TestANodesOwnServerIsUnderTheGuardAndItsPasswordMasked(t *testing.T) {
	const password = `p<a>ss&"word"`
	server := mailtest.StartWith(t, mailtest.Options{User: "ada", Password: password})
	h := enginetest.New(t)
	_, err := h.SetEnv(t.Context(), "PASSWORD", password, true)
	require.NoError(t, err)
	through := func(host string) jobs.Execution {
		return h.Run(node(fmt.Sprintf(`subject: s, from: a@example.com, to: b@example.com, html: <p><<env.PASSWORD>>,
  smtp: {host: %s, port: %d, user: ada, password: <<env.PASSWORD>>}`, host, server.Port)), `{"host": "127.0.0.1"}`)
	}

	assert.Contains(t, through("<<input.host>>").Error.Message, "--allow-hosts 127.0.0.1")
	assert.Zero(t, server.Unread())

	execution := through(server.Host)
	require.Equal(t, jobs.ExecutionCompleted, execution.Status, execution.Error)
	assert.Equal(t, "a@example.com", server.Next().From)
	assert.NotContains(t, history(t, h, execution.ID), "ss&")
}

func TestARepeatIsTheSameMail(t *testing.T) {
	var received atomic.Int32
	halted := make(chan struct{})
	server := mailtest.StartWith(t, mailtest.Options{Received: func(*mailtest.Mail) error {
		switch received.Add(1) {
		case 1:
			return &smtp.SMTPError{Code: 451, Message: "try later"}
		case 2:
			<-halted
		}
		return nil
	}})
	h := open(t, server)
	key := h.Apply(`nodes: [{key: send, type: mailer, retry: {attempts: 2, delay: 1ms}, config: {to: a@example.com, subject: <<uuid()>>}}]`)
	id := h.Begin(key, "").ID
	first, retried := server.Next(), server.Next()
	h.Restart(0)
	close(halted)
	require.Equal(t, jobs.ExecutionCompleted, h.Finish(id).Status)
	for _, again := range []*mailtest.Mail{retried, server.Next()} {
		assert.Equal(t, first.Header.Map(), again.Header.Map())
	}

	h.Finish(h.Begin(key, "").ID)
	assert.NotEqual(t, first.Header.Get("Message-Id"), server.Next().Header.Get("Message-Id"))
}

func TestARefusalForGoodFailsTheJob(t *testing.T) {
	h := open(t, mailtest.StartWith(t, mailtest.Options{Recipient: func(string) error { return &smtp.SMTPError{Code: 550, Message: "no such user"} }}))
	failure := h.Run(node("subject: s, to: gone@example.com"), "").Error
	assert.Equal(t, jobs.Failed, failure.Status)
	assert.Contains(t, failure.Message, "no such user")
}

func TestASilentServerAbortsTheJob(t *testing.T) {
	done := make(chan struct{})
	defer close(done)
	h := open(t, mailtest.StartWith(t, mailtest.Options{Recipient: func(string) error {
		<-done
		return nil
	}}))
	execution := h.Run("nodes: [{key: send, type: mailer, timeout: 50ms, config: {subject: s, to: a@example.com}}]", "")
	assert.Equal(t, jobs.Aborted, execution.Error.Status)
}

func BenchmarkMailer(b *testing.B) {
	for _, rows := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			server := mailtest.Start(b)
			h := open(b, server)
			key := h.Apply(node(`to: a@example.com, subject: s, html: <<htmlTable(input)>>, attachments: [{filename: a.csv, content: <<toCSV(input)>>}]`))
			input := "[" + strings.Repeat(`{"name": "Ada & Co", "total": 19.99},`, rows-1) + "{}]"
			for b.Loop() {
				require.Nil(b, h.Finish(h.Begin(key, input).ID).Error)
				server.Next()
			}
		})
	}
}
