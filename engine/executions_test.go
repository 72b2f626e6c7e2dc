package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestAnIDStartsOneExecution(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply("input: {required: [n]}\nnodes: [{key: out, type: output, config: {value: <<input.n>>}}]")
		results := make([]engine.Started, 8)
		errs := make([]error, len(results))
		var starts sync.WaitGroup
		for i := range results {
			starts.Go(func() {
				results[i], errs[i] = h.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "order/1", Input: map[string]any{"n": i}})
			})
		}
		starts.Wait()
		for i, result := range results {
			require.NoError(t, errs[i])
			require.Equal(t, h.Get("order/1"), result.Execution)
			require.Equal(t, result.Output == i, result.Created)
		}

		again, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "order/1"})
		require.NoError(t, err, "a repeat is not checked again")
		require.False(t, again.Created)
		_, err = h.Start(t.Context(), engine.StartRequest{Workflow: h.Apply("key: other\nnodes: []"), ID: "order/1"})
		require.ErrorIs(t, err, engine.ErrConflict)
	})
}

func TestABadStartStoresNothing(t *testing.T) {
	h := enginetest.New(t)
	key := h.Apply("input: {properties: {n: {type: integer}}}\nnodes: []")
	for message, request := range map[string]engine.StartRequest{
		"input.n":           {Workflow: key, Input: map[string]any{"n": "x"}},
		"did you mean test": {Workflow: "tset"},
		"UTF-8":             {Workflow: key, Input: "\xff"},
		"control":           {Workflow: key, ID: "a\x00"},
		"200 bytes":         {Workflow: key, ID: strings.Repeat("x", 201)},
		"tag's name":        {Workflow: key, Tags: map[string]string{"a=b": ""}},
	} {
		_, err := h.Start(t.Context(), request)
		require.ErrorContains(t, err, message)
	}
	stored, err := h.Executions(t.Context(), engine.ExecutionFilter{Limit: 10})
	require.NoError(t, err)
	require.Empty(t, stored)
}

func TestAnExecutionStaysOnItsVersion(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		key := h.Apply("nodes: [{key: wait, type: callback}, {key: out, type: output, config: {value: old}}]")
		var waiting []string
		for range 100 {
			waiting = append(waiting, h.Begin(key, "").ID)
		}
		edited := "key: test\nnodes: [{key: out, type: output, config: {value: new}}]"
		for _, wantChanged := range []bool{true, false} {
			workflow, changed, err := h.Publish(t.Context(), []byte(edited))
			require.NoError(t, err)
			require.Equal(t, wantChanged, changed)
			require.Equal(t, 2, workflow.Version)
			edited += " # only a comment"
		}
		h.Restart(0)

		h.RequireOutput(h.Begin(key, ""), `"new"`)
		for _, id := range waiting {
			require.NoError(t, h.Answer(t.Context(), h.URL(id, "wait"), nil))
			h.RequireOutput(h.Get(id), `"old"`)
			require.Equal(t, 1, h.Get(id).Version)
		}
	})
}

func TestValuesSurviveStorageAndRequestsIntact(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		const input = `{"comment":"say \"hi\"\n\u0000 \\u0000 <<env.SERVICE>> & 😀","huge":123456789012345678901234567890.5,"order":9007199254740993}`
		id := h.Begin(h.Apply(`
nodes:
  - {key: wait, type: callback}
  - {key: same, type: condition, config: {expression: input.order == 9007199254740993 && input.order != 9007199254740992, rejectOnFalse: true}}
  - {key: send, type: request, config: {url: <<env.SERVICE>>/<<input.order>>, query: {c: <<input.comment>>}, body: <<input>>}}
  - {key: out, type: output, config: {value: <<jobsMapByNodeKey.send.body>>}}`), input).ID
		h.Restart(0)
		require.NoError(t, h.Answer(t.Context(), h.URL(id, "wait"), nil))
		call := service.Next()
		require.Equal(t, input, call.Text)
		require.Equal(t, "/9007199254740993", call.URL.Path)
		require.Equal(t, h.Value(input).(map[string]any)["comment"], call.URL.Query().Get("c"))
		call.Reply(200, call.Text)

		h.Finish(id)
		h.RequireOutput(h.Get(id), input)
		require.Equal(t, h.Value(input), h.AllJobs(id)[2].Input.(map[string]any)["body"], "history shows what was sent")
	})
}

