package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	twoSignals = `
key: signals
nodes:
  - {key: first, type: signal, config: {name: a/b}}
  - {key: second, type: signal, config: {name: a/b}}
  - {key: done, type: output, config: {value: ["<<jobsMapByNodeKey.first>>", "<<jobsMapByNodeKey.second>>"]}}`
	brokenSum = `
key: sum
nodes:
  - {key: base, type: calculation, config: {expression: "20"}}
  - {key: total, type: calculation, config: {expression: jobsMapByNodeKey.base / input.zero}}`
	mendedSum = `
key: sum
nodes:
  - {key: base, type: calculation, config: {expression: "1000"}}
  - {key: total, type: calculation, config: {expression: jobsMapByNodeKey.base + 1}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.total>>}}`
	delegating = `{key: parent, nodes: [{key: call, type: subflow, config: {workflow: <<input.child>>, input: {zero: 0}}}]}`
)

func zeroInput() client.StartRequest { return client.StartRequest{Input: map[string]int{"zero": 0}} }

func TestSignalsAreKeptWhilePausedAndTakenOnce(t *testing.T) {
	t.Parallel()
	f, ctx := setup(t), t.Context()
	f.publish(t, "signals", twoSignals)
	started := f.start(t, "signals", client.StartRequest{})
	require.Equal(t, "a/b", started.WaitingFor[0].Name)
	pending, err := f.Jobs(ctx, started.ID, client.Page{})
	require.NoError(t, err)
	require.Equal(t, "a/b", pending.Items[0].WaitingFor.Name)
	path := "/v1/executions/" + started.ID

	f.asAdmin(t, "POST", path+"/pause", `{"for": "1h"}`).problem(t, 422)
	require.Equal(t, "paused", f.asAdmin(t, "POST", path+"/pause", "{}").object(t, 200)["status"])
	for range 2 {
		_, err := f.Signal(ctx, started.ID, client.Signal{Name: "a/b", Value: 9007199254740993, ID: "once"})
		require.NoError(t, err)
	}
	f.asAdmin(t, "POST", path+"/signals/a%2Fb", "{").problem(t, 400)
	require.Equal(t, "paused", f.asAdmin(t, "POST", path+"/signals/a%2Fb", "").object(t, 200)["status"])
	_, err = f.Continue(ctx, started.ID)
	require.NoError(t, err)
	require.Equal(t, "[9007199254740993,null]", f.output(t, started.ID))

	_, err = f.Pause(ctx, started.ID)
	requireRefused(t, 409, err)
	_, err = f.Signal(ctx, "nobody", client.Signal{Name: "a"})
	requireRefused(t, 404, err)
}

func TestTagsAndTheDeadlineCanBeChanged(t *testing.T) {
	t.Parallel()
	f := setup(t)
	deadline := time.Now().Add(48 * time.Hour).Truncate(time.Second).UTC()
	started := f.start(t, "ask", client.StartRequest{TimeoutAt: deadline, Tags: map[string]string{"a": "1", "b": "2", "c": "3"}})
	require.Equal(t, deadline, *started.TimeoutAt)
	path := "/v1/executions/" + started.ID

	changed := f.asAdmin(t, "PATCH", path, `{"tags": {"a": null, "b": "", "d": "4"}}`).object(t, 200)
	require.Equal(t, map[string]any{"c": "3", "d": "4"}, changed["tags"])
	for _, body := range []string{`{"timeoutAt": "soon"}`, `{"timeoutAt": 5}`, `{"timeoutAt": null}`, `{"timeoutAt": "0001-01-01T00:00:00Z"}`, `{"status": "paused"}`} {
		f.asAdmin(t, "PATCH", path, body).problem(t, 422)
	}
	_, err := f.Update(t.Context(), started.ID, client.UpdateRequest{TimeoutAt: time.Now()})
	require.NoError(t, err)
	ended, err := f.Execution(t.Context(), started.ID, patience)
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionTimedOut, ended.Status)
}

