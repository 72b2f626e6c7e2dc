package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestRefundSurvivesAKillWhileItWaits(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		payments, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{Database: database})
		server.SetEnv("PAYMENTS", payments.URL)
		server.PublishFile("../../examples/refund.yaml")
		id := server.Begin("refund", map[string]int{"price": 60, "qty": 2})

		call := payments.Next()
		refund := decode[map[string]any](t, call.Text)
		require.EqualValues(t, 120, refund["amount"])
		call.Reply(http.StatusAccepted, `{}`)
		require.Eventually(t, func() bool {
			execution, err := server.Client.Execution(t.Context(), id, 10*time.Millisecond)
			return err == nil && execution.Status == jobs.ExecutionListening
		}, enginetest.Patience, time.Millisecond)

		server.Kill()
		server.Restart()

		notify := refund["notify"].(string)
		require.Equal(t, http.StatusOK, servertest.Post(t, notify, `{"paid": true}`))
		execution := server.Finished(id)
		require.Equal(t, jobs.ExecutionCompleted, execution.Status)
		require.JSONEq(t, `120`, string(execution.Output))
		require.Equal(t, http.StatusConflict, servertest.Post(t, notify, `{"paid": true}`))
		require.Zero(t, payments.Unseen())
	})
}

// Both kinds of request share one kill, because on PostgreSQL each takes a lease to get over.
func TestARequestCutOffByAKillIsRepeatedUnlessAtMostOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{Database: database})
		server.SetEnv("SERVICE", service.URL)
		server.Publish(calls)
		server.Publish(strings.NewReplacer("calls", "once", "type:", "atMostOnce: true, type:").Replace(calls))
		repeated := server.Begin("calls", nil)
		first := service.Next()
		once := server.Begin("once", nil)
		require.NotEqual(t, first.Key(), service.Next().Key())

		server.Kill()
		server.Restart()

		again := service.Next()
		require.NotEmpty(t, again.Key())
		require.Equal(t, first.Key(), again.Key())
		again.Reply(http.StatusOK, `{}`)
		require.Equal(t, jobs.ExecutionCompleted, server.Finished(repeated).Status)

		failed := server.Finished(once)
		require.Equal(t, jobs.ExecutionFailed, failed.Status)
		require.Equal(t, "call", failed.Error.Node)
		require.Zero(t, service.Unseen())
	})
}
