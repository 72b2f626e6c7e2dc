// Package client calls a Trellis server over HTTP, and defines the types that
// pass between the two.
//
// Users' values come back as [jsontext.Value], so that numbers keep every digit
// until the caller decodes them into a type of its own. What a server refuses
// comes back as a [*Problem].
package client

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Client calls one server. It is safe for concurrent use. It sets no time limit
// of its own, so give each call a context that has one.
type Client struct {
	server        string
	authorization string
	http          *http.Client
}

// Option changes how a [Client] works.
type Option func(*Client)

// WithHTTPClient sends the requests through the given client.
func WithHTTPClient(client *http.Client) Option {
	return func(c *Client) { c.http = client }
}

// New makes a client for the server at a URL such as http://127.0.0.1:7420.
func New(server, token string, options ...Option) *Client {
	c := &Client{
		server:        strings.TrimRight(server, "/"),
		authorization: "Bearer " + strings.TrimSpace(token),
		http: &http.Client{
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second},
			// Following a redirect can turn a write into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	for _, option := range options {
		option(c)
	}
	return c
}

// call makes a request and decodes its reply.
func call[Reply any](ctx context.Context, c *Client, method, path string, query url.Values, body any) (Reply, error) {
	var reply Reply
	request, err := c.newRequest(ctx, method, path, query, body)
	if err != nil {
		return reply, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return reply, readProblem(response)
	}
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusNoContent {
		err = json.Unmarshal(data, &reply)
	}
	if err != nil {
		return reply, fmt.Errorf("reading the reply to %s %s: %w", method, request.URL.Redacted(), err)
	}
	return reply, nil
}

// workflowFile is a body that is sent as it is.
type workflowFile []byte

// ValueOptions are those with which the SDK encodes and decodes its callers' values. As in
// encoding/json, a Number is written as a number, and a [time.Duration] as its nanoseconds.
var ValueOptions = json.JoinOptions(
	json.WithMarshalers(json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return []byte(n), nil })),
	json.WithUnmarshalers(json.UnmarshalFunc(func(data []byte, n *stdjson.Number) error { return stdjson.Unmarshal(data, n) })),
	jsonv1.FormatDurationAsNano(true),
)

func (c *Client) newRequest(ctx context.Context, method, path string, query url.Values, body any) (_ *http.Request, err error) {
	if !strings.Contains(c.server, "://") {
		return nil, fmt.Errorf("the server's address %q must begin with http:// or https://", c.server)
	}
	header := http.Header{"Authorization": {c.authorization}}
	if with, ok := body.(keyed); ok {
		if body = with.body; with.key != "" {
			header.Set("Idempotency-Key", with.key)
		}
	}
	var data []byte
	switch body := body.(type) {
	case nil:
	case workflowFile:
		header.Set("Content-Type", "application/yaml")
		data = body
	default:
		header.Set("Content-Type", "application/json")
		if data, err = json.Marshal(body, ValueOptions); err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.server+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header, request.URL.RawQuery = header, query.Encode()
	return request, nil
}
