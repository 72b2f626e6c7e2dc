package enginetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// Service is a loopback HTTP server whose every reply the test gives by hand.
type Service struct {
	URL string

	tb    testing.TB
	calls chan *Call
}

// Call is a request that is waiting for its reply.
type Call struct {
	*http.Request
	Text string

	reply chan func(http.ResponseWriter)
}

// NewService starts a service that stops when the test ends.
func NewService(tb testing.TB) *Service {
	s := &Service{tb: tb, calls: make(chan *Call, 10_000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call := &Call{Request: r, Text: string(body), reply: make(chan func(http.ResponseWriter), 1)}
		s.calls <- call
		select {
		case reply := <-call.reply:
			reply(w)
		case <-r.Context().Done():
		case <-tb.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Next waits for a request.
func (s *Service) Next() *Call {
	s.tb.Helper()
	select {
	case call := <-s.calls:
		return call
	case <-time.After(Patience):
		s.tb.Fatal("the service was not called")
		return nil
	}
}

// Unseen counts the requests that Next has not given yet.
func (s *Service) Unseen() int { return len(s.calls) }

// Reply answers with JSON, and with headers given as names and values in turn.
func (c *Call) Reply(status int, body string, headers ...string) {
	c.reply <- func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Key gives the request's idempotency key.
func (c *Call) Key() string { return c.Header.Get("Idempotency-Key") }
