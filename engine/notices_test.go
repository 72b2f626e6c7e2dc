package engine_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const askForAddress = `
key: parcel
nodes:
  - {key: packed, type: tell, config: {value: {order: <<input.order>>}}}
  - key: address
    type: ask
    config: {message: "Where to, <<input.name ?? 'friend'>>?", schema: {type: object, required: [city]}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.address.city>>}}`

// stream reads notices, going on from where it stopped.
type stream struct {
	t     *testing.T
	h     *enginetest.Harness
	query engine.NoticeQuery
}

func conversation(t *testing.T, h *enginetest.Harness, id string) *stream {
	return &stream{t, h, engine.NoticeQuery{Conversation: id}}
}

func (s *stream) take(count int) (list []client.Notice) {
	s.t.Helper()
	for len(list) < count {
		s.query.Limit, s.query.Wait = count-len(list), enginetest.Patience
		page, err := s.h.Notices(s.t.Context(), s.query)
		require.NoError(s.t, err)
		require.NotEmpty(s.t, page.Notices, "only %d of %d notices came", len(list), count)
		for _, stored := range page.Notices {
			var notice client.Notice
			require.NoError(s.t, json.Unmarshal(stored.Body, &notice))
			list, s.query.After = append(list, notice), stored.Place
		}
	}
	return list
}

func (s *stream) next() client.Notice { return s.take(1)[0] }

func (s *stream) requireNoMore() {
	s.t.Helper()
	s.query.Wait = 0
	page, err := s.h.Notices(s.t.Context(), s.query)
	require.NoError(s.t, err)
	require.Empty(s.t, page.Notices)
}

func converse(t *testing.T, h *enginetest.Harness, key, conversation, input string) string {
	started, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, Conversation: conversation, Input: h.Value(input)})
	require.NoError(t, err)
	return started.ID
}

func TestARequestSuspendsUntilAValidAnswerResumes(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		id := converse(t, h, h.Apply(askForAddress), "chat", `{"order": 9007199254740993}`)
		told := conversation(t, h, "chat")
		packed, asked := told.next(), told.next()
		require.Equal(t, client.NoticeNotification, packed.Type)
		require.Equal(t, `{"order":9007199254740993}`, string(packed.Value))
		require.Equal(t, []any{client.NoticeRequest, id, "address", "Where to, friend?"}, []any{asked.Type, asked.Execution, asked.Name, asked.Message})
		require.JSONEq(t, `{"type": "object", "required": ["city"]}`, string(asked.Schema))

		h.Restart(0)
		_, err := h.Provide(t.Context(), id, asked.Request, map[string]any{"town": "Oslo"})
		var problems nodes.Problems
		require.ErrorAs(t, err, &problems)
		require.Contains(t, err.Error(), "city")
		require.Equal(t, jobs.ExecutionListening, h.Get(id).Status)
		require.Equal(t, []jobs.Wait{{Job: 2, Node: "address", Reason: jobs.WaitRequest, Name: "address", Request: 1}}, h.Get(id).WaitingFor)
		told.requireNoMore()

		done, err := h.Provide(t.Context(), id, asked.Request, map[string]any{"city": "Oslo"})
		require.NoError(t, err)
		h.RequireOutput(done, `"Oslo"`)
		callback := told.next()
		require.Equal(t, []any{client.NoticeCallback, jobs.ExecutionCompleted, `"Oslo"`}, []any{callback.Type, callback.Status, string(callback.Output)})
		told.requireNoMore()
	})
}

func TestARequestIsAnsweredOnceAndNeverForAnotherRound(t *testing.T) {
	h := enginetest.New(t)
	id := h.Begin(h.Apply(`
nodes:
  - key: each
    type: loop
    config: {target: 3, concurrency: 2, collect: <<jobsMapByNodeKey.pick>>}
    branches: [{name: body, nodes: [{key: pick, type: ask, config: {message: Pick}}]}]
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.each.results>>}}`), "").ID
	provide := func(request, answer string) error {
		_, err := h.Provide(t.Context(), id, request, answer)
		return err
	}
	require.ErrorContains(t, provide("pick", "x"), "several open requests")
	require.ErrorIs(t, provide("3", "x"), engine.ErrNotFound)
	require.NoError(t, provide("2", "b"))
	require.ErrorIs(t, provide("2", "x"), engine.ErrConflict)
	require.NoError(t, provide("3", "c"))
	require.NoError(t, provide("pick", "a"))
	h.RequireOutput(h.Get(id), `["a", "b", "c"]`)

	_, err := h.Notices(t.Context(), engine.NoticeQuery{Execution: id})
	require.ErrorContains(t, err, "keeps no notices")
}

func TestARequestThatRanOutOfTimeIsClosedAndItsRetryAsksAgain(t *testing.T) {
	h := enginetest.New(t)
	id := converse(t, h, h.Apply(`nodes: [{key: q, type: ask, timeout: 1h, retry: {attempts: 2, delay: 1ms}, config: {message: Well?}}]`), "chat", "")
	told := conversation(t, h, "chat")
	first := told.next()
	h.Skip(time.Hour)
	second := told.next()
	_, err := h.Provide(t.Context(), id, first.Request, 1)
	require.ErrorIs(t, err, engine.ErrConflict)
	_, err = h.Provide(t.Context(), id, second.Request, 1)
	require.NoError(t, err)
}

