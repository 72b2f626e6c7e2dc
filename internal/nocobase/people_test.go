package nocobase_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestAMailGoesThroughItsOwnServer(t *testing.T) {
	t.Parallel()
	h, server := enginetest.New(t), mailtest.Start(t)
	key, warnings := publish(t, h, short.Replace(export(of("m", "mailer", fmt.Sprintf(`{"provider": {"host": %q, "port": %d},
		"from": "shop@example.com", "to": ["a@example.com", " ", "{{@nil}}"], "cc": [], "subject": "{{@a}}",
		"contentType": "html", "html": "<b>{{@s}}{{@gone}}</b>"}`, server.Host, server.Port)))))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, "escaped")
	require.Nil(t, h.Finish(h.Begin(key, data).ID).Error)
	mail := server.Next()
	assert.Equal(t, []any{[]string{"a@example.com"}, "7", "<b>Hello</b>"}, []any{mail.Recipients, mail.Subject, mail.HTML})
}

func TestPeopleAreAskedAndTold(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	_, err := h.Accounts().CreateUser(t.Context(), "7", accounts.UserChange{Email: new("a@example.com"), Role: new(access.Operator)})
	require.NoError(t, err)
	key, _ := publish(t, h, short.Replace(export(
		of("nobody", "manual", `{"assignees": []}`),
		of("note", "notification", `{"receivers": [7], "title": "For {{@s}}", "content": "{{{@a}}} left"}`),
		of("copy", "cc", `{"users": [7]}`),
		of("form", "manual", `{"assignees": ["{{@a}}", "{{@nil}}"], "forms": {"f1": {"type": "custom",
			"collection": {"fields": [{"name": "qty", "type": "integer"}]},
			"actions": [{"key": "ok", "status": 1, "values": {"by": "{{@s}}"}}, {"key": "no", "status": -5}, {"key": "later", "status": 0}]}}}`),
		of("ask", "approval", `{"assignees": [7], "branchMode": true}`).with(2, variable("yes", "1")).with(-1, variable("no", "2")),
		of("o", "output", `{"value": ["{{#form}}", "{{#form.f1.qty}}", "{{#yes}}", "{{#no}}"]}`),
	)))
	id := h.Begin(key, data).ID
	decide := func(node, action string, values map[string]any) {
		h.WaitAt(id, node, jobs.WaitPerson)
		open, err := h.Tasks(t.Context(), engine.TaskFilter{Execution: id, Status: jobs.TaskOpen, Limit: 10})
		require.NoError(t, err)
		require.Len(t, open, 1)
		_, err = h.Decide(t.Context(), open[0], action, engine.TaskDraft{Values: values})
		require.NoError(t, err)
	}
	decide("form", "ok", map[string]any{"qty": 3})
	decide("ask", "reject", nil)
	h.RequireOutput(h.Finish(id), `[{"f1": {"qty": 3, "by": "Hello"}, "_": "ok"}, 3, null, 2]`)

	notes, err := h.Tasks(t.Context(), engine.TaskFilter{Execution: id, Kind: jobs.TaskNotification, Limit: 10})
	require.NoError(t, err)
	require.Len(t, notes, 1)
	assert.Equal(t, "For Hello", notes[0].Title)
}
