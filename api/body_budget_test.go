package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
)

func TestBodiesPastTheMemoryLimitAreTurnedAway(t *testing.T) {
	t.Parallel()
	const limit = 400_000
	f := setup(t, func(config *api.Config) { config.BodyMemory = limit })
	// Straight to the handler, so that a write to the pipe returns once it has been read.
	start := func(body io.Reader) *httptest.ResponseRecorder {
		request, reply := httptest.NewRequest(http.MethodPost, "/v1/workflows/echo/executions", body), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		f.server.Config.Handler.ServeHTTP(reply, request)
		return reply
	}
	large := fmt.Sprintf(`{"input": %q}`, strings.Repeat("x", limit/2))

	body, sender := io.Pipe()
	slow := make(chan int)
	go func() { slow <- start(body).Code }()
	for _, part := range []string{strings.Repeat(" ", limit-10), ""} { // the empty one is read once the first has its room
		_, err := io.WriteString(sender, part)
		require.NoError(t, err)
	}
	for _, body := range []io.Reader{strings.NewReader(large), io.MultiReader(strings.NewReader(large))} { // with a length and without
		refused := start(body)
		require.Equal(t, []any{429, "1"}, []any{refused.Code, refused.Header().Get("Retry-After")})
	}
	require.Equal(t, 201, start(strings.NewReader(`{"input": "a small one"}`)).Code)
	_, url := f.waiting(t, "ask")
	require.Equal(t, 200, f.send(t, "POST", url, large).status)

	require.NoError(t, sender.Close())
	require.Equal(t, 201, <-slow)
	for range 3 {
		require.Equal(t, 201, start(strings.NewReader(large)).Code)
	}
}
