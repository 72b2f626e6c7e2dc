package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/signature"
)

// Webhook is where a starter wants its notices sent.
type Webhook struct {
	URL    string `json:"url" doc:"It must be public, or among the server's --allow-hosts."`
	Secret string `json:"secret,omitzero" doc:"whsec_ and then 24 to 64 bytes in base64. By default the workflow's signing secret."`
}

// NoticeType says what a [Notice] tells.
type NoticeType string

// The types of notice.
const (
	NoticeRequest      NoticeType = "request"
	NoticeNotification NoticeType = "notification"
	NoticeCallback     NoticeType = "callback" // the execution has finished
)

// Notice is something that an execution has told its starter. Secrets in it are masked.
type Notice struct {
	ID           string     `json:"id" doc:"The same each time that it is delivered or read."`
	Type         NoticeType `json:"type" enum:"request,notification,callback"`
	Timestamp    time.Time  `json:"timestamp"`
	Conversation string     `json:"conversation,omitzero"`
	Started      string     `json:"started" doc:"The execution that the starter started."`
	Execution    string     `json:"execution" doc:"The execution that speaks: that one, or one under it."`
	Workflow     string     `json:"workflow"`
	Node         string     `json:"node,omitzero"`
	Name         string     `json:"name,omitzero" doc:"The name of the request or notification."`

	Request string         `json:"request,omitzero" doc:"The id to answer a request by."`
	Message string         `json:"message,omitzero"`
	Schema  jsontext.Value `json:"schema,omitzero" doc:"The JSON Schema of a request's answer."`

	Value jsontext.Value `json:"value,omitzero" doc:"What a notification says."`

	Status jobs.ExecutionStatus `json:"status,omitzero" doc:"In a callback, the final status."`
	Output jsontext.Value       `json:"output,omitzero"`
	Error  *Failure             `json:"error,omitzero"`
}

// NoticePage is a stretch of a stream of notices.
type NoticePage struct {
	Items []Notice `json:"items"`
	Next  Cursor   `json:"next" doc:"The cursor to go on from, even if there were no items."`
	Ended bool     `json:"ended,omitzero" doc:"Set when an execution's stream has no more to come."`
}

// NoticeFilter names a stream: that of a conversation, or else of an execution and those under it.
type NoticeFilter struct {
	Conversation, Execution string
	Page
}

// Notices reads a stream from the filter's cursor. If there is nothing new, it
// waits up to the given time for something.
func (c *Client) Notices(ctx context.Context, filter NoticeFilter, wait time.Duration) (NoticePage, error) {
	path, query := executionPath(filter.Execution), filter.query()
	if filter.Conversation != "" {
		path = "/v1/conversations/" + url.PathEscape(filter.Conversation)
	}
	if wait > 0 {
		query.Set("wait", wait.String())
	}
	return call[NoticePage](ctx, c, http.MethodGet, path+"/notices", query, nil)
}

// Question is a request that is waiting for its answer.
type Question struct {
	Execution string         `json:"execution"`
	Request   string         `json:"request" doc:"The id to answer it by."`
	Node      string         `json:"node"`
	Name      string         `json:"name"`
	Message   string         `json:"message"`
	Schema    jsontext.Value `json:"schema,omitzero" doc:"The JSON Schema of the answer."`
	AskedAt   time.Time      `json:"askedAt"`
}

// Requests lists the open requests of an execution and of those under it.
func (c *Client) Requests(ctx context.Context, id string) ([]Question, error) {
	list, err := call[List[Question]](ctx, c, http.MethodGet, executionPath(id)+"/requests", nil, nil)
	return list.Items, err
}

// ProvideRequest is the body that answers a request.
type ProvideRequest struct {
	Answer any `json:"answer"`
}

// Provide answers an open request, given by its id or its name, of the execution that asked it.
func (c *Client) Provide(ctx context.Context, id, request string, answer any) (Execution, error) {
	return call[Execution](ctx, c, http.MethodPost, executionPath(id)+"/requests/"+url.PathEscape(request), nil, &ProvideRequest{answer})
}

// WebhookState is how the sending of an execution's notices stands.
type WebhookState struct {
	Undelivered int        `json:"undelivered"`
	Failures    int        `json:"failures" doc:"The failed attempts at the first of them."`
	Error       string     `json:"error,omitzero" doc:"Why the last attempt failed."`
	NextAt      *time.Time `json:"nextAt,omitzero"`
	GivenUp     bool       `json:"givenUp,omitzero"`
}

// WebhookState reads how the sending of an execution's notices stands.
func (c *Client) WebhookState(ctx context.Context, id string) (WebhookState, error) {
	return call[WebhookState](ctx, c, http.MethodGet, executionPath(id)+"/webhook", nil, nil)
}

// SigningSecret signs the notices of a workflow's executions, unless their start gave its own.
type SigningSecret struct {
	Secret string `json:"secret"`
}

// SigningSecret reads a workflow's signing secret.
func (c *Client) SigningSecret(ctx context.Context, key string) (string, error) {
	reply, err := call[SigningSecret](ctx, c, http.MethodGet, workflowPath(key)+"/signing-secret", nil, nil)
	return reply.Secret, err
}

// ErrSignature is the error for a delivery that was not signed with the secret in the last five minutes.
var ErrSignature = errors.New("the delivery's signature is missing, wrong or too old")

// VerifyNotice checks a webhook's signature over its body as received, and decodes it.
func VerifyNotice(secret string, header http.Header, body []byte) (notice Notice, _ error) {
	key, err := signature.Key(secret)
	if err != nil {
		return notice, err
	}
	if claim := signature.Standard(header); !claim.Recent(time.Now(), signature.Tolerance) || !claim.Holds(key, body) {
		return notice, ErrSignature
	}
	if err := json.Unmarshal(body, &notice); err != nil {
		return notice, fmt.Errorf("reading the notice: %w", err)
	}
	return notice, nil
}
