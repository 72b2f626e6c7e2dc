package egress

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func newClient(t *testing.T, allow ...string) *Client {
	client := NewClient(mustPolicy(t, allow...))
	t.Cleanup(client.Close)
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// redirecting answers ?to= with a redirect, and hands other requests on.
func redirecting(status int, arrive func(*http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(status)
			return
		}
		arrive(r)
	}
}

func via(from, to string) string { return from + "/?to=" + url.QueryEscape(to) }

func send(t *testing.T, client *Client, address string, authored bool, edits ...func(*http.Request)) error {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader("body"))
	if err != nil {
		return err
	}
	for _, edit := range edits {
		edit(req)
	}
	resp, err := client.Do(req, authored)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func requireRefused(t *testing.T, err error) {
	t.Helper()
	require.ErrorAs(t, err, new(*RefusedError))
}

func TestHostFromDataCannotUseAnAuthoredConnection(t *testing.T) {
	var calls atomic.Int32
	address := serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	client := newClient(t)
	require.NoError(t, send(t, client, address, true))

	requireRefused(t, send(t, client, address, false))
	requireRefused(t, send(t, client, address, false, func(r *http.Request) { r.Close = true }))
	requireRefused(t, send(t, client, strings.Replace(address, "127.0.0.1", "localhost", 1), false))
	require.EqualValues(t, 1, calls.Load())
	require.NoError(t, send(t, newClient(t, "127.0.0.1"), address, false))
}

func TestRedirects(t *testing.T) {
	arrived := make(chan http.Header, 1)
	handler := redirecting(http.StatusTemporaryRedirect, func(r *http.Request) { arrived <- r.Header })
	home, away := serve(t, handler), serve(t, handler)
	headers := func(r *http.Request) {
		r.Header = http.Header{"X-Api-Key": {"secret"}, "Authorization": {"secret"}, "Content-Type": {"text/plain"}}
	}

	require.NoError(t, send(t, newClient(t), via(home, "/moved"), true, headers))
	got := <-arrived
	require.Equal(t, "secret", got.Get("X-Api-Key"))
	require.Empty(t, got.Get("Referer"))

	err := send(t, newClient(t), via(home, away+"?token=secret"), true)
	requireRefused(t, err)
	require.NotContains(t, err.Error(), "secret")

	for _, target := range []string{away, via(away, "/moved"), via(away, home)} {
		withUser := strings.Replace(home, "://", "://user:secret@", 1)
		require.NoError(t, send(t, newClient(t, "private"), via(withUser, target)+"&token=secret", true, headers))
		got = <-arrived
		require.NotContains(t, fmt.Sprint(got), "secret")
		require.Empty(t, got.Get("Authorization"))
		require.Equal(t, "text/plain", got.Get("Content-Type"))
	}

	require.EqualError(t, send(t, newClient(t), via(home, "/%zz?token=secret"), true),
		"the server redirected to an address that is not valid")
}

func TestRedirectLimit(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(w, r, "/"+strconv.Itoa(left-1), http.StatusFound)
		}
	})
	require.NoError(t, send(t, newClient(t), address+"/10", true))
	require.EqualError(t, send(t, newClient(t), address+"/11", true), "more than 10 redirects")
}

func TestClosingRequestIsNeverReplayed(t *testing.T) {
	for once, want := range map[bool]int32{false: 2, true: 1} {
		var calls atomic.Int32
		address := serve(t, redirecting(http.StatusTemporaryRedirect, func(r *http.Request) {
			if r.URL.Path == "/drop" {
				calls.Add(1)
				panic(http.ErrAbortHandler)
			}
		}))
		require.Error(t, send(t, newClient(t), via(address, "/drop"), true, func(r *http.Request) {
			r.Header.Set("Idempotency-Key", "key")
			r.Close = once
		}))
		require.Equal(t, want, calls.Load())
	}
}

func TestSwitchingProtocolsIsAnError(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	})
	require.ErrorContains(t, send(t, newClient(t), address, true), "another protocol")
}

func TestConcurrentCallsKeepTheirConnections(t *testing.T) {
	const callers = 200
	var together sync.WaitGroup
	var opened, failed atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		together.Done()
		together.Wait()
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)

	client := newClient(t)
	for range 2 {
		together.Add(callers)
		var wave sync.WaitGroup
		for range callers {
			wave.Go(func() {
				if send(t, client, server.URL, true) != nil {
					failed.Add(1)
				}
			})
		}
		wave.Wait()
	}
	require.Zero(t, failed.Load())
	// net/http may give up on the odd connection when the machine is busy.
	require.Less(t, opened.Load(), int32(callers*3/2))
}
