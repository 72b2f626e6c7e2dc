package request

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func (r request) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	// The processor has already applied a timeout that the node has.
	if call.Node.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	input, _ := call.Event.Value.(map[string]any)
	req, err := newRequest(ctx, input)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("the stored request cannot be sent: %w", err)
	}
	// This keeps net/http from sending it again of its own accord.
	req.Close = call.Node.AtMostOnce
	if req.Header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(req.Header))
	}
	if r.mayStartWorkflow(req) {
		req.Header.Set(jobs.ChainHeader, strings.Join(call.Chain, " "))
	}

	outcome, err := r.exchange(req, input["authoredHost"] == true, call)
	switch {
	case err == nil:
		return outcome, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		limit := cmp.Or(time.Duration(call.Node.Timeout), r.timeout)
		err = fmt.Errorf("no full reply within %s; give the node a longer timeout: %w", limit, ctx.Err())
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the connection closed before the reply was complete: %w", err)
	}
	return instructions.Outcome{}, fmt.Errorf("%s: %w", describe(req), err)
}

func (r *request) exchange(req *http.Request, authored bool, call *instructions.Call) (instructions.Outcome, error) {
	resp, err := r.client.Do(req, authored)
	if err != nil {
		return instructions.Outcome{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.Request.Response != nil {
		call.Logf("redirected, and ended as %s", describe(resp.Request))
	}
	data, err := readBody(resp, r.sizeLimit)
	if err != nil {
		return instructions.Outcome{}, err
	}
	outcome := r.judge(req, resp, data)
	outcome.RetryAfter = retryAfter(resp.Header, call.Now)
	return outcome, nil
}

// newRequest makes the request that render described.
func newRequest(ctx context.Context, input map[string]any) (*http.Request, error) {
	method, _ := input["method"].(string)
	address, _ := input["url"].(string)
	headers, _ := input["headers"].(map[string]any)

	var body io.Reader
	if kind, ok := input["bodyType"].(string); ok {
		data, err := encodeBody(payload{input["body"], kind, contentTypeOf(headers)})
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, errors.New("its method or URL is not valid") // the cause would quote the URL
	}
	for name, value := range headers {
		for item := range repeats(value) {
			req.Header[name] = append(req.Header[name], variables.Text(item))
		}
	}
	if host, ok := headers["Host"].(string); ok {
		req.Host = host
	}
	return req, nil
}

// describe names a request in a message. Any part of a URL but its origin may hold a secret.
func describe(req *http.Request) string {
	return req.Method + " " + req.URL.Scheme + "://" + req.URL.Host
}
