package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestInternalCausesGoToTheLogAlone(t *testing.T) {
	cause := errors.New("dial db.internal")
	for name, test := range map[string]struct {
		handle     func(*call) error
		status     int
		retryAfter string
		logged     bool
	}{
		"panic":       {func(*call) error { panic(cause) }, 500, "", true},
		"unknown":     {func(*call) error { return cause }, 500, "", true},
		"unavailable": {func(*call) error { return errors.Join(engine.ErrUnavailable, cause) }, 503, "1", true},
		"overloaded":  {func(*call) error { return errors.Join(engine.ErrOverloaded, cause) }, 429, "1", false},
		"caller gone": {func(*call) error { return fmt.Errorf("%w: %w", cause, context.Canceled) }, 503, "1", false},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			s := &server{engine: enginetest.New(t).Engine, bodies: newBodyBudgets(1), logger: slog.New(slog.NewTextHandler(&log, nil))}
			reply := httptest.NewRecorder()
			s.handler(route{public: true, handle: test.handle})(reply, httptest.NewRequestWithContext(t.Context(), "GET", "/callbacks/credential", nil))

			var problem client.Problem
			require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &problem))
			require.Equal(t, test.status, reply.Code)
			require.Equal(t, test.status, problem.Status)
			require.Equal(t, test.retryAfter, reply.Header().Get("Retry-After"))
			require.NotContains(t, reply.Body.String(), cause.Error())
			require.Equal(t, test.logged, bytes.Contains(log.Bytes(), []byte(cause.Error())))
			require.NotContains(t, log.String(), "credential")
		})
	}
}