func TestEveryFinalStatusIsCalledBackOnce(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		for status, file := range map[jobs.ExecutionStatus]string{
			jobs.ExecutionCompleted: "nodes: [{key: a, type: output, config: {value: 1}}]",
			jobs.ExecutionFailed:    "nodes: [{key: a, type: calculation, config: {expression: 1 / input.zero}}]",
			jobs.ExecutionCancelled: "nodes: [{key: a, type: callback}]",
			jobs.ExecutionTimedOut:  "timeout: 1ms\nnodes: [{key: a, type: callback}]",
		} {
			id := converse(t, h, h.Apply(file), string(status), `{"zero": 0}`)
			if status == jobs.ExecutionCancelled {
				_, err := h.Cancel(t.Context(), id)
				require.NoError(t, err)
			}
			told := conversation(t, h, string(status))
			callback := told.next()
			require.Equal(t, []any{client.NoticeCallback, status, id}, []any{callback.Type, callback.Status, callback.Execution})
			if status == jobs.ExecutionFailed {
				require.Contains(t, callback.Error.Message, "zero")
				retried, err := h.Retry(t.Context(), id, engine.RetryRequest{})
				require.NoError(t, err)
				require.Equal(t, retried.ID, told.next().Started, "a retry stays in the conversation")
			}
			_, _ = h.Cancel(t.Context(), id)
			told.requireNoMore()
		}
	})
}

func TestChildrenSpeakInTheirParentsConversation(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, _ *enginetest.Service) {
		h.Apply(askForAddress)
		h.Apply("key: middle\nnodes: [{key: call, type: subflow, config: {workflow: parcel}}]")
		id := converse(t, h, h.Apply("nodes: [{key: call, type: subflow, config: {workflow: middle}}]"), "chat", "")
		told := &stream{t, h, engine.NoticeQuery{Execution: id}}
		asked := told.take(2)[1]
		require.Equal(t, []string{"chat", id, "parcel"}, []string{asked.Conversation, asked.Started, asked.Workflow})

		open, err := h.Requests(t.Context(), id)
		require.NoError(t, err)
		require.Len(t, open, 1)
		require.Equal(t, asked.Execution, open[0].Execution)

		_, err = h.Provide(t.Context(), asked.Execution, asked.Request, map[string]any{"city": "Oslo"})
		require.NoError(t, err)
		require.Equal(t, id, told.next().Execution, "only the started execution calls back")
		told.requireNoMore()
		own := &stream{t, h, engine.NoticeQuery{Execution: asked.Execution}}
		own.take(2)
		own.requireNoMore()

		require.Eventually(t, func() bool { return h.Delete(t.Context(), id) == nil }, enginetest.Patience, 10*time.Millisecond)
		conversation(t, h, "chat").requireNoMore()
	})
}

func TestNoticesAndOpenRequestsHideSecrets(t *testing.T) {
	h := enginetest.New(t)
	_, err := h.SetEnv(t.Context(), "KEY", "hunter2-hunter2", true)
	require.NoError(t, err)
	id := converse(t, h, h.Apply(`
nodes:
  - {key: a, type: tell, config: {name: <<env.KEY>>, value: [<<env.KEY>>]}}
  - {key: b, type: output, config: {value: <<env.KEY>>}}
  - {key: c, type: ask, config: {name: <<env.KEY>>, message: Is it <<env.KEY>>?}}`), "chat", "")
	open, err := h.Requests(t.Context(), id)
	require.NoError(t, err)
	shown := []any{open, h.Get(id).WaitingFor}
	_, err = h.Provide(t.Context(), id, "1", true)
	require.NoError(t, err)
	for _, notice := range conversation(t, h, "chat").take(3) {
		shown = append(shown, notice)
	}
	for _, each := range shown {
		text, err := json.Marshal(each)
		require.NoError(t, err)
		require.Contains(t, string(text), "[secret]")
		require.NotContains(t, string(text), "hunter2")
	}
}

func TestAStreamHasNoGapsWhileSeveralServersCommit(t *testing.T) {
	t.Parallel()
	const starters, each, rounds = 12, 20, 3
	url := dbtest.Postgres(t)
	servers := []*enginetest.Harness{enginetest.On(t, url), enginetest.On(t, url), enginetest.On(t, url)}
	key := servers[0].Apply(fmt.Sprintf(`
nodes:
  - key: each
    type: loop
    config: {target: %d}
    branches: [{name: body, nodes: [{key: round, type: tell, config: {value: <<scopes.each.index>>}}]}]`, rounds))
	var starting sync.WaitGroup
	defer starting.Wait()
	for i := range starters {
		starting.Go(func() {
			for j := range 2 * each {
				_, err := servers[i%2].Start(t.Context(), engine.StartRequest{Workflow: key, Conversation: fmt.Sprint("chat", (i+j)%2)})
				assert.NoError(t, err)
			}
		})
	}
	told, said := conversation(t, servers[2], "chat0"), map[string]string{}
	for _, notice := range told.take(starters * each * (rounds + 1)) {
		said[notice.Execution] += string(notice.Value) + string(notice.Status)
	}
	require.Len(t, said, starters*each)
	for _, text := range said {
		require.Equal(t, "012completed", text)
	}
	told.requireNoMore()
}
