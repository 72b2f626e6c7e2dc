package api_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const reviewWorkflow = `
key: review
nodes:
  - {key: copy, type: cc, config: {to: author, data: <<input>>}}
  - key: gate
    type: approval
    config:
      assignees: lead
      title: Review <<input.name>>
      data: <<input>>
      values: {amount: 9007199254740993, centre: 7}
      schema:
        type: object
        required: [amount]
        properties:
          amount: {type: integer, title: Amount}
          urgent: {type: boolean}
          size: {enum: [small, 2]}
          note: {type: string}
          tags: {type: array}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.gate.values>>}}`

// assignee adds a user, and gives a client that acts for them.
func (f *fixture) assignee(t *testing.T, id, role string) *client.Client {
	t.Helper()
	_, err := f.CreateUser(t.Context(), client.CreateUserRequest{ID: id, Email: id + "@example.com", Role: role})
	require.NoError(t, err)
	made, err := f.CreateToken(t.Context(), client.CreateTokenRequest{Name: id, Role: role, User: id})
	require.NoError(t, err)
	return client.New(f.server.URL, made.Token)
}

// review starts an execution, and gives the lead's task in it.
func (f *fixture) review(t *testing.T, name string) client.Task {
	t.Helper()
	execution := f.start(t, "review", client.StartRequest{Input: map[string]any{"name": name}})
	for execution.Status == "in_progress" { // on a busy machine a pass stops early
		var err error
		execution, err = f.Execution(t.Context(), execution.ID, 10*time.Millisecond)
		require.NoError(t, err)
	}
	list, err := f.ExecutionTasks(t.Context(), execution.ID, client.Page{})
	require.NoError(t, err)
	require.Len(t, list.Items, 2)
	return list.Items[0]
}

func setupReview(t *testing.T) (f *fixture, lead, author *client.Client) {
	t.Parallel()
	f = setup(t)
	f.publish(t, "review", reviewWorkflow)
	return f, f.assignee(t, "lead", "task-only"), f.assignee(t, "author", "task-only")
}

func TestAnInboxListsCountsAndDecides(t *testing.T) {
	f, lead, author := setupReview(t)
	ctx := t.Context()
	first := f.review(t, "one")
	f.review(t, "two")
	f.review(t, "three")

	_, err := lead.SaveTaskDraft(ctx, first.ID, client.TaskDraftRequest{Values: map[string]any{"amount": "soon"}})
	require.NoError(t, err)
	task, err := lead.Task(ctx, first.ID)
	require.NoError(t, err)
	require.JSONEq(t, `{"amount": "soon"}`, string(task.Draft.Values))
	require.Contains(t, string(task.Form.Values), "9007199254740993")
	counts, err := lead.TaskCounts(ctx)
	require.NoError(t, err)
	require.Equal(t, client.TaskCounts{Open: 3, Unread: 2, ByKind: map[string]int{"manual": 0, "approval": 3, "cc": 0, "notification": 0}}, counts)

	_, err = lead.Decide(ctx, first.ID, client.DecideRequest{Action: "approve", Values: map[string]any{"amount": "soon"}})
	require.Equal(t, "values.amount", requireRefused(t, 422, err).Errors[0].Path)
	task, err = lead.Decide(ctx, first.ID, client.DecideRequest{Action: "approve", Values: map[string]any{"amount": 5}, Comment: "fine"})
	require.NoError(t, err)
	require.Equal(t, "fine", task.Decision.Comment)
	require.NotNil(t, task.ClosedAt)
	require.JSONEq(t, `{"amount": 5}`, f.output(t, first.Execution))
	_, err = lead.Decide(ctx, first.ID, client.DecideRequest{Action: "reject"})
	requireRefused(t, 409, err)

	titles := func(who *client.Client, filter client.TaskFilter) [][]string {
		return pages(t, 2, func(page client.Page) (client.List[client.Task], error) { return who.Tasks(ctx, filter, page) },
			func(task client.Task) string { return task.Title })
	}
	require.Equal(t, [][]string{{"Review three", "Review two"}, {"Review one"}}, titles(lead, client.TaskFilter{}))
	require.Equal(t, [][]string{{"Review three", "Review two"}}, titles(lead, client.TaskFilter{Status: "open"}))
	require.Equal(t, [][]string{{"copy", "copy"}, {"copy"}}, titles(author, client.TaskFilter{Kind: "cc"}))
	require.Equal(t, [][]string{nil}, titles(f.Client, client.TaskFilter{}), "a token that acts for nobody has no tasks")
	_, err = lead.Tasks(ctx, client.TaskFilter{Status: "pending"}, client.Page{})
	requireRefused(t, 422, err)

	log, err := f.Audit(ctx, client.AuditFilter{Operation: "decideTask"}, client.Page{})
	require.NoError(t, err)
	entry := log.Items[1]
	require.Equal(t, []any{"lead@example.com", 200, "approve", first.Execution}, []any{entry.Actor, entry.Status, entry.Details["action"], entry.Details["execution"]})
}

