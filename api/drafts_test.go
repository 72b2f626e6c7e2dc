package api_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const orderFile = `
key: order
input: {properties: {lines: {items: {properties: {qty: {title: Quantity}}}}}}
nodes:
  - {key: rate, type: calculation, config: {expression: "{vat: 2}"}}
  - key: each
    type: loop
    config: {target: <<input.lines>>, collect: <<jobsMapByNodeKey.price>>}
    branches: [{name: body, nodes: [{key: price, type: calculation, config: {expression: scopes.each.item.qty * jobsMapByNodeKey.rate.vat}}]}]
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.each.results>>}}`

func TestADraftIsEditedAndPublished(t *testing.T) {
	f, ctx := setup(t), t.Context()
	f.publish(t, "order", orderFile)
	draft, err := f.Draft(ctx, "order")
	require.NoError(t, err)
	require.False(t, draft.Unpublished)
	stale := draft.Revision
	edit := func(request client.EditRequest) {
		request.Revision = draft.Revision
		draft, err = f.EditDraft(ctx, "order", request)
		require.NoError(t, err)
	}

	edit(client.EditRequest{Op: "update", Key: "rate", Node: []byte(`{"key": "tax", "type": "calculation", "config": {"expression": "{vat: 3}"}}`)})
	require.Empty(t, draft.Problems, "references follow a new key")
	edit(client.EditRequest{Op: "duplicate", Key: "each"})
	require.Contains(t, string(draft.Definition), "scopes.each_2.item")
	edit(client.EditRequest{Op: "delete", Key: draft.Node})
	edit(client.EditRequest{Op: "delete", Key: "tax"})
	require.Len(t, draft.Broken, 1)
	require.Equal(t, "price", draft.Broken[0].Node)
	_, err = f.PublishDraft(ctx, "order", client.PublishRequest{Revision: draft.Revision})
	requireRefused(t, http.StatusUnprocessableEntity, err)
	edit(client.EditRequest{Op: "insert", Node: []byte(`{"key": "tax", "type": "calculation", "config": {"expression": "{vat: 3}"}}`)})

	_, err = f.EditDraft(ctx, "order", client.EditRequest{Revision: stale, Op: "delete", Key: "done"})
	requireRefused(t, http.StatusConflict, err)
	_, err = f.EditDraft(ctx, "order", client.EditRequest{Revision: draft.Revision, Op: "insert", Node: []byte(`{"key": "tax", "type": "end"}`)})
	requireRefused(t, http.StatusUnprocessableEntity, err)
	diff, err := f.Diff(ctx, "order", "", "")
	require.NoError(t, err)
	require.Len(t, diff.Changes, 3)

	f.publish(t, "order", orderFile+"\ntitle: Changed meanwhile")
	_, err = f.PublishDraft(ctx, "order", client.PublishRequest{Revision: draft.Revision})
	requireRefused(t, http.StatusConflict, err)
	_, err = f.PublishDraft(ctx, "order", client.PublishRequest{Revision: draft.Revision, Overwrite: true})
	require.NoError(t, err)
	input := client.StartRequest{Input: map[string]any{"lines": []any{map[string]any{"qty": 2}}}}
	require.JSONEq(t, "[6]", f.output(t, f.start(t, "order", input).ID))
	drafts, err := f.Drafts(ctx, client.Page{})
	require.NoError(t, err)
	require.Empty(t, drafts.Items)

	_, err = f.Rollback(ctx, "order", 1)
	require.NoError(t, err)
	require.JSONEq(t, "[4]", f.output(t, f.start(t, "order", input).ID))
	versions, err := f.Versions(ctx, "order", client.Page{Limit: 3})
	require.NoError(t, err)
	require.Equal(t, 4, versions.Items[0].Version)
	require.NotEmpty(t, versions.Next)

	file, err := f.Export(ctx, "order", "")
	require.NoError(t, err)
	saved, err := f.PutWorkflow(ctx, "order", []byte(file.Text))
	require.NoError(t, err)
	require.False(t, saved.Changed)
}

func TestANewWorkflowBeginsAsADraft(t *testing.T) {
	f, ctx := setup(t), t.Context()
	_, err := f.SaveDraft(ctx, "echo", "", []byte("key: echo\nnodes: []"))
	requireRefused(t, http.StatusConflict, err)
	copied, err := f.Duplicate(ctx, "echo", "copy")
	require.NoError(t, err)
	_, err = f.Start(ctx, "copy", client.StartRequest{}, 0)
	requireRefused(t, http.StatusNotFound, err)
	require.NoError(t, f.DiscardDraft(ctx, "copy", copied.Revision))
	_, err = f.Draft(ctx, "copy")
	requireRefused(t, http.StatusNotFound, err)

	examples, err := f.Examples(ctx)
	require.NoError(t, err)
	require.Greater(t, len(examples.Items), 3)
}

func variablePaths(prefix string, tree []client.VariableTree) (paths []string) {
	for _, variable := range tree {
		paths = append(append(paths, prefix+variable.Value), variablePaths(prefix+variable.Value+".", variable.Children)...)
	}
	return paths
}

