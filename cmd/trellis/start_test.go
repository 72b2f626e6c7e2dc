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