func TestOnlyItsAssigneeDecidesATask(t *testing.T) {
	f, lead, author := setupReview(t)
	ctx, approve := t.Context(), client.DecideRequest{Action: "approve"}
	task := f.review(t, "one")
	_, err := lead.SaveTaskDraft(ctx, task.ID, client.TaskDraftRequest{Comment: "private"})
	require.NoError(t, err)

	elsewhere, err := f.CreateToken(ctx, client.CreateTokenRequest{Name: "elsewhere", Role: "viewer", Workflows: []string{"echo"}})
	require.NoError(t, err)
	for _, stranger := range []*client.Client{author, client.New(f.server.URL, elsewhere.Token)} {
		_, err = stranger.Task(ctx, task.ID)
		requireRefused(t, 404, err)
		_, err = stranger.Decide(ctx, task.ID, approve)
		requireRefused(t, 404, err)
	}
	_, err = lead.ExecutionTasks(ctx, task.Execution, client.Page{})
	requireRefused(t, 403, err)

	operator := f.assignee(t, "operator", "operator")
	for _, onlooker := range []*client.Client{operator, f.Client} {
		seen, err := onlooker.Task(ctx, task.ID)
		require.NoError(t, err)
		require.Nil(t, seen.Draft)
		_, err = onlooker.Decide(ctx, task.ID, approve)
		requireRefused(t, 403, err)
	}
	execution, err := f.Execution(ctx, task.Execution, 0)
	require.NoError(t, err)
	require.Empty(t, execution.WaitingFor[0].CallbackURL, "no callback may stand in for a person")

	toAuthor := client.DelegateRequest{To: "author"}
	_, err = operator.Delegate(ctx, task.ID, toAuthor)
	requireRefused(t, 403, err)
	_, err = lead.Delegate(ctx, task.ID, toAuthor)
	require.Contains(t, requireRefused(t, 422, err).Detail, "may not be delegated")
	task, err = f.Delegate(ctx, task.ID, toAuthor)
	require.NoError(t, err)
	require.NotEmpty(t, task.Decision.ReassignedBy)

	open, err := author.Tasks(ctx, client.TaskFilter{Status: "open"}, client.Page{})
	require.NoError(t, err)
	_, err = f.Cancel(ctx, task.Execution)
	require.NoError(t, err)
	_, err = author.Decide(ctx, open.Items[0].ID, approve)
	requireRefused(t, 410, err)
}

func (f *fixture) taskLink(t *testing.T, task client.Task) string {
	t.Helper()
	user, err := f.engine.Accounts().User(t.Context(), task.Assignee.ID)
	require.NoError(t, err)
	return f.engine.TaskLink(task.ID, user)
}

func TestOnlyAPostToATaskLinkDecides(t *testing.T) {
	f, lead, _ := setupReview(t)
	task := f.review(t, `<script>alert(1)</script>`)
	link := f.taskLink(t, task)
	before, err := lead.Task(t.Context(), task.ID)
	require.NoError(t, err)
	for range 3 {
		require.Equal(t, 200, f.send(t, "HEAD", link+"?action=approve", "").status)
		page := f.send(t, "GET", link+"?action=approve", "")
		require.Contains(t, page.body, `<button type="submit" name="action" value="approve">Approve</button>`)
		require.Contains(t, page.body, `name="values.amount" value="9007199254740993"`)
		require.NotContains(t, page.body, "<script>")
		require.Equal(t, "no-referrer", page.header.Get("Referrer-Policy"))
	}
	require.Equal(t, 422, f.send(t, "POST", link+"?action=approve", "").status)
	after, err := lead.Task(t.Context(), task.ID)
	require.NoError(t, err)
	require.Equal(t, before, after)

	form := url.Values{
		"action": {"approve"}, "comment": {"as agreed"},
		"values.amount": {"lots"}, "values.urgent": {"true"}, "values.size": {"2"}, "values.note": {"12"}, "values.tags": {`["a"]`},
	}
	refused := f.send(t, "POST", link, form.Encode(), "Content-Type", typeForm)
	require.Equal(t, 422, refused.status)
	for _, kept := range []string{"<li>values.amount", `value="lots"`, " checked", `value="2" selected`, "as agreed"} {
		require.Contains(t, refused.body, kept)
	}
	form.Set("values.amount", "9007199254740991")
	require.Equal(t, 200, f.send(t, "POST", link, form.Encode(), "Content-Type", typeForm).status)
	require.JSONEq(t, `{"amount": 9007199254740991, "centre": 7, "urgent": true, "size": 2, "note": "12", "tags": ["a"]}`, f.output(t, task.Execution))

	again := f.send(t, "POST", link, "action=reject", "Content-Type", typeForm)
	require.Equal(t, 409, again.status)
	for _, page := range []response{again, f.send(t, "GET", link, "")} {
		require.Contains(t, page.body, "<dd>Approve</dd>")
		require.Contains(t, page.body, "Answered on <time")
		require.NotContains(t, page.body, "<form")
	}
	log, err := f.Audit(t.Context(), client.AuditFilter{Actor: "lead@example.com"}, client.Page{})
	require.NoError(t, err)
	require.Equal(t, []any{"/v1/tasks/" + task.ID + "/decide", 200, "link"}, []any{log.Items[1].Target, log.Items[1].Status, log.Items[1].Details["by"]})
}

func TestATaskLinkEndsWithItsTaskOrItsUser(t *testing.T) {
	f, _, _ := setupReview(t)
	task := f.review(t, "one")
	link := f.taskLink(t, task)
	require.Equal(t, 404, f.send(t, "GET", link[:len(link)-4], "").status)
	_, err := f.Cancel(t.Context(), task.Execution)
	require.NoError(t, err)
	late := f.send(t, "POST", link, "action=approve", "Content-Type", typeForm)
	require.Equal(t, 410, late.status)
	require.Contains(t, late.body, "no longer needs your decision")

	link = f.taskLink(t, f.review(t, "two"))
	require.NoError(t, f.DeleteUser(t.Context(), "lead"))
	require.Equal(t, 404, f.send(t, "POST", link, "action=approve", "Content-Type", typeForm).status)
}