func TestAPlaceOffersTypesAndVariables(t *testing.T) {
	f := setup(t)
	f.publish(t, "order", orderFile+"\nsync: true")
	f.start(t, "order", client.StartRequest{Input: map[string]any{"note": "x"}})
	place, err := f.Place(t.Context(), "order", "", nodes.Position{Opener: "each", Branch: "body"})
	require.NoError(t, err)
	paths := variablePaths("", place.Variables)
	require.Subset(t, paths, []string{"input.lines.qty", "input.note", "jobsMapByNodeKey.rate.vat", "scopes.each.item", "system.now"})
	require.NotContains(t, paths, "jobsMapByNodeKey.price")
	require.Contains(t, place.Types, client.Availability{Type: "delay", Reason: "a delay node waits, and a sync workflow cannot"})

	place, err = f.Place(t.Context(), "order", "done", nodes.Position{})
	require.NoError(t, err)
	paths = variablePaths("", place.Variables)
	require.Subset(t, paths, []string{"jobsMapByNodeKey.price", "jobsMapByNodeKey.each.results"})
	require.NotContains(t, paths, "scopes.each")
}

func TestAPlaceOffersWhatATriggerDeclaresBeforeAnyRun(t *testing.T) {
	f := setup(t)
	f.publish(t, "told", "{key: told, triggers: [{type: event, config: {name: order.created}}], nodes: []}")
	place, err := f.Place(t.Context(), "told", "", nodes.Position{})
	require.NoError(t, err)
	require.Contains(t, variablePaths("", place.Variables), "context.event.name")
}

func TestADraftsProblemsAreLocatedInTheFileThatWasPut(t *testing.T) {
	f := setup(t)
	draft, err := f.SaveDraft(t.Context(), "late", "", []byte("key: late\n\n\n\n\nnodes: [{key: a, type: calculation}]"))
	require.NoError(t, err)
	require.Len(t, draft.Problems, 1)
	require.Equal(t, 6, draft.Problems[0].Line)
}

func TestATrialStoresNothing(t *testing.T) {
	f, ctx := setup(t), t.Context()
	_, err := f.SaveDraft(ctx, "order", "", []byte(strings.Replace(orderFile, "nodes:\n", "nodes:\n  - {key: wait, type: delay, config: {duration: 30d}}\n", 1)))
	require.NoError(t, err)
	trial, err := f.TryDraft(ctx, "order", client.TrialRequest{
		Input: map[string]any{"lines": []any{map[string]any{"qty": 2}}}, Mocks: map[string]client.Mock{"rate": {Result: map[string]any{"vat": 5}}},
	})
	require.NoError(t, err)
	require.JSONEq(t, "[10]", string(trial.Execution.Output))

	trial, err = f.TryDraft(ctx, "order", client.TrialRequest{
		Node: "price", Results: map[string]any{"rate": map[string]any{"vat": 7}}, Scopes: map[string]any{"each": map[string]any{"item": map[string]any{"qty": 3}}},
	})
	require.NoError(t, err)
	require.Len(t, trial.Jobs, 1)
	require.JSONEq(t, "21", string(trial.Jobs[0].Result))

	stored, err := f.Executions(ctx, client.ExecutionFilter{})
	require.NoError(t, err)
	require.Empty(t, stored.Items)
}

func TestJobsAndExecutionsAreSummedUp(t *testing.T) {
	f, ctx := setup(t), t.Context()
	f.publish(t, "many", `
key: many
nodes:
  - key: each
    type: loop
    config: {target: 300, onError: continue}
    branches: [{name: body, nodes: [{key: a, type: calculation, config: {expression: 1 / (scopes.each.index % 100)}}]}]
  - {key: wait, type: callback}`)
	id, _ := f.waiting(t, "many")
	f.start(t, "echo", client.StartRequest{})
	summary, err := f.Nodes(ctx, id)
	require.NoError(t, err)
	require.Equal(t, client.NodeSummary{Node: "a", Statuses: map[jobs.Status]int{"resolved": 297, "error": 3}, LastJob: "301", LastStatus: "resolved"}, summary.Items[0])
	require.Equal(t, jobs.Pending, summary.Items[2].LastStatus)

	page := f.asAdmin(t, http.MethodGet, "/v1/executions/"+id+"/jobs?node=a&status=error&limit=2", "").object(t, http.StatusOK)
	require.Len(t, page["items"], 2)
	page = f.asAdmin(t, http.MethodGet, "/v1/executions/"+id+"/jobs?node=a&status=error&cursor="+page["next"].(string), "").object(t, http.StatusOK)
	require.Equal(t, []any{200}, page["items"].([]any)[0].(map[string]any)["rounds"])
	require.Nil(t, page["next"])
	page = f.asAdmin(t, http.MethodGet, "/v1/executions/"+id+"/jobs?fromRound=298", "").object(t, http.StatusOK)
	require.Len(t, page["items"], 2)
	require.Equal(t, []any{298}, page["items"].([]any)[0].(map[string]any)["rounds"])

	stats, err := f.Stats(ctx, "", time.Now().Add(-time.Minute), time.Hour)
	require.NoError(t, err)
	require.Len(t, stats.Items, 2)
	require.Equal(t, []any{"many", jobs.ExecutionListening, 1}, []any{stats.Items[1].Workflow, stats.Items[1].Status, stats.Items[1].Count})
}

func TestChangesComeAsServerSentEvents(t *testing.T) {
	f := setup(t)
	id, url := f.waiting(t, "ask")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, f.server.URL+"/v1/updates?execution="+id, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	stream, err := f.server.Client().Do(request)
	require.NoError(t, err)
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	next := func() string {
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "data: ") {
		}
		return lines.Text()
	}
	require.Equal(t, `data: [{"id":"`+id+`","status":"listening"}]`, next())
	f.send(t, http.MethodPost, url, "")
	require.Contains(t, next(), "completed")
}
