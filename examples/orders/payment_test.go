package orders

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const secret = "the provider's signing key"

func deliver(t *testing.T, url, key, id, body string) (status int, reply string) {
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "%s.%s.%s", id, now, body)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/hooks/order-payment", strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {now}, "Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestASignedPaymentUpdatesItsOrderOnce(t *testing.T) {
	schema, err := os.ReadFile("schema.sql")
	require.NoError(t, err)
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		db.Do(strings.Split(strings.TrimSpace(string(schema)), "\n")...)
		server := servertest.Start(t, servertest.Options{})
		_, err := server.Client.SetSource(t.Context(), "shop", db.URL)
		require.NoError(t, err)
		_, err = server.Client.SetEnv(t.Context(), "PAYMENTS_SECRET", "whsec_"+base64.StdEncoding.EncodeToString([]byte(secret)), true)
		require.NoError(t, err)
		server.PublishFile("payment.yaml")

		for _, test := range []struct {
			name, key, id, body string
			status              int
			reply               string
		}{
			{"forged", "another key", "a", `{"order": 1, "amount": 100.1}`, 401, ""},
			{"a part", secret, "b", `{"order": 1, "amount": 60}`, 200, `{"due":40.1}`},
			{"the same again", secret, "b", `{"order": 1, "amount": 60}`, 200, `{"due":40.1}`},
			{"too much", secret, "c", `{"order": 1, "amount": 60}`, 422, ""},
			{"no such order", secret, "d", `{"order": 2, "amount": 1}`, 422, ""},
			{"the rest", secret, "e", `{"order": 1, "amount": 40.1}`, 200, `{"due":0}`},
		} {
			status, reply := deliver(t, server.URL, test.key, test.id, test.body)
			require.Equal(t, test.status, status, "%s: %s", test.name, reply)
			require.Contains(t, reply, test.reply, test.name)
		}
		require.Equal(t, "paid", db.Texts("SELECT status FROM orders"))
		require.Equal(t, "2", db.Texts("SELECT count(*) FROM payments"))
	})
}
