package signature_test

import (
	"net/http"
	"testing"
	"time"

	reference "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/signature"
)

var (
	key  = []byte("a key of thirty-two bytes, exact")
	body = []byte(`{"id":"n1","type":"callback"}`)
)

func signed(at time.Time) http.Header {
	header := http.Header{}
	signature.Sign(header, key, "n1", at, body)
	return header
}

func TestTheSpecificationsLibraryAcceptsWhatIsSigned(t *testing.T) {
	receiver, err := reference.NewWebhook(signature.Secret(key))
	require.NoError(t, err)
	require.NoError(t, receiver.Verify(body, signed(time.Now())))
}

func TestOnlyAFreshAndUnchangedNoticeIsVerified(t *testing.T) {
	secret, now := signature.Secret(key), time.Now()
	notice, err := client.VerifyNotice(secret, signed(now), body)
	require.NoError(t, err)
	require.Equal(t, client.NoticeCallback, notice.Type)

	_, err = client.VerifyNotice(secret, signed(now), append([]byte(" "), body...))
	require.ErrorIs(t, err, client.ErrSignature)
	_, err = client.VerifyNotice(secret, signed(now.Add(-time.Hour)), body)
	require.ErrorIs(t, err, client.ErrSignature)
	_, err = client.VerifyNotice(signature.Secret([]byte("another")), signed(now), body)
	require.ErrorIs(t, err, client.ErrSignature)
}
