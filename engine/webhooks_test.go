package engine_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const tellTwice = "nodes: [{key: one, type: tell}, {key: two, type: tell}]"

func reachingLoopback(tb testing.TB, database string) *enginetest.Harness {
	return enginetest.Open(tb, engine.Config{Database: database, DataDir: tb.TempDir(), Key: "a key for tests", AllowHosts: []string{"127.0.0.1"}})
}

func startWithWebhook(t *testing.T, h *enginetest.Harness, key, url string) string {
	started, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, Webhook: &engine.Webhook{URL: url}})
	require.NoError(t, err)
	return started.ID
}

func webhookOnce(t *testing.T, h *enginetest.Harness, id string, wanted func(engine.WebhookState) bool) (state engine.WebhookState) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		state, err = h.WebhookState(t.Context(), id)
		return err == nil && wanted(state)
	}, enginetest.Patience, 5*time.Millisecond)
	return state
}

func noticeIn(t *testing.T, call *enginetest.Call) (notice client.Notice) {
	require.NoError(t, json.Unmarshal([]byte(call.Text), &notice))
	require.Equal(t, notice.ID, call.Header.Get("Webhook-Id"))
	return notice
}

func TestWebhooksAreSignedAndRetriedInOrderAcrossARestart(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		h, receiver := reachingLoopback(t, url), enginetest.NewService(t)
		key := h.Apply(tellTwice)
		secret, err := h.SigningSecret(t.Context(), key)
		require.NoError(t, err)
		id := startWithWebhook(t, h, key, receiver.URL)

		call := receiver.Next()
		first, err := client.VerifyNotice(secret, call.Header, []byte(call.Text))
		require.NoError(t, err)
		require.Equal(t, "one", first.Name)
		call.Reply(http.StatusNoContent, "")
		call = receiver.Next()
		second := noticeIn(t, call)
		call.Reply(http.StatusFound, "", "Location", receiver.URL+"/elsewhere")
		state := webhookOnce(t, h, id, func(s engine.WebhookState) bool { return s.Failures == 1 })
		require.Equal(t, []any{2, "the receiver answered 302"}, []any{state.Undelivered, state.Error})
		require.ErrorIs(t, h.Delete(t.Context(), id), engine.ErrConflict)

		// The attempt that this cuts off is made again.
		require.Equal(t, second, noticeIn(t, receiver.Next()))
		h.Restart(0)
		call = receiver.Next()
		require.Equal(t, second, noticeIn(t, call))
		call.Reply(http.StatusOK, "")
		call = receiver.Next()
		require.Equal(t, client.NoticeCallback, noticeIn(t, call).Type)
		call.Reply(http.StatusOK, "")
		state = webhookOnce(t, h, id, func(s engine.WebhookState) bool { return s.Undelivered == 0 })
		require.Zero(t, state.Failures)
		require.NoError(t, h.Delete(t.Context(), id))
		require.Zero(t, receiver.Unseen())
	})
}

func TestAWebhookThatIsGoneIsGivenUpAndItsNoticesStayReadable(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		h, receiver := reachingLoopback(t, url), enginetest.NewService(t)
		id := startWithWebhook(t, h, h.Apply(askForAddress), receiver.URL)
		receiver.Next().Reply(http.StatusGone, "")
		webhookOnce(t, h, id, func(s engine.WebhookState) bool { return s.GivenUp })
		_, err := h.Cancel(t.Context(), id)
		require.NoError(t, err)
		(&stream{t, h, engine.NoticeQuery{Execution: id}}).take(3)
		require.NoError(t, h.Delete(t.Context(), id))
		require.Zero(t, receiver.Unseen())
	})
}

