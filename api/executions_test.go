package api_test

import (
	stdjson "encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestTheShapeOfAnExecutionAndItsJobs(t *testing.T) {
	t.Parallel()
	f := setup(t)
	execution := f.asAdmin(t, "POST", "/v1/workflows/ask/executions", "").object(t, 201)
	path := "/v1/executions/" + execution["id"].(string)
	require.Equal(t, execution, f.asAdmin(t, "GET", path+"?wait=10ms", "").object(t, 200))

	url := execution["waitingFor"].([]any)[0].(map[string]any)["callbackUrl"].(string)
	wait := map[string]any{"job": "1", "node": "answer", "reason": "callback", "callbackUrl": url}
	require.Equal(t, map[string]any{
		"id": execution["id"], "workflow": "ask", "version": 1, "status": "listening",
		"input": map[string]any{}, "output": nil, "error": nil, "tags": map[string]any{}, "jobs": 1, "waitingFor": []any{wait},
		"createdAt": execution["createdAt"], "updatedAt": execution["updatedAt"], "finishedAt": nil, "timeoutAt": execution["timeoutAt"],
	}, execution)

	job := f.asAdmin(t, "GET", path+"/jobs", "").object(t, 200)["items"].([]any)[0].(map[string]any)
	require.Equal(t, map[string]any{
		"id": "1", "node": "answer", "rounds": []any{}, "status": "pending", "result": nil, "attempts": 1,
		"startedAt": job["startedAt"], "finishedAt": nil, "waitingFor": wait, "callbackUrl": url,
	}, job)

	f.send(t, "POST", url, "").object(t, 200)
	finished, err := f.Execution(t.Context(), execution["id"].(string), patience)
	require.NoError(t, err)
	require.Empty(t, finished.WaitingFor)
	require.Equal(t, &finished.UpdatedAt, finished.FinishedAt)
	require.Equal(t, new(finished.CreatedAt.Add(time.Hour)), finished.TimeoutAt)
}

func TestAFailedExecutionNamesItsJob(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "divide", `{key: divide, nodes: [{key: share, type: calculation, config: {expression: 1 / input}}]}`)
	execution := f.start(t, "divide", client.StartRequest{Input: 0})
	list, err := f.Jobs(t.Context(), execution.ID, client.Page{})
	require.NoError(t, err)
	require.Contains(t, list.Items[0].Error, "zero")
	require.Equal(t, &client.Failure{Status: jobs.Error, Node: "share", Message: list.Items[0].Error}, execution.Error)
}

func TestValuesComeBackAsTheyWereSent(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for want, input := range map[string]any{
		`9007199254740993`:             int64(9007199254740993),
		`[18446744073709551617]`:       []any{stdjson.Number("18446744073709551617")},
		`{"n":0.12345678901234567891}`: jsontext.Value(`{"n": 0.12345678901234567891}`),
		`"<a>\u0000é"`:                 "<a>\x00é",
		`false`:                        false,
		`""`:                           "",
		`{}`:                           nil,
	} {
		started := f.start(t, "echo", client.StartRequest{Input: input})
		require.Equal(t, want, string(started.Input))
		require.Equal(t, want, f.output(t, started.ID))
	}
}

func TestAnIDMakesAStartSafeToRepeat(t *testing.T) {
	t.Parallel()
	f := setup(t)
	first := f.asAdmin(t, "POST", "/v1/workflows/echo/executions", `{"id": "once", "input": 1}`, "Content-Type", typeForm).object(t, 201)
	require.Equal(t, first, f.asAdmin(t, "POST", "/v1/workflows/echo/executions", `{"id": "once", "input": 2}`).object(t, 200))

	_, err := f.Start(t.Context(), "ask", client.StartRequest{ID: "once"}, 0)
	requireRefused(t, 409, err)
	_, err = f.Start(t.Context(), "ehco", client.StartRequest{}, 0)
	require.Contains(t, requireRefused(t, 404, err).Detail, "did you mean echo?")
}

