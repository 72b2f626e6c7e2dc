package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/trellis-workflow/trellis/engine"
)

const readyTimeout = 2 * time.Second

// acknowledgement is the reply of a call that has nothing more to say.
type acknowledgement struct {
	Status string `json:"status"`
}

func (s *server) probeRoutes() []route {
	return []route{{
		id: "health", summary: "Check that the process is serving",
		method: http.MethodGet, path: "/healthz", public: true, replies: ok(acknowledgement{}),
		handle: func(c *call) error { return c.sendJSON(http.StatusOK, acknowledgement{"ok"}) },
	}, {
		id: "ready", summary: "Check that the server can take work; 503 if not",
		method: http.MethodGet, path: "/readyz", public: true, replies: ok(acknowledgement{}), handle: s.ready,
	}}
}

func (s *server) ready(c *call) error {
	ctx, cancel := context.WithTimeout(c.r.Context(), readyTimeout)
	defer cancel()
	if err := s.engine.Ready(ctx); err != nil {
		return fmt.Errorf("%w: %w", engine.ErrUnavailable, err)
	}
	return c.sendJSON(http.StatusOK, acknowledgement{"ok"})
}
