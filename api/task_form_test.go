package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestAFormKeepsItsAuthorsOrder(t *testing.T) {
	f, lead, _ := setupReview(t)
	ctx := t.Context()
	// Nothing but the order changes.
	const amount = "          amount: {type: integer, title: Amount}\n"
	file := strings.Replace(strings.Replace(reviewWorkflow, amount, "", 1), "          tags:", amount+"          tags:", 1)
	current, err := f.Draft(ctx, "review")
	require.NoError(t, err)
	draft, err := f.SaveDraft(ctx, "review", current.Revision, []byte(file))
	require.NoError(t, err)
	diff, err := f.Diff(ctx, "review", "current", "draft")
	require.NoError(t, err)
	require.Len(t, diff.Changes, 1)
	published, err := f.PublishDraft(ctx, "review", client.PublishRequest{Revision: draft.Revision})
	require.NoError(t, err)
	require.Equal(t, 2, published.Version)

	task, err := lead.Task(ctx, f.review(t, "one").ID)
	require.NoError(t, err)
	require.Regexp(t, `"urgent":.*"size":.*"note":.*"amount":.*"tags":`, string(task.Form.Schema))
	require.Regexp(t, `(?s)values.urgent.*values.size.*values.note.*values.amount.*values.tags`, f.send(t, "GET", f.taskLink(t, task), "").body)
}
