package webhook

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/signature"
	"github.com/trellis-workflow/trellis/triggers"
	"github.com/trellis-workflow/trellis/variables"
)

// Firing gives what a request that has been admitted starts its workflow with.
func (c *Config) Firing(subscription *triggers.Subscription, request Request, env map[string]any) (triggers.Firing, error) {
	input, query, err := request.Parse()
	if err != nil {
		return triggers.Firing{}, err
	}
	raw, err := request.Body()
	if err != nil {
		return triggers.Firing{}, err
	}
	headers := make(map[string]any, len(request.Header()))
	for name, values := range request.Header() {
		headers[strings.ToLower(name)] = strings.ToValidUTF8(strings.Join(values, ", "), "\uFFFD")
	}
	firing := triggers.Firing{Input: input, Context: map[string]any{"headers": headers, "query": query}}
	if utf8.Valid(raw) {
		firing.Context["raw"] = string(raw)
	} else {
		firing.Context["raw"], firing.Context["rawEncoding"] = base64.StdEncoding.EncodeToString(raw), "base64"
	}

	// Before the masking, which would make all deliveries look the same.
	key, err := c.deliveryKey(request.Header(), firing, env)
	if key != "" {
		firing.ID = subscription.ID(key)
	}
	for name := range headers {
		if IsCredential(name) || strings.EqualFold(name, string(c.Auth.Header)) {
			headers[name] = secrets.Placeholder
		}
	}
	return firing, err
}

// deliveryKey gives what is the same when a delivery is repeated, or "".
func (c *Config) deliveryKey(header http.Header, firing triggers.Firing, env map[string]any) (string, error) {
	if !c.DedupeKey.IsSet() {
		return cmp.Or(c.Auth.deliveryID(header, firing.Input), header.Get("Idempotency-Key")), nil
	}
	key, err := c.DedupeKey.Eval(firing.Scope(env))
	if err != nil || key == nil || key == "" {
		// The cause is left out, since it may quote a variable.
		return "", nodes.Problems{{Message: "the request lacks the value by which this hook knows a repeated delivery", Suggestion: "see the trigger's dedupeKey"}}
	}
	return variables.Text(key), nil
}

func (a *Auth) deliveryID(header http.Header, input any) (id string) {
	switch a.Type {
	case byStandard:
		id = signature.Header(header, "Id")
	case byGitHub:
		id = header.Get("X-Github-Delivery")
	case byStripe:
		event, _ := input.(map[string]any)
		id, _ = event["id"].(string)
	}
	return id
}

// IsCredential reports whether a header's name, in lower case, is one that senders
// and proxies give to credentials. A signature is one: it lets a delivery be replayed.
func IsCredential(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
		switch word {
		case "authorization", "authentication", "auth", "cookie", "credential", "credentials", "password", "secret",
			"signature", "hmac", "token", "accesstoken", "apikey", "jwt", "assertion", "session":
			return true
		case "key":
			if !strings.Contains(name, "idempotency") && name != "x-event-key" { // Bitbucket's name for the kind of event
				return true
			}
		}
	}
	return false
}
