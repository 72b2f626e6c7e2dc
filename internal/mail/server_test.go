package mail

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyLoopbackGoesWithoutTLSByDefault(t *testing.T) {
	for _, c := range []struct {
		url, peer, address string
		want               Security
	}{
		{"smtp://mail.example.com", "192.0.2.1", "mail.example.com:587", StartTLS},
		{"smtp://mail.example.com:25", "10.0.0.1", "mail.example.com:25", StartTLS},
		{"smtp://localhost:25", "192.0.2.1", "localhost:25", StartTLS},
		{"smtp://localhost:25", "127.0.0.1", "localhost:25", Plain},
		{"smtp://[::1]:25", "::1", "[::1]:25", Plain},
		{"smtp://localhost?security=starttls", "127.0.0.1", "localhost:587", StartTLS},
		{"smtp://mail.example.com:465", "192.0.2.1", "mail.example.com:465", ImplicitTLS},
		{"smtps://mail.example.com", "192.0.2.1", "mail.example.com:465", ImplicitTLS},
		{"smtp://relay:25/?security=none", "10.0.0.1", "relay:25", Plain},
	} {
		server, err := ParseURL(c.url)
		require.NoError(t, err, c.url)
		assert.Equal(t, c.address, server.Address())
		assert.Equal(t, c.want, server.securityTo(netip.MustParseAddr(c.peer)), c.url)
	}
}

func TestABadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, text := range []string{
		"http://u:hunter2@host", "u:hunter2@host", "smtp://u:hunter2@", "smtp://u:hunter2@host:0", "smtp://u:hunter2/x@host",
		"smtp://u:12/hunter2@host", "smtp://u:12?hunter2@host", "smtp://u:12#hunter2@host", "smtps://u:hunter2@host?security=none",
	} {
		_, err := NewSender(Config{URL: text, From: "a@example.com"})
		require.ErrorContains(t, err, "--smtp", text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := NewSender(Config{URL: "smtp://host"})
	assert.ErrorContains(t, err, "--mail-from")
}
