package egress

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	maxIdleConns   = 1024
	idleTimeout    = 90 * time.Second
	maxHeaderBytes = 256 << 10
)

// Client sends HTTP requests under a policy. It is safe for concurrent use.
//
// It ignores the proxy variables: behind a proxy, the address that is dialled
// says nothing of the host that is reached.
type Client struct {
	// Addresses are checked only when dialling, so a connection to an authored
	// host must never be in reach of any other request.
	trusted, guarded pool
	authored, other  http.Client
	policy           Policy
}

// NewClient makes a client, which should be closed when it is no longer needed.
func NewClient(policy Policy) *Client {
	c := &Client{policy: policy, trusted: newPool(policy, true), guarded: newPool(policy, false)}
	c.authored = http.Client{Transport: router{home: c.trusted, away: c.guarded}, CheckRedirect: followRedirect}
	c.other = http.Client{Transport: router{home: c.guarded, away: c.guarded}, CheckRedirect: followRedirect}
	return c
}

// Do sends a request and follows its redirects. Authored says that the
// workflow's author, rather than its data, chose the host. The errors do not
// quote the URL, which may hold a secret.
//
// When a kept-alive connection breaks, net/http sends a GET, or any request with
// an Idempotency-Key, a second time. A request with Close set is sent at most
// once: it gets a new connection of its own.
func (c *Client) Do(req *http.Request, authored bool) (*http.Response, error) {
	client := &c.other
	if authored {
		client = &c.authored
	}
	return do(client, req)
}

func do(client *http.Client, req *http.Request) (*http.Response, error) {
	resp, err := client.Do(req)
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return nil, quoting.Err
	}
	return resp, err
}

// Deliver sends a request to a host that comes from data, and follows no
// redirect, which could turn a POST into a GET that seems to succeed.
func (c *Client) Deliver(req *http.Request) (*http.Response, error) {
	once := c.other
	once.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return do(&once, req)
}

// Policy gives the policy that the client keeps to.
func (c *Client) Policy() Policy { return c.policy }

// Close closes the connections that are not in use.
func (c *Client) Close() {
	c.trusted.close()
	c.guarded.close()
}

// pool holds the connections of one level of trust.
type pool struct{ keptAlive, singleUse *http.Transport }

func newPool(policy Policy, authored bool) pool {
	transport := func() *http.Transport {
		return &http.Transport{
			DialContext:            policy.Dialer(authored).DialContext,
			TLSHandshakeTimeout:    connectTimeout,
			MaxIdleConns:           maxIdleConns,
			MaxIdleConnsPerHost:    maxIdleConns,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
		}
	}
	p := pool{transport(), transport()}
	p.keptAlive.ForceAttemptHTTP2 = true
	// Without pings, every request to a host would go on using a connection that has died quietly.
	p.keptAlive.HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second}
	// This one stays on HTTP/1, since HTTP/2 repeats a request after some stream errors.
	p.singleUse.DisableKeepAlives = true
	return p
}

func (p pool) close() {
	p.keptAlive.CloseIdleConnections()
	p.singleUse.CloseIdleConnections()
}

// router sends a request through one pool until a redirect leads to another
// origin, and through the other from then on.
type router struct{ home, away pool }

func (r router) RoundTrip(req *http.Request) (*http.Response, error) {
	pool := r.home
	if leftOrigin(req) {
		pool = r.away
	}
	transport := pool.keptAlive
	if req.Close {
		transport = pool.singleUse
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		if req.Response != nil {
			err = fmt.Errorf("redirected to %s: %w", req.URL.Host, err)
		}
		return nil, err
	}
	if err := checkReply(resp); err != nil {
		_ = resp.Body.Close()
		return nil, err
	}
	return resp, nil
}

func checkReply(resp *http.Response) error {
	switch {
	case resp.StatusCode == http.StatusSwitchingProtocols:
		// Its body would be the bare connection, which no deadline reaches.
		return errors.New("the server switched to another protocol")
	case resp.StatusCode/100 == 3:
		// net/http's own message would quote the address.
		if _, err := url.Parse(resp.Header.Get("Location")); err != nil {
			return errors.New("the server redirected to an address that is not valid")
		}
	}
	return nil
}