func TestAWebhookIsGuardedAsAHostFromData(t *testing.T) {
	t.Parallel()
	h, receiver := enginetest.New(t), enginetest.NewService(t)
	key := h.Apply(tellTwice)
	for webhook, problem := range map[engine.Webhook]string{
		{URL: receiver.URL}: "not a public address",
		{URL: "/hooks"}:     "webhook.url: must be an http",
		{URL: receiver.URL, Secret: "whsec_c2hvcnQ="}: "webhook.secret",
	} {
		_, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, Webhook: &webhook})
		require.ErrorContains(t, err, problem)
	}
	id := startWithWebhook(t, h, key, strings.Replace(receiver.URL, "127.0.0.1", "localhost", 1))
	state := webhookOnce(t, h, id, func(s engine.WebhookState) bool { return s.Failures > 0 })
	require.Contains(t, state.Error, "not a public address")
	require.Zero(t, receiver.Unseen())
}

func TestAReceiverThatHangsLeavesPlacesForOthers(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		h, slow, quick := reachingLoopback(t, url), enginetest.NewService(t), enginetest.NewService(t)
		key := h.Apply(tellTwice)
		// Together, so that all are stored long before the first delivery times out.
		var starts errgroup.Group
		for i := range 600 {
			starts.Go(func() error {
				_, err := h.Start(t.Context(), engine.StartRequest{Workflow: key, Webhook: &engine.Webhook{URL: fmt.Sprint(slow.URL, "/", i)}})
				return err
			})
		}
		require.NoError(t, starts.Wait())
		for range 256 {
			slow.Next()
		}
		startWithWebhook(t, h, key, quick.URL)
		quick.Next().Reply(http.StatusOK, "")
		require.Zero(t, slow.Unseen())
	})
}

// inbox is a receiver that notes what each execution said, in order.
type inbox struct {
	url      string
	mu       sync.Mutex
	said     map[string]string
	finished chan struct{}
}

func newInbox(tb testing.TB, room int) *inbox {
	box := &inbox{said: map[string]string{}, finished: make(chan struct{}, room)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var notice client.Notice
		_ = json.UnmarshalRead(r.Body, &notice)
		box.mu.Lock()
		box.said[notice.Started] += notice.Name + string(notice.Status) + " "
		box.mu.Unlock()
		if notice.Type == client.NoticeCallback {
			box.finished <- struct{}{}
		}
	}))
	tb.Cleanup(server.Close)
	box.url = server.URL
	return box
}

func (box *inbox) await(tb testing.TB, executions int) {
	for range executions {
		select {
		case <-box.finished:
		case <-time.After(enginetest.Patience):
			tb.Fatal("a callback did not come")
		}
	}
}

func TestSeveralServersSendEachNoticeOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const executions = 60
	url, box := dbtest.Postgres(t), newInbox(t, 2*executions)
	servers := []*enginetest.Harness{reachingLoopback(t, url), reachingLoopback(t, url)}
	key := servers[0].Apply("nodes: [{key: one, type: tell}, {key: two, type: ask, config: {message: Go?}}, {key: three, type: tell}]")
	for i := range executions {
		_, err := servers[(i+1)%2].Provide(t.Context(), startWithWebhook(t, servers[i%2], key, box.url), "two", true)
		require.NoError(t, err)
	}
	box.await(t, executions)
	box.mu.Lock()
	defer box.mu.Unlock()
	require.Len(t, box.said, executions)
	for _, text := range box.said {
		require.Equal(t, "one two three completed ", text)
	}
}

// BenchmarkStarter times whole executions, with their callbacks delivered where there is a webhook.
func BenchmarkStarter(b *testing.B) {
	for _, named := range []string{"nothing", "conversation", "webhook"} {
		b.Run(named, func(b *testing.B) {
			h, box := reachingLoopback(b, dbtest.Postgres(b)), newInbox(b, b.N)
			key := h.Apply("nodes: [{key: done, type: output, config: {value: 1}}]")
			b.SetParallelism(32)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					request := engine.StartRequest{Workflow: key}
					switch named {
					case "conversation":
						request.Conversation = fmt.Sprint(time.Now().UnixNano())
					case "webhook":
						request.Webhook = &engine.Webhook{URL: box.url}
					}
					if _, err := h.Start(b.Context(), request); err != nil {
						b.Error(err)
					}
				}
			})
			if named == "webhook" {
				box.await(b, b.N)
			}
			b.StopTimer()
		})
	}
}
