package engine_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func twoServers(t *testing.T) (a, b *enginetest.Harness, service *enginetest.Service) {
	t.Parallel()
	service = enginetest.NewService(t)
	database := dbtest.Postgres(t)
	a, b = enginetest.On(t, database), enginetest.On(t, database)
	_, err := a.SetEnv(t.Context(), "SERVICE", service.URL, false)
	require.NoError(t, err)
	return a, b, service
}

func TestAPublishedVersionTakesEffectOnEveryServerAtOnce(t *testing.T) {
	a, b, _ := twoServers(t)
	for _, value := range []string{"1", "2", "3"} {
		b.RequireOutput(b.Begin(a.Apply("nodes: [{key: out, type: output, config: {value: "+value+"}}]"), ""), value)
	}
}

func TestAnAnswerThroughAnotherServerDoesNotRepeatTheOwnersCall(t *testing.T) {
	a, b, service := twoServers(t)
	id := a.Begin(a.Apply(registered), "").ID
	call := service.Next()
	require.NoError(t, b.Answer(t.Context(), notifyURL(a, call), 1))
	require.ErrorIs(t, a.Answer(t.Context(), notifyURL(a, call), 2), engine.ErrAnswered)
	call.Reply(200, "{}")
	b.RequireOutput(b.Finish(id), `1`)
	require.Equal(t, "paid ask out", b.Trace(id))
	require.Zero(t, service.Unseen())
}

func TestCancelReachesAChildsRequestOnAnotherServer(t *testing.T) {
	a, b, service := twoServers(t)
	a.Apply("key: child\nnodes: [{key: call, type: request, config: {url: <<env.SERVICE>>}}, {key: out, type: output}]")
	id := a.Begin(a.Apply(caller), `{"child": "child"}`).ID
	child, call := a.WaitAt(id, "call", jobs.WaitChild).Name, service.Next()
	_, err := b.Cancel(t.Context(), id)
	require.NoError(t, err)
	<-call.Context().Done()
	require.Equal(t, jobs.ExecutionCancelled, a.Finish(child).Status)
	require.Equal(t, "call:cancelled", a.Trace(child))
}

func TestASecretIsUsedButNeverShown(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		const secret = "s3cr3t/+ key"
		_, err := h.SetEnv(t.Context(), "KEY", secret, true)
		require.NoError(t, err)
		id := h.Begin(h.Apply(`
nodes:
  - {key: copy, type: output, config: {value: <<env.KEY>>}}
  - {key: wait, type: callback}
  - {key: call, type: request, config: {url: <<env.SERVICE>>, query: {key: <<jobsMapByNodeKey.copy>>}, headers: {X-Key: <<toBase64(jobsMapByNodeKey.copy)>>}}}
  - {key: stop, type: end, config: {status: failed, message: refused <<jobsMapByNodeKey.call.body>>}}`), "").ID
		require.NoError(t, h.DeleteEnv(t.Context(), "KEY"))
		h.Restart(0)
		require.NoError(t, h.Answer(t.Context(), h.URL(id, "wait"), nil))
		call := service.Next()
		require.Equal(t, secret, call.URL.Query().Get("key"))
		call.Reply(200, `"`+secret+`"`)

		shown, err := variables.Encode([]any{h.Finish(id), h.Get(id), h.AllJobs(id)})
		require.NoError(t, err)
		require.Contains(t, string(shown), "refused [secret]")
		for _, form := range []string{secret, url.QueryEscape(secret), "s3cr3t", call.Header.Get("X-Key")} {
			require.NotContains(t, string(shown), form)
		}
	})
}
