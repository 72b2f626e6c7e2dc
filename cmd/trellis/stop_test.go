//go:build unix

package main

import (
	"net"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// startAndWait starts a workflow with the longest ?wait=, and gives a function that collects the reply.
func startAndWait(t *testing.T, server *servertest.Server, key string) func() client.Execution {
	var execution client.Execution
	replied := make(chan error, 1)
	go func() {
		var err error
		execution, err = server.Client.Start(t.Context(), key, client.StartRequest{}, client.MaxWait)
		replied <- err
	}()
	return func() client.Execution {
		require.NoError(t, <-replied)
		return execution
	}
}

func TestAStopReleasesWaitersAndLetsARequestFinish(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{Database: database})
		server.SetEnv("SERVICE", service.URL)
		server.Publish(calls)
		reply := startAndWait(t, server, "calls")
		call := service.Next()

		server.Signal(syscall.SIGTERM)
		released := reply()
		require.Equal(t, jobs.ExecutionInProgress, released.Status)
		_, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Address)
		require.ErrorIs(t, err, syscall.ECONNREFUSED)

		call.Reply(http.StatusOK, `{}`)
		require.Zero(t, server.Wait().Status)

		server.Restart()
		execution, err := server.Client.Execution(t.Context(), released.ID, 0)
		require.NoError(t, err)
		require.Equal(t, jobs.ExecutionCompleted, execution.Status)
		require.Zero(t, service.Unseen())
	})
}

func TestAStopLetsASyncWorkflowAnswerItsCaller(t *testing.T) {
	t.Parallel()
	service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{})
	server.SetEnv("SERVICE", service.URL)
	server.Publish(`{key: twice, sync: true, nodes: [
  {key: first, type: request, config: {url: <<env.SERVICE>>}}, {key: second, type: request, config: {url: <<env.SERVICE>>}}]}`)
	caller := servertest.Spawn(t, server.Command("start", "twice", "--json"))
	first := service.Next()

	server.Signal(syscall.SIGINT)
	server.AwaitLog("stopping")
	first.Reply(http.StatusOK, `{}`)
	service.Next().Reply(http.StatusOK, `{}`)

	require.Equal(t, jobs.ExecutionCompleted, decode[client.Execution](t, caller.Wait().Stdout).Status)
	require.Zero(t, server.Wait().Status)
}

func TestASecondSignalExitsAtOnce(t *testing.T) {
	t.Parallel()
	service, server := enginetest.NewService(t), servertest.Start(t, servertest.Options{})
	server.SetEnv("SERVICE", service.URL)
	server.Publish(calls)
	server.Begin("calls", nil)
	first := service.Next()

	server.Signal(syscall.SIGTERM)
	server.AwaitLog("stopping")
	server.Signal(syscall.SIGTERM)
	require.Equal(t, 1, server.Wait().Status)
	require.NotContains(t, server.Log(), "stopped")

	server.Restart()
	require.Equal(t, first.Key(), service.Next().Key())
}

func TestAnInterruptCancelsARunAndStillPrintsIt(t *testing.T) {
	t.Parallel()
	for name, workflow := range map[string]string{"async": calls, "sync": "{sync: true, " + calls[1:]} {
		service := enginetest.NewService(t)
		run := servertest.Spawn(t, servertest.Command(t, "run", write(t, t.TempDir(), "w.yaml", workflow), "--env", "SERVICE="+service.URL))
		service.Next()

		run.Signal(syscall.SIGINT)
		result := run.Wait()
		require.Equal(t, 1, result.Status, name)
		require.Equal(t, jobs.ExecutionCancelled, decode[client.Execution](t, result.Stdout).Status, name)
		require.Equal(t, "trellis: the execution was cancelled\n", result.Stderr, name)
	}
}
