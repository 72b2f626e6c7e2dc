// Package faulttest tests the engine's promises under faults, which
// docs/guarantees.md describes. It exports the proxy that breaks a server's
// connections to PostgreSQL.
package faulttest

import (
	"bytes"
	"net"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Proxy stands on loopback between one server and a test's PostgreSQL.
type Proxy struct {
	// URL is the database's, by way of the proxy.
	URL string

	target    string
	intercept atomic.Pointer[func(*Link)]
	latency   atomic.Int64
	relays    sync.WaitGroup

	mu    sync.Mutex
	links map[*Link]bool
	dark  bool
}

// Link is one connection through a proxy.
type Link struct {
	client, database net.Conn
	silent           atomic.Bool
	// replies is held to keep the database's replies back.
	replies sync.Mutex
	// commits is set once the link is known to carry passes.
	commits       bool
	inTransaction atomic.Bool
	// prepared holds the names of the statements begin and commit, where they are sent in batches.
	prepared map[string][]byte
}

// NewProxy starts a proxy to the database at a URL. It stops when the test ends.
func NewProxy(tb testing.TB, database string) *Proxy {
	address, err := url.Parse(database)
	require.NoError(tb, err)
	if address.Port() == "" {
		tb.Skip("the proxy needs a database URL with a host and a port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	p := &Proxy{target: address.Host, links: map[*Link]bool{}}
	query := address.Query()
	query.Set("sslmode", "disable") // the proxy reads along
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()
	p.URL = address.String()

	var accepting sync.WaitGroup
	accepting.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.connect(client)
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		p.Cut()
		p.relays.Wait()
	})
	return p
}

// Cut closes every connection.
func (p *Proxy) Cut() { p.each((*Link).Cut) }

// Silence makes the connections that are open swallow all that is sent on them, for good.
func (p *Proxy) Silence() { p.each((*Link).Silence) }

// Blackhole is Silence for new connections too, until restore is called.
func (p *Proxy) Blackhole() (restore func()) {
	set := func(dark bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.dark = dark
	}
	set(true)
	p.Silence()
	return func() { set(false) }
}

// Delay holds each request up on its way to the database.
func (p *Proxy) Delay(by time.Duration) { p.latency.Store(int64(by)) }

// AtNextCommit calls a function just after the next commit of a pass has been
// sent on. The reply is kept back until it returns.
func (p *Proxy) AtNextCommit(act func(*Link)) { p.intercept.Store(&act) }

// Cut closes the connection. What the database was sent still reaches it.
func (l *Link) Cut() {
	_ = l.client.Close()
	_ = l.database.Close()
}

// Silence makes the connection swallow all that is sent on it, for good.
func (l *Link) Silence() { l.silent.Store(true) }

func (p *Proxy) each(act func(*Link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for link := range p.links {
		act(link)
	}
}

func (p *Proxy) connect(client net.Conn) {
	database, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	link := &Link{prepared: map[string][]byte{}, client: client, database: database}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links[link] = true
	link.silent.Store(p.dark)

	p.relays.Go(func() {
		link.relay(client, func(request []byte) { p.forward(link, request) })
		link.Cut()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, link)
	})
	p.relays.Go(func() {
		if link.relay(database, link.reply); !link.silent.Load() {
			link.Cut()
		}
	})
}

func (l *Link) relay(from net.Conn, pass func([]byte)) {
	buffer := make([]byte, 64<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		if !l.silent.Load() {
			pass(buffer[:n])
		}
	}
}

// What the proxy knows of PostgreSQL's protocol.
const (
	bindMessage  = "B"
	syncMessage  = "S\x00\x00\x00\x04"
	readyMessage = "Z\x00\x00\x00\x05" // and a byte, which is I outside a transaction
)

var preparing = regexp.MustCompile(`(stmtcache_\w+)\x00(begin|commit)\x00`)

// isCommit reports whether a request ends a transaction, or is one by itself.
func (l *Link) isCommit(request []byte) bool {
	for _, match := range preparing.FindAllSubmatch(request, -1) {
		l.prepared[string(match[2])] = bytes.Clone(match[1])
	}
	runs := func(statement string) bool {
		return l.prepared[statement] != nil && bytes.Contains(request, l.prepared[statement])
	}
	if bytes.HasPrefix(request, []byte(bindMessage)) && bytes.HasSuffix(request, []byte(syncMessage)) {
		return runs("commit") || !l.inTransaction.Load() && !runs("begin")
	}
	return bytes.HasSuffix(request, []byte("commit\x00"))
}

func (p *Proxy) forward(l *Link, request []byte) {
	time.Sleep(time.Duration(p.latency.Load()))
	l.commits = l.commits || bytes.Contains(request, []byte("unnest("))
	if l.isCommit(request) && l.commits {
		if act := p.intercept.Swap(nil); act != nil {
			l.replies.Lock()
			defer l.replies.Unlock()
			defer (*act)(l)
		}
	}
	_, _ = l.database.Write(request) // a broken connection fails the next read
}

func (l *Link) reply(reply []byte) {
	l.replies.Lock()
	defer l.replies.Unlock()
	if last := len(reply) - 1; bytes.HasSuffix(reply[:last], []byte(readyMessage)) {
		l.inTransaction.Store(reply[last] != 'I')
	}
	if !l.silent.Load() {
		_, _ = l.client.Write(reply)
	}
}
