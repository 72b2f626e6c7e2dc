package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

func TestADeletedWorkflowLeavesItsFinishedExecutionsReadable(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, h := serveOn(t, database)
		const draft = "/v1/workflows/ask/draft"
		f.publish(t, "ask", workflows["ask"])
		f.asAdmin(t, "PUT", draft+"?revision=v1", "{key: ask, nodes: []}").object(t, 200)
		id, _ := f.waiting(t, "ask")

		assert.Contains(t, requireRefused(t, 409, f.DeleteWorkflow(t.Context(), "ask")).Detail, "unfinished executions (1)")
		assert.Equal(t, true, f.asAdmin(t, "GET", draft, "").object(t, 200)["unpublished"])
		f.asAdmin(t, "POST", "/v1/executions/"+id+"/cancel", "").object(t, 200)
		require.NoError(t, f.DeleteWorkflow(t.Context(), "ask"))

		for _, call := range [][2]string{
			{"GET", "/v1/workflows/ask"}, {"DELETE", "/v1/workflows/ask"}, {"GET", draft},
			{"POST", "/v1/workflows/ask/executions"}, {"POST", "/v1/executions/" + id + "/retry"},
		} {
			assert.Contains(t, f.asAdmin(t, call[0], call[1], "").problem(t, 404).Detail, `no workflow "ask"`, call)
		}
		for _, path := range []string{"", "/jobs", "/nodes"} {
			f.asAdmin(t, "GET", "/v1/executions/"+id+path, "").object(t, 200)
		}
		ran, err := f.WorkflowVersion(t.Context(), "ask", h.Get(id).Version)
		require.NoError(t, err)
		assert.Contains(t, string(ran.Definition), "callback")

		again := f.asAdmin(t, "PUT", "/v1/workflows/ask", workflows["ask"]).object(t, 201)
		assert.Equal(t, []any{2, true}, []any{again["version"], again["enabled"]})
	})
}

func TestAWorkflowThatIsOnlyADraftCanBeDeleted(t *testing.T) {
	f := setup(t)
	f.asAdmin(t, "PUT", "/v1/workflows/new/draft", "{key: new, nodes: []}").object(t, 200)
	require.NoError(t, f.DeleteWorkflow(t.Context(), "new"))
	f.asAdmin(t, "GET", "/v1/workflows/new/draft", "").problem(t, 404)
}
