//go:build unix

package faulttest_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/faulttest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

// member is a server process, with its own way to the database.
type member struct {
	*servertest.Server
	proxy *faulttest.Proxy
	// url is nil while the server is down, when its port may be someone else's.
	url atomic.Pointer[string]
}

// newMember starts a server on the database, or on SQLite if there is none.
func newMember(t *testing.T, database string) *member {
	m := &member{Server: servertest.New(t, servertest.Options{})}
	if m.Token = token; database != "" {
		m.proxy = faulttest.NewProxy(t, database)
		m.Options.Database = m.proxy.URL
	}
	m.start()
	return m
}

const token = "a-token-that-protects-nothing-but-test-data"

func (m *member) start() {
	m.Address = "127.0.0.1:0"
	m.Restart()
	m.url.Store(new(m.URL))
}

// ownPostgres starts a PostgreSQL that a test may crash.
func ownPostgres(t *testing.T, settings ...string) (*dbtest.Server, string) {
	dbtest.Postgres(t) // skips the test where there is none
	server, err := dbtest.Start(t.Context(), settings...)
	if errors.Is(err, dbtest.ErrNotInstalled) {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	url, err := server.NewDatabase(t.Context())
	require.NoError(t, err)
	return server, url
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// response has the status 0 if none came.
type response struct {
	status int
	header http.Header
	body   []byte
}

func (m *member) send(ctx context.Context, limit time.Duration, method, path, body string) response {
	url := m.url.Load()
	if url == nil {
		return response{}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, *url+path, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	reply, err := httpClient.Do(request)
	if err != nil {
		return response{}
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		return response{}
	}
	return response{reply.StatusCode, reply.Header, data}
}

type cluster []*member

// insist sends a request to one server after another, from the given one on, until
// it gets a reply that is not "try again". It tells whether that took more than one.
func (c cluster) insist(ctx context.Context, first int, limit time.Duration, method, path, body string) (_ response, repeated bool) {
	for i := first; ctx.Err() == nil; i++ {
		switch reply := c[i%len(c)].send(ctx, limit, method, path, body); reply.status {
		case 0, http.StatusServiceUnavailable, http.StatusTooManyRequests:
			pause(ctx, min(time.Duration(i-first)*20*time.Millisecond, 200*time.Millisecond))
		default:
			return reply, i > first
		}
	}
	return response{}, true
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
