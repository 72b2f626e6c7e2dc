package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine"
)

// The stages of a stop, each counted from its beginning.
const (
	// releaseAfter lets a ?wait= call that has only just come in reach its wait.
	// Cancelled sooner, it would get an error in place of its execution.
	releaseAfter = 250 * time.Millisecond
	// drainAfter is how long calls under way keep the engine beginning outside
	// work. A sync workflow needs that to finish.
	drainAfter = 5 * time.Second
	// gracePeriod is when outside work is cut off.
	gracePeriod = 20 * time.Second
)

// lastRepliesWithin is the time that replies get to leave once nothing more can happen.
const lastRepliesWithin = 2 * time.Second

// front is a running HTTP server.
type front struct {
	server         *http.Server
	failed         chan error
	releaseWaiters context.CancelFunc
}

// serve answers calls on the listener, which it takes over, until it is closed.
func serve(listener net.Listener, handler http.Handler, logger *slog.Logger) *front {
	released, release := context.WithCancel(context.Background())
	f := &front{failed: make(chan error, 1), releaseWaiters: release, server: &http.Server{
		Handler:  cancelWaits(released, handler),
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		// A limit on the whole call would cut a long ?wait=. The API bounds slow bodies itself.
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    128 << 10,
	}}
	go func() { f.failed <- fmt.Errorf("accepting connections: %w", f.server.Serve(listener)) }()
	return f
}

// cancelWaits ends the context of each ?wait= call, poll and stream, once released is done.
func cancelWaits(released context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		streams := strings.Contains(r.Header.Get("Accept"), "text/event-stream") // which calls to /mcp accept too
		if streams || strings.Contains(r.URL.RawQuery, "wait=") || r.URL.Path == "/v1/workers/poll" {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(released, cancel)()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

// stopWith stops taking calls, answers those under way, and closes the engine.
func (f *front) stopWith(ctx context.Context, eng *engine.Engine) error {
	defer f.close(ctx)
	defer time.AfterFunc(releaseAfter, f.releaseWaiters).Stop()
	grace, cancel := context.WithTimeout(ctx, gracePeriod)
	defer cancel()
	f.shutdown(ctx, drainAfter)
	return eng.Close(grace)
}

// close lets the last replies leave, and drops every connection.
func (f *front) close(ctx context.Context) {
	f.releaseWaiters()
	f.shutdown(ctx, lastRepliesWithin)
	_ = f.server.Close() // it can only fail on the listener, which is closed
}

func (f *front) shutdown(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_ = f.server.Shutdown(ctx) // calls that outlast the limit are left to the next stage
}
