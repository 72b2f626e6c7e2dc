package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/signature"
)

func TestWaitingOutlastsARestartOfTheServer(t *testing.T) {
	t.Parallel()
	service, s := enginetest.NewService(t), servertest.Start(t, servertest.Options{})
	s.Publish(`{key: test, nodes: [{key: call, type: request, config: {url: "` + service.URL + `"}}, {key: go, type: signal, config: {name: go}}]}`)
	start := servertest.Spawn(t, s.Command("start", "test", "--id", "one", "--wait"))
	service.Next().Reply(http.StatusOK, "")
	s.Stop()
	start.AwaitLog("the server is away; still waiting for execution one")
	s.Restart()
	succeed(t, s.Command("executions", "signal", "one", "go"))
	result := start.Wait()
	require.Zero(t, result.Status)
	require.Contains(t, result.Stdout, "completed")
}

func TestAStartersWebhookOutlastsAKilledServer(t *testing.T) {
	t.Parallel()
	s, receiver := servertest.Start(t, servertest.Options{Env: []string{"TRELLIS_ALLOW_HOSTS=127.0.0.1"}}), enginetest.NewService(t)
	secret := signature.Secret([]byte("a key of thirty-two bytes, exact"))
	s.Publish(`{key: asks, nodes: [{key: size, type: ask, config: {message: Which size}}]}`)
	started := succeed(t, s.Command("start", "asks", "--conversation", "chat", "--webhook", receiver.URL, "--webhook-secret", secret))
	require.Contains(t, started, "request size")

	cutOff := receiver.Next()
	s.Kill()
	s.Restart()
	again := receiver.Next()
	again.Reply(http.StatusOK, "")
	require.Equal(t, cutOff.Text, again.Text)
	notice, err := client.VerifyNotice(secret, again.Header, []byte(again.Text))
	require.NoError(t, err)
	require.Equal(t, []string{"chat", "Which size"}, []string{notice.Conversation, notice.Message})
}
