// Package request holds the node type that calls an HTTP service.
//
// Run renders the request as a JSON value, which is stored with the job. Work
// sends that value and nothing else, so every attempt sends the same bytes.
package request

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	defaultTimeout         = 30 * time.Second
	defaultMaxResponseSize = 10 << 20
)

// The values of bodyType and responseType.
const (
	asJSON      = "json"
	asForm      = "form"
	asText      = "text"
	asMultipart = "multipart"
	asBase64    = "base64"
	asAuto      = "auto"
)

// New is the node type that sends an HTTP request through the client. ownURL is
// where Trellis itself is reached, if anywhere.
func New(client *egress.Client, ownURL string) instructions.Instruction {
	return define(client, ownURL, defaultTimeout)
}

func define(client *egress.Client, ownURL string, timeout time.Duration) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "request",
		Title:   "HTTP request",
		Summary: "Calls an HTTP service. Any status but 2xx fails the job, which keeps the reply.",
		Group:   instructions.GroupOutside,
		Pure:    true,
		Result: []instructions.Variable{
			{Value: "status", Label: "Status code"},
			{Value: "headers", Label: "Headers"},
			{Value: "body", Label: "Body"},
			{Value: "bodyEncoding", Label: "Body encoding (base64, if it is not text)"},
		},
	}, request{ResponseType: asAuto, client: client, ownURL: ownURL, timeout: timeout, sizeLimit: defaultMaxResponseSize})
}

type request struct {
	Method          instructions.Template `json:"method,omitzero" title:"Method" widget:"text" doc:"GET by default, or POST if there is a body."`
	URL             instructions.URL      `json:"url" title:"URL" doc:"An http or https address. Placeholders are escaped for their place."`
	Headers         instructions.Template `json:"headers,omitzero" title:"Headers" doc:"Values by name. A list repeats the header, and null leaves it out."`
	Query           instructions.Template `json:"query,omitzero" title:"Query" doc:"Values by name, added to the URL's own. A list repeats the name, and null leaves it out."`
	Body            instructions.Template `json:"body,omitzero" title:"Body" doc:"A structure, which is filled in and then encoded, or text."`
	BodyType        instructions.Literal  `json:"bodyType,omitzero" title:"Body type" enum:"json,form,text,multipart,base64" doc:"How to encode the body. By default it follows the Content-Type header, or else is JSON."`
	ResponseType    instructions.Literal  `json:"responseType,omitzero" title:"Response type" enum:"auto,json,text,base64" doc:"How to read the reply's body."`
	MaxResponseSize instructions.Template `json:"maxResponseSize,omitzero" title:"Largest reply" widget:"text" doc:"A size such as 500KB or 20MiB, counted after decompression. The default is 10MiB."`

	client    *egress.Client
	ownURL    string
	sizeLimit int64
	// timeout applies to a node that has none of its own.
	timeout time.Duration
	// writesHost is set if the author, and not data, named a Host header.
	writesHost bool
	// pattern is the body as written, if that is text with placeholders inside it.
	pattern string
}

func (r request) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	input, err := r.render(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return instructions.Work(input), nil
}

// render gives the request as it is stored, shown in history and sent.
func (r *request) render(call *instructions.Call) (map[string]any, error) {
	method, err := fill(call, "method", r.Method, r.renderMethod)
	if err != nil {
		return nil, err
	}
	address, authored, err := r.URL.Eval(call.Scope)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	query, err := fill(call, "query", r.Query, encodePairs)
	if err != nil {
		return nil, err
	}
	headers, err := fill(call, "headers", r.Headers, r.renderHeaders)
	if err != nil {
		return nil, err
	}
	body, err := r.fillBody(call.Scope, contentTypeOf(headers))
	if err != nil {
		return nil, fmt.Errorf("body: %w", err)
	}

	address.Fragment = ""
	if address.RawQuery != "" && query != "" && !strings.HasSuffix(address.RawQuery, "&") {
		address.RawQuery += "&"
	}
	address.RawQuery += query
	if headers[idempotencyKey] == nil || headers[idempotencyKey] == "" {
		headers[idempotencyKey] = call.IdempotencyKey()
	}
	input := map[string]any{"method": method, "url": address.String(), "headers": headers, "authoredHost": authored}
	if body.value != nil {
		headers["Content-Type"], input["body"], input["bodyType"] = body.contentType, body.value, body.kind
	}
	return input, nil
}

// fill evaluates a config field and renders its value.
func fill[T any](call *instructions.Call, field string, template instructions.Template, render func(any) (T, error)) (rendered T, _ error) {
	value, err := template.Eval(call.Scope)
	if err == nil {
		rendered, err = render(value)
	}
	if err != nil {
		return rendered, fmt.Errorf("%s: %w", field, err)
	}
	return rendered, nil
}

func (r *request) renderMethod(value any) (string, error) {
	switch {
	case r.Method.IsSet():
	case r.Body.IsSet():
		return http.MethodPost, nil
	default:
		return http.MethodGet, nil
	}
	text, isText := value.(string)
	method := strings.ToUpper(strings.TrimSpace(text))
	// A method has the grammar of a header's name. CONNECT opens a tunnel, and is no call.
	if !httpguts.ValidHeaderFieldName(method) || method == http.MethodConnect {
		got := variables.Kind(value)
		if isText {
			got = fmt.Sprintf("%.40q", text)
		}
		return "", fmt.Errorf("want a method such as GET or POST, got %s", got)
	}
	return method, nil
}
