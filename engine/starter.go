package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/netip"
	"net/url"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/signature"
	"github.com/trellis-workflow/trellis/variables"
)

// Webhook is where a starter wants its notices sent.
type Webhook = client.Webhook

// Limits on a webhook, in bytes. Those on the key are the specification's.
const (
	MaxWebhookURLLength = 2000
	minWebhookKey       = 24
	maxWebhookKey       = 64
)

// starterOf gives the starter of a new execution, or nil if it names neither a conversation nor a URL.
func (e *Engine) starterOf(request *StartRequest) (*jobs.Starter, error) {
	if request.Conversation == "" && request.Webhook == nil {
		return nil, nil
	}
	starter := &jobs.Starter{Conversation: request.Conversation, Execution: request.ID, Workflow: request.Workflow}
	problems := checkConversation(request.Conversation)
	if request.Webhook != nil {
		key, wrong := e.webhookKey(request.Workflow, request.Webhook.Secret)
		problems = append(append(problems, e.checkWebhookURL(request.Webhook.URL)...), wrong...)
		starter.Webhook = webhookTarget{request.Webhook.URL, key}.seal(e.store.Key())
	}
	return starter, problems.Err()
}

func checkConversation(conversation string) nodes.Problems {
	if conversation == "." || conversation == ".." {
		return invalid("conversation", "%s cannot be a conversation, because a URL cannot hold it", conversation)
	}
	return checkText("conversation", conversation, MaxIDLength)
}

func (e *Engine) checkWebhookURL(text string) nodes.Problems {
	const path = "webhook.url"
	if problems := checkText(path, text, MaxWebhookURLLength); problems != nil {
		return problems
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return invalid(path, "must be an http:// or https:// URL")
	}
	// A name is checked each time that it is dialled; an address can be refused now.
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		if err := e.egress.Policy().Check(address, false); err != nil {
			return invalid(path, "%v", err)
		}
	}
	return nil
}

func (e *Engine) webhookKey(workflow, secret string) ([]byte, nodes.Problems) {
	if secret == "" {
		return e.signingKey(workflow), nil
	}
	key, err := signature.Key(secret)
	if err != nil || len(key) < minWebhookKey || len(key) > maxWebhookKey {
		return nil, invalid("webhook.secret", "must be whsec_ and then %d to %d bytes in base64", minWebhookKey, maxWebhookKey)
	}
	return key, nil
}

// signingKey is each workflow's own, so that a token kept to one cannot forge another's notices.
func (e *Engine) signingKey(workflow string) []byte {
	key := sha256.Sum256(e.store.Key().Seal("signing secret", []byte(workflow)))
	return key[:]
}

// SigningSecret gives the secret that signs a workflow's notices, unless a start gives its own.
func (e *Engine) SigningSecret(ctx context.Context, workflow string) (string, error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return "", err
	}
	if _, err := e.catalog.view().lastVersion(workflow); err != nil {
		return "", err
	}
	return signature.Secret(e.signingKey(workflow)), nil
}

// sameStarter gives the starter of an execution that carries on from another, as a retry does.
func sameStarter(earlier *jobs.Starter, id, workflow string) *jobs.Starter {
	if earlier == nil {
		return nil
	}
	return &jobs.Starter{Conversation: earlier.Conversation, Execution: id, Workflow: workflow, Webhook: earlier.Webhook}
}

// OpenRequest is a request, and the execution that is waiting for its answer.
type OpenRequest struct {
	Execution string
	jobs.Request
}

// MaxRequestsListed bounds what Requests gives, and the executions that it looks in.
const MaxRequestsListed = 1000

// Requests lists the open requests of an execution, and then of those under it.
func (e *Engine) Requests(ctx context.Context, id string) (list []OpenRequest, _ error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	under, err := e.store.Descendants(ctx, id, MaxRequestsListed)
	if err != nil {
		return nil, err
	}
	for _, asker := range append([]string{id}, under...) {
		open, err := e.store.OpenRequests(ctx, asker)
		if err != nil && (asker == id || !errors.Is(err, ErrNotFound)) {
			return nil, orUnknown(id, err)
		}
		for _, request := range open {
			if list = append(list, OpenRequest{asker, request}); len(list) == MaxRequestsListed {
				return list, nil
			}
		}
	}
	return list, nil
}

// Provide answers an execution's open request, given by its id or else its name.
// Once it returns without an error the answer survives any crash. One that fails
// the request's schema changes nothing, and a second one gets ErrConflict.
func (e *Engine) Provide(ctx context.Context, id, request string, answer any) (jobs.Execution, error) {
	if err := checkID(id); err != nil {
		return jobs.Execution{}, err
	}
	answer, err := variables.Normalize(answer)
	if err != nil {
		return jobs.Execution{}, invalid("answer", "%v", err)
	}
	reply := e.runners.ask(ctx, id, &event{apply: func(ctx context.Context, r *runner) error {
		if status := r.process.Execution().Status; status.Final() {
			return conflict("the execution has already finished, as %s", status)
		}
		if err := r.version.runnable(); err != nil {
			return err
		}
		return r.process.Provide(ctx, request, answer)
	}})
	if problems, refused := errors.AsType[nodes.Problems](reply.err); refused {
		return jobs.Execution{}, problems.Under("answer")
	}
	switch err := reply.err; {
	case errors.Is(err, processor.ErrNoRequest):
		return jobs.Execution{}, notFound("execution %s has no open request %.200q", id, request)
	case errors.Is(err, processor.ErrRequestClosed), errors.Is(err, processor.ErrRequestAmbiguous):
		return jobs.Execution{}, conflict("%v", err)
	}
	return e.masked(reply.execution), orUnknown(id, reply.err)
}