func TestARetryOnTheCurrentVersionKeepsEarlierResults(t *testing.T) {
	t.Parallel()
	f, ctx := setup(t), t.Context()
	f.publish(t, "sum", brokenSum)
	failed := f.start(t, "sum", zeroInput())
	f.publish(t, "sum", mendedSum)
	path, request := "/v1/executions/"+failed.ID+"/retry", client.RetryRequest{Version: client.VersionCurrent}

	plan, err := f.PreviewRetry(ctx, failed.ID, request)
	require.NoError(t, err)
	require.Equal(t, []client.NodeCount{{Node: "base", Jobs: 1}}, plan.Kept)
	require.Equal(t, []client.NodeCount{{Node: "total", Jobs: 1}}, plan.Again)
	_, err = f.Execution(ctx, plan.ID, 0)
	requireRefused(t, 404, err)

	retry, err := f.Retry(ctx, failed.ID, request, patience)
	require.NoError(t, err)
	require.Equal(t, []any{plan.ID, failed.ID, 2, "21"}, []any{retry.ID, retry.RetryOf, retry.Version, string(retry.Output)})
	list, err := f.Jobs(ctx, retry.ID, client.Page{})
	require.NoError(t, err)
	require.Equal(t, []bool{true, false}, []bool{list.Items[0].Kept, list.Items[1].Kept})

	require.Equal(t, retry.ID, f.asAdmin(t, "POST", path, `{"version": "current"}`).object(t, 200)["id"])
	require.Equal(t, "failed", f.asAdmin(t, "POST", path+"?wait=30s", "").object(t, 201)["status"])
	require.EqualValues(t, 1001, f.asAdmin(t, "POST", path+"?wait=30s", `{"version": "current", "from": "base"}`).object(t, 201)["output"])
	for _, body := range []string{`{"version": 2}`, `{"version": {}}`, `{"from": "bsae"}`, `{"dryRun": true}`} {
		f.asAdmin(t, "POST", path, body).problem(t, 422)
	}
}

func outcomeOf(result client.BatchResult) string { return result.Workflow + " " + result.Outcome }

func TestRetryingByFilterDoesNothingTwice(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "sum", brokenSum)
	f.publish(t, "parent", delegating)
	parent, err := f.Start(t.Context(), "parent", client.StartRequest{Input: map[string]string{"child": "sum"}}, patience)
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionFailed, parent.Status)
	f.start(t, "sum", zeroInput())
	f.start(t, "sum", zeroInput())
	retryAll := func(version string, dryRun bool) [][]string {
		return pages(t, 2, func(page client.Page) (client.List[client.BatchResult], error) {
			return f.RetryAll(t.Context(), client.ExecutionFilter{Workflow: "sum", Page: page}, client.RetryRequest{Version: version}, dryRun)
		}, outcomeOf)
	}

	require.Equal(t, [][]string{{"sum planned", "sum planned"}, {"sum skipped"}}, retryAll("same", true))
	require.Equal(t, [][]string{{"sum done", "sum done"}, {"sum skipped"}}, retryAll("same", false))
	f.publish(t, "sum", mendedSum)
	require.Equal(t, [][]string{{"sum done", "sum done"}, {"sum skipped", "sum skipped"}, {"sum skipped"}}, retryAll("current", false))
	completed, err := f.Executions(t.Context(), client.ExecutionFilter{Statuses: []jobs.ExecutionStatus{jobs.ExecutionCompleted}})
	require.NoError(t, err)
	require.Len(t, completed.Items, 2)

	refused, err := f.RetryAll(t.Context(), client.ExecutionFilter{Workflow: "parent"}, client.RetryRequest{From: "base"}, false)
	require.NoError(t, err)
	require.Equal(t, "parent failed", outcomeOf(refused.Items[0]))
	require.Contains(t, refused.Items[0].Reason, "no node has the key")
}

func TestCancellingByFilterReachesChildrenThroughTheirParents(t *testing.T) {
	t.Parallel()
	f, ctx := setup(t), t.Context()
	f.publish(t, "parent", delegating)
	spared := f.start(t, "ask", client.StartRequest{ID: "cancel"})
	parent := f.start(t, "parent", client.StartRequest{Input: map[string]string{"child": "ask"}})
	f.start(t, "echo", client.StartRequest{})

	children, err := f.Executions(ctx, client.ExecutionFilter{Parent: parent.ID})
	require.NoError(t, err)
	require.Len(t, children.Items, 1)
	child := children.Items[0]
	calls, err := f.Jobs(ctx, parent.ID, client.Page{})
	require.NoError(t, err)
	require.Equal(t, []string{parent.ID, child.ID}, []string{child.Parent, calls.Items[0].Child})

	for _, query := range []string{"", "?workflow=", "?limit=5&dryRun=false", "?status=failed", "?workflow=ask&dryRun=maybe"} {
		f.asAdmin(t, "POST", "/v1/executions/cancel"+query, "").problem(t, 422)
	}
	f.asAdmin(t, "POST", "/v1/executions/retry", "").problem(t, 422)
	f.asAdmin(t, "POST", "/v1/executions/cancel?workflow=ask", `{"dryRun": true}`).problem(t, 422)
	require.Contains(t, f.asAdmin(t, "POST", "/v1/executions/cancel?workflow=ask&dryRun", "").body, "planned")

	require.Equal(t, [][]string{{"ask skipped"}, {"parent done"}}, pages(t, 1, func(page client.Page) (client.List[client.BatchResult], error) {
		return f.CancelAll(ctx, client.ExecutionFilter{Since: parent.CreatedAt, Page: page}, false)
	}, outcomeOf))
	child, err = f.Execution(ctx, child.ID, patience)
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionCancelled, child.Status)
	spared, err = f.Execution(ctx, spared.ID, 0)
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionListening, spared.Status)
}