func TestAnyIDCanBeReached(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for _, id := range []string{"a/b", "a%2Fb", "a b", "a+b", "100%", "100%/é", "注文", "a?b#c", "x/jobs", "../env", "/", "a;b,c", "{id}", "*"} {
		f.start(t, "ask", client.StartRequest{ID: id})
		execution, err := f.Execution(t.Context(), id, 0)
		require.NoError(t, err, id)
		require.Equal(t, id, execution.ID)
		list, err := f.Jobs(t.Context(), id, client.Page{})
		require.NoError(t, err, id)
		require.Equal(t, execution.WaitingFor[0].CallbackURL, list.Items[0].CallbackURL)
		execution, err = f.Cancel(t.Context(), id)
		require.NoError(t, err, id)
		require.Equal(t, []any{id, jobs.ExecutionCancelled}, []any{execution.ID, execution.Status})
	}
	for _, id := range []string{"unknown", "", "\x00", "\xff"} {
		_, err := f.Execution(t.Context(), id, time.Second)
		requireRefused(t, 404, err)
		_, err = f.Jobs(t.Context(), id, client.Page{})
		requireRefused(t, 404, err)
		_, err = f.Cancel(t.Context(), id)
		requireRefused(t, 404, err)
	}
}

func TestAFinishedExecutionCannotBeCancelled(t *testing.T) {
	t.Parallel()
	f := setup(t)
	_, err := f.Cancel(t.Context(), f.start(t, "echo", client.StartRequest{}).ID)
	require.Contains(t, requireRefused(t, 409, err).Detail, "completed")
}

func TestExecutionsAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.start(t, "echo", client.StartRequest{ID: "a", Tags: map[string]string{"team": "x=y", "paid": "yes"}})
	middle := f.start(t, "ask", client.StartRequest{ID: "b b", Tags: map[string]string{"team": "x=y"}}).CreatedAt.In(time.FixedZone("", 7200))
	f.start(t, "echo", client.StartRequest{ID: "c"})

	for name, test := range map[string]struct {
		filter client.ExecutionFilter
		want   [][]string
	}{
		"all":      {client.ExecutionFilter{}, [][]string{{"c", "b b"}, {"a"}}},
		"workflow": {client.ExecutionFilter{Workflow: "echo"}, [][]string{{"c", "a"}}},
		"statuses": {client.ExecutionFilter{Statuses: []jobs.ExecutionStatus{"listening", "failed"}}, [][]string{{"b b"}}},
		"tag":      {client.ExecutionFilter{Tags: map[string]string{"team": "x=y"}}, [][]string{{"b b", "a"}}},
		"tags":     {client.ExecutionFilter{Tags: map[string]string{"team": "x=y", "paid": "yes"}}, [][]string{{"a"}}},
		"since":    {client.ExecutionFilter{Since: middle}, [][]string{{"c", "b b"}}},
		"until":    {client.ExecutionFilter{Until: middle}, [][]string{{"a"}}},
	} {
		require.Equal(t, test.want, pages(t, 2, func(page client.Page) (client.List[client.Execution], error) {
			test.filter.Page = page
			return f.Executions(t.Context(), test.filter)
		}, func(e client.Execution) string { return e.ID }), name)
	}
	require.Len(t, f.asAdmin(t, "GET", "/v1/executions?status=failed,completed", "").object(t, 200)["items"], 2)
}

func TestAListLeavesLargeValuesOut(t *testing.T) {
	t.Parallel()
	f := setup(t)
	large := strings.Repeat("x", 1<<20)
	id := f.start(t, "echo", client.StartRequest{Input: large}).ID
	require.Len(t, f.output(t, id), len(large)+2)
	list, err := f.Executions(t.Context(), client.ExecutionFilter{})
	require.NoError(t, err)
	require.Equal(t, []string{"input", "output"}, list.Items[0].Omitted)
}

func TestJobsArePagedInOrder(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "count", `
key: count
nodes:
  - key: each
    type: loop
    config: {target: 3}
    branches: [{name: body, nodes: [{key: n, type: calculation, config: {expression: scopes.each.index}}]}]`)
	id := f.start(t, "count", client.StartRequest{}).ID
	rounds := map[string][]int{}
	require.Equal(t, [][]string{{"1", "2"}, {"3", "4"}}, pages(t, 2,
		func(page client.Page) (client.List[client.Job], error) { return f.Jobs(t.Context(), id, page) },
		func(job client.Job) string {
			rounds[job.ID] = job.Rounds
			return job.ID
		}))
	require.Equal(t, map[string][]int{"1": {}, "2": {0}, "3": {1}, "4": {2}}, rounds)
}
