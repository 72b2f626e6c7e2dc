package webhook

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/signature"
	"github.com/trellis-workflow/trellis/variables"
)

// ErrRefused is all that a caller without the right credential is told.
var ErrRefused = errors.New("there is no such hook, or the request lacks its credential")

// The values of Auth.Type.
const (
	byToken    = "token"
	byBasic    = "basic"
	byStandard = "standard-webhooks"
	byGitHub   = "github"
	byStripe   = "stripe"
	byNothing  = "none"
)

// Auth says who may post to a hook.
type Auth struct {
	Type      string                `json:"type,omitzero" title:"Type" enum:"token,basic,standard-webhooks,github,stripe,none" doc:"token by default. With none, anyone who knows the workflow's key can start it."`
	Token     instructions.Literal  `json:"token,omitzero" title:"Token" widget:"secret" doc:"For token: the hook's own, as <<env.NAME>>, in place of the API's sign-in."`
	Header    instructions.Literal  `json:"header,omitzero" title:"Token header" doc:"For token: the header that holds it, in place of Authorization: Bearer."`
	Username  instructions.Template `json:"username,omitzero" title:"User name" widget:"text" doc:"For basic."`
	Password  instructions.Literal  `json:"password,omitzero" title:"Password" widget:"secret" doc:"For basic, as <<env.NAME>>."`
	Secret    instructions.Literal  `json:"secret,omitzero" title:"Signing secret" widget:"secret" doc:"For standard-webhooks, github and stripe, as <<env.NAME>>."`
	Tolerance nodes.Duration        `json:"tolerance,omitzero" title:"Tolerance" doc:"For standard-webhooks and stripe: how far a signed timestamp may be from now. The default is 5m."`

	// variable names the stored variable that holds the token, password or secret.
	variable string
}

// secretReference is a placeholder and no more, so that no part of a secret is in the file.
var secretReference = regexp.MustCompile(`^\s*(?:<<|\{\{)\s*\$?env\.(\w+)\s*(?:>>|\}\})\s*$`)

func (a *Auth) prepare() error {
	a.Type = cmp.Or(a.Type, byToken)
	var problems nodes.Problems
	report := func(field, message, suggestion string) {
		problems = append(problems, nodes.Problem{Path: instructions.ConfigPath.Field("auth").Field(field), Message: message, Suggestion: suggestion})
	}
	for _, field := range []struct {
		name            string
		given, required bool
		secret          instructions.Literal
		types           []string
	}{
		{"token", a.Token != "", a.Header != "", a.Token, []string{byToken}},
		{"header", a.Header != "", false, "", []string{byToken}},
		{"username", a.Username.IsSet(), true, "", []string{byBasic}},
		{"password", a.Password != "", true, a.Password, []string{byBasic}},
		{"secret", a.Secret != "", true, a.Secret, []string{byStandard, byGitHub, byStripe}},
		{"tolerance", a.Tolerance != 0, false, "", []string{byStandard, byStripe}},
	} {
		applies, reference := slices.Contains(field.types, a.Type), secretReference.FindStringSubmatch(string(field.secret))
		switch {
		case field.given && !applies:
			report(field.name, "auth of the type "+a.Type+" has no "+field.name, "it is for "+strings.Join(field.types, ", "))
		case !field.given && applies && field.required:
			report(field.name, "is required", "")
		case reference != nil:
			a.variable = reference[1]
		case field.secret != "":
			report(field.name, "a secret cannot be written in a workflow", "store it as a secret variable, and write <<env.NAME>>")
		}
	}
	if a.Header != "" && !httpguts.ValidHeaderFieldName(string(a.Header)) {
		report("header", "is not the name of a header", "write one such as X-Gitlab-Token")
	}
	return problems.Err()
}

// credential gives what a caller must hold. Without it the hook is closed.
func (a *Auth) credential(env map[string]any) (string, error) {
	if a.variable == "" {
		return "", nil
	}
	secret := strings.TrimSpace(variables.Text(env[a.variable]))
	if env[a.variable] == nil || secret == "" {
		return "", fmt.Errorf("the variable %s is not set", a.variable)
	}
	switch a.Type {
	case byBasic:
		name, err := a.Username.Eval(variables.Values{variables.Env: env})
		if err != nil || name == nil {
			return "", errors.New("the user name needs a variable that is not set")
		}
		return variables.Text(name) + ":" + secret, nil
	case byStandard:
		key, err := signature.Key(secret)
		if err != nil {
			return "", fmt.Errorf("the variable %s is not whsec_ and then base64", a.variable)
		}
		return string(key), nil
	}
	return secret, nil
}

// Admit gives ErrRefused unless the request may start the workflow. Any other
// error is from reading the body.
func (c *Config) Admit(request Request, env map[string]any, now time.Time) error {
	a, header := &c.Auth, request.Header()
	credential, err := a.credential(env)
	if err != nil {
		return ErrRefused
	}
	var admitted bool
	switch {
	case a.Type == byNothing:
		admitted = true
	case a.Type == byToken && a.Token == "":
		admitted = request.SignedIn()
	case a.Type == byToken:
		admitted = same(a.tokenIn(header), credential)
	case a.Type == byBasic:
		name, password, _ := (&http.Request{Header: header}).BasicAuth()
		admitted = same(name+":"+password, credential)
	default:
		return a.verify(request, credential, now)
	}
	if !admitted {
		return ErrRefused
	}
	return nil
}

func (a *Auth) tokenIn(header http.Header) string {
	if a.Header != "" {
		return header.Get(string(a.Header))
	}
	if scheme, token, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// same compares hashes, so that the time taken tells nothing, not even a length.
func same(given, wanted string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(wanted))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