func TestTimersFireInOrderAfterDowntime(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		id := h.Begin(h.Apply(`
timeout: 45d
nodes:
  - key: first
    type: parallel
    config: {mode: race}
    branches:
      - {name: a, nodes: [{key: slow, type: delay, config: {duration: 40d}}]}
      - {name: b, nodes: [{key: quick, type: delay, config: {duration: 30d}}]}
  - {key: never, type: callback}`), "").ID
		h.Restart(29 * 24 * time.Hour)
		require.Equal(t, jobs.ExecutionListening, h.Get(id).Status)
		h.Restart(20 * 24 * time.Hour)
		require.Equal(t, jobs.ExecutionTimedOut, h.Finish(id).Status)
		require.Equal(t, "first slow:cancelled quick never:aborted", h.Trace(id))
	})
}

func TestALongLoopCommitsAsItGoesAndCanBeStopped(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		const endless = `
nodes:
  - key: forever
    type: loop
    config: {while: true}
    branches: [{name: body, nodes: [{key: a, type: calculation, config: {expression: scopes.forever.index}}]}]`
		started := h.Begin(h.Apply(endless), "")
		require.Equal(t, jobs.ExecutionInProgress, started.Status)
		h.Restart(0)
		resumed := h.Get(started.ID).Jobs
		h.Until(started.ID, func(e jobs.Execution) bool { return e.Jobs > resumed })
		cancelled, err := h.Cancel(t.Context(), started.ID)
		require.NoError(t, err)

		page, err := h.Jobs(t.Context(), started.ID, cancelled.Jobs-3, 2)
		require.NoError(t, err)
		require.Equal(t, cancelled.Jobs-4, page.Jobs[0].Result, "no round was lost or made twice")

		require.Equal(t, jobs.ExecutionTimedOut, h.Run("timeout: 20ms"+endless, "").Status)
	})
}

func TestSyncWorkflows(t *testing.T) {
	h := enginetest.New(t)
	service := enginetest.NewService(t)
	key := h.Apply(fmt.Sprintf("sync: true\nnodes: [{key: a, type: request, config: {url: '%s'}}]", service.URL))
	go func() { service.Next().Reply(200, "{}") }()
	execution := h.Begin(key, "")
	h.RequireOutput(execution, "")
	require.Equal(t, engine.DefaultSyncTimeout, execution.TimeoutAt.Sub(execution.CreatedAt))
}

func TestAnOutputThatFailsItsSchemaFailsTheExecution(t *testing.T) {
	failure := enginetest.New(t).Run("output: {type: integer}\nnodes: [{key: out, type: output, config: {value: x}}]", "").Error
	require.Equal(t, "out", failure.Node)
	require.Contains(t, failure.Message, "does not match")
}

func TestValidationReportsEveryProblemAtOnce(t *testing.T) {
	problems := enginetest.New(t).Problems(`key: broken
sync: true
nodes:
  - {key: total, type: outptu}
  - {key: b, type: calculation, atMostOnce: true, config: {expresion: "1"}}
  - {key: c, type: output, config: {value: [<<jobsMapByNodeKey.totl>>, <<scopes.b.item>>, <<system.today>>]}}
  - {key: d, type: delay, config: {duration: 5}}
  - {key: e, type: condition, config: {expression: "1 +"}, branches: [{name: than, nodes: []}]}
  - {key: f, type: loop, config: {target: 1, onError: ignore}}
  - {key: f, type: try}
  - {key: g, type: calculation, config: {expression: jobsMapByNodeKey.total-1}}
  - {key: h, type: loop, config: {target: 1, collect: <<scopes.h.itme>>}}
`)
	for _, want := range []string{
		"line 4: nodes[0].type: unknown type outptu; did you mean output?",
		"line 5: nodes[1].atMostOnce: a calculation node does no outside work",
		"did you mean expression?",
		"line 6: nodes[2].config.value: no node has the key totl; did you mean total?",
		"no node around this one has the key b",
		"there is no variable system.today",
		"line 7: nodes[3].type: a delay node waits, and a sync workflow cannot",
		"line 7: nodes[3].config.duration",
		"line 8: nodes[4].config.expression",
		"has no branch named than; did you mean then?",
		"line 9: nodes[5].config.onError",
		"line 10: nodes[6].key",
		"needs a branch named body",
		"no node has the key total-1; to subtract, put spaces around the minus sign",
		"scopes.h has no variable itme; did you mean item?",
	} {
		require.Contains(t, problems, want)
	}
}
