package respond

import (
	"context"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	contentType = "Content-Type"
	typeJSON    = "application/json"
	typeText    = "text/plain; charset=utf-8"
)

// Response is the node type that answers a webhook.
func Response() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:     responseType,
		Title:    "Response",
		Summary:  "Answers a sync workflow's webhook with a status, headers and a body, and completes the execution.",
		Group:    instructions.GroupControl,
		Pure:     true,
		SyncOnly: true,
	}, response{Status: http.StatusOK})
}

type response struct {
	Status  int                   `json:"status" title:"Status code" minimum:"200" maximum:"599"`
	Headers map[string]any        `json:"headers,omitzero" title:"Headers" doc:"Values by name; null leaves one out. Content-Type may be JSON, plain text, CSV or XML, and never HTML."`
	Body    instructions.Template `json:"body,omitzero" title:"Body" doc:"Text is sent as plain text and anything else as JSON, unless Content-Type says otherwise."`
}

func (r *response) Prepare(instructions.Site) error {
	if _, err := checkHeaders(r.Headers); err != nil {
		return instructions.Invalid("headers", "%v", err)
	}
	return nil
}

func (r response) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	headers, err := checkHeaders(r.Headers)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("headers: %w", err)
	}
	result := map[string]any{"status": r.Status, "headers": headers}
	if r.Body.IsSet() {
		label, _ := headers[contentType].(string)
		if result["body"], err = r.Body.EvalBody(call.Scope, mediaOf(label)); err != nil {
			return instructions.Outcome{}, fmt.Errorf("body: %w", err)
		}
	}
	outcome := instructions.Resolve(result)
	outcome.End = true
	return outcome, nil
}

// checkHeaders gives the headers as text, by their canonical names.
func checkHeaders(given map[string]any) (map[string]any, error) {
	headers := make(map[string]any, len(given))
	for _, written := range slices.Sorted(maps.Keys(given)) {
		name, value := http.CanonicalHeaderKey(written), variables.Text(given[written])
		switch {
		case given[written] == nil:
			continue
		case !httpguts.ValidHeaderFieldName(name):
			return nil, fmt.Errorf("%.60q is not the name of a header", name)
		case reserved(name):
			return nil, fmt.Errorf("a workflow cannot set %s", name)
		case !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("%s holds a line break or another control character", name)
		case name == contentType && !isJSON(value) && !slices.Contains([]string{"text/plain", "text/csv", "text/xml", "application/xml"}, mediaOf(value)):
			return nil, fmt.Errorf("%s must be JSON, plain text, CSV or XML, because hooks share their origin with the admin pages", name)
		}
		headers[name] = value
	}
	return headers, nil
}

// reserved reports whether a header frames the reply, or has a hold on the origin
// that the admin pages are served from.
func reserved(name string) bool {
	switch name {
	case "Connection", "Content-Encoding", "Content-Length", "Keep-Alive", "Trailer", "Transfer-Encoding", "Upgrade",
		"Alt-Svc", "Clear-Site-Data", "Content-Security-Policy", "Nel", "Refresh", "Report-To", "Set-Cookie",
		"Strict-Transport-Security", "X-Accel-Redirect", "X-Content-Type-Options", "X-Sendfile":
		return true
	}
	return false
}

// mediaOf gives "" for a list of types, of which a browser would take the last.
func mediaOf(header string) string {
	if media, _, err := mime.ParseMediaType(header); err == nil {
		return media
	}
	return ""
}

func isJSON(header string) bool {
	media := mediaOf(header)
	return media == typeJSON || strings.HasSuffix(media, "+json")
}

// Reply is the HTTP reply that a response node asked for.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// replyOf reads a response node's result.
func replyOf(result any) *Reply {
	fields, _ := result.(map[string]any)
	headers, _ := fields["headers"].(map[string]any)
	reply := &Reply{Header: make(http.Header, len(headers)+1)}
	reply.Status, _ = fields["status"].(int)
	for name, value := range headers {
		reply.Header.Set(name, variables.Text(value))
	}
	body, hasBody := fields["body"]
	if !hasBody {
		return reply
	}
	text, isText := body.(string)
	label := typeJSON
	if isText && !isJSON(reply.Header.Get(contentType)) {
		reply.Body, label = []byte(text), typeText
	} else {
		reply.Body, _ = variables.Encode(body) // it was stored as JSON
	}
	if reply.Header.Get(contentType) == "" {
		reply.Header.Set(contentType, label)
	}
	return reply
}
