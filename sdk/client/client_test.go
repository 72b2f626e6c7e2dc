package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Package api tests every method against a real server. These are the replies that it never gives.
func TestRepliesFromSomethingElse(t *testing.T) {
	for name, test := range map[string]struct {
		status         int
		location, body string
		says           string
	}{
		"a proxy's error": {502, "", "<h1>Bad gateway</h1>", "the server answered 502 Bad Gateway"},
		"foreign JSON":    {403, "", `{"message": "no"}`, "the server answered 403 Forbidden"},
		"a redirect":      {301, "/elsewhere", "", `301 Moved Permanently, and points to "/elsewhere"`},
		"a web page":      {200, "", "<h1>Welcome</h1>", "reading the reply to PUT"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", test.location)
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.body)
			}))
			defer server.Close()
			_, err := client.New(server.URL+"/", "token").PutWorkflow(t.Context(), "a", nil)
			require.ErrorContains(t, err, test.says)
		})
	}
}

func TestAnAddressNeedsItsScheme(t *testing.T) {
	_, err := client.New("trellis.test:7420", "token").Env(t.Context())
	require.ErrorContains(t, err, "must begin with http:// or https://")
}
