//go:build unix

package faulttest_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const twoCalls = `
key: calls
nodes:
  - {key: a, type: request, timeout: 1h, config: {url: <<env.SERVICE>>/a}}
  - {key: b, type: request, timeout: 1h, config: {url: <<env.SERVICE>>/b}}
  - {key: out, type: output, config: {value: [<<jobsMapByNodeKey.a.body>>, <<jobsMapByNodeKey.b.body>>]}}`

func twoMembers(t *testing.T, database string) (a, b *member, service *enginetest.Service) {
	a, b, service = newMember(t, database), newMember(t, database), enginetest.NewService(t)
	a.SetEnv("SERVICE", service.URL)
	a.Publish(twoCalls)
	return a, b, service
}

func requireOutput(t *testing.T, m *member, id, output string) {
	t.Helper()
	require.JSONEq(t, output, string(m.Finished(id).Output))
}

func TestADeadServersWorkIsTakenOverWhileALiveOneKeepsItsOwn(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	doomed, live, service := twoMembers(t, database)
	newMember(t, database) // which would take the live one's work, if it could
	slowID, slow := live.Begin("calls", nil), service.Next()
	id := doomed.Begin("calls", nil)
	service.Next().Reply(200, "1")
	cutOff := service.Next()

	doomed.Kill()
	killed := time.Now()
	again := service.Next()
	t.Logf("taken over after %s", time.Since(killed))
	require.Less(t, time.Since(killed), 10*time.Second)
	require.Equal(t, cutOff.Key(), again.Key())
	again.Reply(200, "2")
	requireOutput(t, live, id, "[1, 2]")

	time.Sleep(time.Until(killed.Add(pastTheLease)))
	require.Zero(t, service.Unseen())
	slow.Reply(200, "3")
	service.Next().Reply(200, "4")
	requireOutput(t, live, slowID, "[3, 4]")
}

func TestAStalledServerCannotWriteWhenItWakes(t *testing.T) {
	t.Parallel()
	stalled, other, service := twoMembers(t, dbtest.Postgres(t))
	id, first := stalled.Begin("calls", nil), service.Next()
	stalled.Signal(syscall.SIGSTOP)
	service.Next().Reply(200, `"fresh"`)
	last := service.Next()

	first.Reply(200, `"stale"`)
	stalled.Signal(syscall.SIGCONT)
	stalled.Stop() // which waits until it has dealt with the reply
	require.Zero(t, service.Unseen())
	// Read now, since the other server's next commit would cover a stale one up.
	stored, err := other.Client.Jobs(t.Context(), id, client.Page{})
	require.NoError(t, err)
	require.Contains(t, string(stored.Items[0].Result), "fresh")
	last.Reply(200, "2")
	requireOutput(t, other, id, `["fresh", 2]`)
}

func TestSIGTERMFinishesTheStepAndHandsOver(t *testing.T) {
	t.Parallel()
	var gone atomic.Bool
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if gone.Load() {
			w.WriteHeader(http.StatusGone)
		}
		time.Sleep(100 * time.Millisecond)
	}))
	defer service.Close()
	database := dbtest.Postgres(t)
	leaving, other := newMember(t, database), newMember(t, database)
	// A call that was cut off would end the loop with another error.
	leaving.Publish(`
key: endless
nodes:
  - key: each
    type: loop
    config: {target: 10000}
    branches: [{name: body, nodes: [{key: call, type: request, atMostOnce: true, config: {url: "` + service.URL + `"}}]}]`)
	id := leaving.Begin("endless", nil)
	leaving.Stop()
	gone.Store(true)
	require.Contains(t, other.Finished(id).Error.Message, "410")
	require.NotContains(t, other.Log(), "taking over")
}

func TestWhileTheDatabaseIsAwayCallersAreToldAndNothingIsLost(t *testing.T) {
	t.Parallel()
	postgres, database := ownPostgres(t)
	m, service := newMember(t, database), enginetest.NewService(t)
	m.SetEnv("SERVICE", service.URL)
	m.Publish(twoCalls)
	m.Publish("key: quick\nnodes: []")

	for name, takeAway := range map[string]func() (restore func()){
		"in a black hole": m.proxy.Blackhole,
		"crashed": func() func() {
			require.NoError(t, postgres.Crash())
			return func() { require.NoError(t, postgres.Restart(t.Context())) }
		},
	} {
		id, first := m.Begin("calls", nil), service.Next()
		restore := takeAway()
		first.Reply(200, "1")
		for _, request := range [][2]string{
			{http.MethodPost, "/v1/workflows/quick/executions"},
			{http.MethodPost, "/v1/executions/" + id + "/cancel"},
			{http.MethodGet, "/v1/executions/" + id},
			{http.MethodGet, "/readyz"},
		} {
			sent := time.Now()
			reply := m.send(t.Context(), 10*time.Second, request[0], request[1], "")
			t.Logf("%s: %s got %d after %s", name, request, reply.status, time.Since(sent))
			require.Equal(t, http.StatusServiceUnavailable, reply.status)
			require.NotEmpty(t, reply.header.Get("Retry-After"))
		}
		require.Equal(t, http.StatusOK, m.send(t.Context(), enginetest.Patience, http.MethodGet, "/healthz", "").status)

		restore()
		second := service.Next()
		require.Equal(t, "/b", second.URL.Path)
		second.Reply(200, "2")
		requireOutput(t, m, id, "[1, 2]")
		require.Equal(t, http.StatusOK, m.send(t.Context(), enginetest.Patience, http.MethodGet, "/readyz", "").status)
	}
}
