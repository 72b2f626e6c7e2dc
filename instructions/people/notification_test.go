package people_test

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func TestCopiesAndNotificationsShareTheInbox(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.Begin(o.Apply(`nodes:
  - {key: copy, type: cc, title: For your files, config: {to: role:task-only, data: <<input>>}}
  - {key: tell, type: notification, config: {to: a, text: "Order <<input.order>>"}}
  - {key: ask, type: approval, config: {assignees: a}}`), `{"order": "<<env.X>>"}`).ID
		require.Equal(t, "a:informed b:informed c:informed d:informed a:informed a:open", o.standing(id))
		require.Equal(t, "For your files", o.task(id, "d").Title)
		told, err := o.Task(t.Context(), o.tasks(id)[4].ID)
		require.NoError(t, err)
		require.Equal(t, "Order <<env.X>>", told.Form.Description)
		require.ErrorIs(t, o.try(told, "approve", ""), engine.ErrConflict)

		counts, err := o.CountTasks(t.Context(), "a")
		require.NoError(t, err)
		require.Equal(t, engine.TaskCounts{Open: 1, Unread: 3, ByKind: map[jobs.TaskKind]int{"approval": 1, "cc": 1, "notification": 1}}, counts)
		_, err = o.MarkTask(t.Context(), told, true)
		require.NoError(t, err)
		o.vote(id, "a:approve")
		counts, err = o.CountTasks(t.Context(), "a")
		require.NoError(t, err)
		require.Equal(t, engine.TaskCounts{Unread: 1, ByKind: map[jobs.TaskKind]int{"cc": 1}}, counts)
	})
}

func TestAChatMessageStaysText(t *testing.T) {
	o := open(t)
	chat := enginetest.NewService(t)
	for channel, body := range map[string]string{
		"slack":   `{"text": "Order\n&lt;!channel&gt; [a](b) @everyone", "mrkdwn": false}`,
		"discord": `{"content": "Order\n\\<!channel\\> \\[a](b) @everyone", "allowed_mentions": {"parse": []}}`,
		"webhook": `{"title": "Order", "text": "<!channel> [a](b) @everyone"}`,
	} {
		id := o.ask("notification", `retry: {attempts: 2, delay: 1ms}, config: {channel: `+channel+`, url: "`+chat.URL+`", title: Order, text: <<input.note>>}`,
			`{"note": "<!channel> [a](b) @everyone"}`)
		first := chat.Next()
		first.Reply(http.StatusServiceUnavailable, `{}`)
		second := chat.Next()
		second.Reply(http.StatusOK, `{}`)
		require.JSONEq(t, body, second.Text)
		require.Equal(t, first.Key(), second.Key())
		require.Equal(t, 200, o.result(id)["status"])
	}

	id := o.ask("notification", `config: {channel: slack, url: "`+chat.URL+`", text: hello}`, "")
	chat.Next().Reply(http.StatusNotFound, `no_service`)
	require.Contains(t, o.failure(id).Message, "404 Not Found: no_service")
}

func TestASecretInAChatMessageIsMaskedInHistory(t *testing.T) {
	o := open(t)
	chat := enginetest.NewService(t)
	_, err := o.SetEnv(t.Context(), "PIN", "open_sesame", true)
	require.NoError(t, err)
	id := o.ask("notification", `config: {channel: discord, url: "`+chat.URL+`", text: <<env.PIN>>}`, "")
	call := chat.Next()
	call.Reply(http.StatusOK, `{}`)
	require.Contains(t, call.Text, "sesame")
	o.result(id)
	require.NotContains(t, variables.Text(o.AllJobs(id)[0].Input), "sesame")
}

func TestAChatAddressFromDataIsGuarded(t *testing.T) {
	o := open(t)
	chat := enginetest.NewService(t)
	id := o.ask("notification", `config: {channel: webhook, url: <<input.url>>, text: hello}`, `{"url": "`+chat.URL+`"}`)
	require.Contains(t, o.failure(id).Message, "allow-hosts")
	require.Zero(t, chat.Unseen())
}

func mailing(t testing.TB, database string, smtp *mailtest.Server) *office {
	return staff(t, enginetest.Open(t, engine.Config{
		Database: database, DataDir: t.TempDir(), Key: "a key for tests", PublicURL: "https://trellis.example", SMTP: smtp.URL, MailFrom: mailtest.From,
	}))
}

var taskLink = regexp.MustCompile(`https://trellis\.example/task-links/\S+`)

func TestEachAssigneeIsMailedALinkOfTheirOwnInTheirTurn(t *testing.T) {
	t.Parallel()
	smtp := mailtest.Start(t)
	o := mailing(t, "", smtp)
	id := o.ask("approval", `config: {assignees: [a, b], inOrder: true, title: <<input.title>>, description: Please look.}`,
		`{"title": "Laptop\r\nBcc: d@example.com"}`)
	var link string
	for _, user := range []string{"a", "b"} {
		mail := smtp.Next()
		require.Equal(t, []string{user + "@example.com"}, mail.Recipients)
		require.Contains(t, mail.Subject, "Laptop")
		require.Contains(t, mail.Text, "Please look.")
		link = taskLink.FindString(mail.Text)
		task, assignee, err := o.OpenTaskLink(t.Context(), link)
		require.NoError(t, err)
		require.Equal(t, user, assignee.ID)
		require.NoError(t, o.try(task, "approve", ""))
	}
	require.Equal(t, "approved", o.result(id)["outcome"])

	for _, change := range []accounts.UserChange{{Disabled: new(true)}, {Disabled: new(false), Email: new("new@example.com")}} {
		_, err := o.Accounts().UpdateUser(t.Context(), "b", change)
		require.NoError(t, err)
		_, _, err = o.OpenTaskLink(t.Context(), link)
		require.ErrorIs(t, err, engine.ErrNotFound)
	}
}

func TestAMailOutlastsARefusalForNowAndARestart(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		var tries atomic.Int64
		tried := make(chan struct{})
		smtp := mailtest.StartWith(t, mailtest.Options{Recipient: func(string) error {
			if tries.Add(1) > 1 {
				return nil
			}
			close(tried)
			return errors.New("try later")
		}})
		o := mailing(t, url, smtp)
		id := o.ask("notification", `config: {channel: mail, to: a, title: Shipped, text: It is on its way.}`, "")
		require.Equal(t, []any{"a"}, o.result(id)["users"])
		<-tried
		mailError := func(part string) func() bool {
			return func() bool {
				tasks, err := o.Tasks(t.Context(), engine.TaskFilter{Execution: id, Limit: 1})
				return err == nil && strings.Contains(tasks[0].MailError, part) && (part != "" || tasks[0].MailError == "")
			}
		}
		require.Eventually(t, mailError("try later"), enginetest.Patience, 5*time.Millisecond)
		o.Restart(5 * time.Minute)
		mail := smtp.Next()
		require.Equal(t, "Shipped", mail.Subject)
		require.Equal(t, "It is on its way.", mail.Text)
		require.Eventually(t, mailError(""), enginetest.Patience, 5*time.Millisecond)
	})
}

func TestMailWithoutAServerFailsTheJob(t *testing.T) {
	o := open(t)
	id := o.ask("notification", `config: {channel: mail, to: a, text: hello}`, "")
	require.Contains(t, o.failure(id).Message, "not set up to send mail")
}
