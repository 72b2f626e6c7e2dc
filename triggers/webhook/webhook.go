// Package webhook is the trigger that starts a workflow when its URL is posted to.
// It decides who may post and what the workflow is given; package api reads the
// request and writes the reply.
package webhook

import (
	"context"
	"net/http"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/triggers"
)

// Type is the trigger's name.
const Type = "webhook"

// Path is where hooks are served, each under its workflow's key.
const Path = "/hooks/"

// New gives the trigger.
func New() triggers.Trigger {
	return triggers.Define(triggers.Description{
		Type:    Type,
		Title:   "Webhook",
		Summary: "Starts the workflow on a POST to /hooks/<key>, with the parsed body as its input. A sync workflow answers the caller.",
		Single:  true,
		Context: []instructions.Variable{
			{Value: "headers", Label: "Headers, by lower-case name"},
			{Value: "query", Label: "Query parameters"},
			{Value: "raw", Label: "The body as it was received"},
			{Value: "rawEncoding", Label: "Encoding of raw (base64, if it is not text)"},
		},
	}, Config{})
}

// Config is a webhook's settings.
type Config struct {
	Auth      Auth                  `json:"auth,omitzero" title:"Authentication" doc:"Who may post. By default, whoever is signed in to the API."`
	DedupeKey instructions.Template `json:"dedupeKey,omitzero" title:"Delivery key" widget:"text" doc:"What names a delivery, such as <<input.id>>; a repeat starts nothing. By default the signature scheme's own id, or else the Idempotency-Key header."`
}

// Request is a POST to a hook. Its functions may be called more than once, and
// are not called until they are needed, so that a stranger's body is never parsed.
type Request interface {
	Header() http.Header
	// SignedIn reports whether the API's own sign-in lets the caller start workflows.
	SignedIn() bool
	// Body gives the bytes as they were received.
	Body() ([]byte, error)
	// Parse gives the body and the query as values.
	Parse() (body any, query map[string]any, err error)
}

// Prepare implements triggers.Preparer.
func (c *Config) Prepare() error { return c.Auth.prepare() }

// State is how a hook stands.
type State struct {
	Path string `json:"path"`
	Auth string `json:"auth"`
	// Closed says why nobody can post to it.
	Closed string `json:"closed,omitzero"`
}

// State implements triggers.Reporter.
func (c *Config) State(_ context.Context, host triggers.Host, subscription *triggers.Subscription) (any, error) {
	state := State{Path: Path + subscription.Workflow, Auth: c.Auth.Type}
	if _, err := c.Auth.credential(host.Subscriptions().Env); err != nil {
		state.Closed = err.Error()
	}
	return state, nil
}
