package api

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// identify finds out who is calling, by their token or else their session.
func (s *server) identify(c *call) (err error) {
	detail := "a token is required; send it in the header Authorization: Bearer TOKEN"
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && token != "" {
		c.caller, err = s.gate.ByToken(c.r.Context(), strings.TrimSpace(token))
		detail = "the token is not one that this server knows"
	} else if session := s.cookie(c, sessionCookie); session != "" {
		if err := s.checkOrigin(c); err != nil {
			return err
		}
		c.caller, err = s.gate.BySession(c.r.Context(), session)
		detail = "the session has ended; sign in again"
	} else {
		err = accounts.ErrUnknownCaller
	}
	if errors.Is(err, accounts.ErrUnknownCaller) {
		return c.unauthorized(detail)
	}
	return err
}

func (c *call) unauthorized(detail string) error {
	c.w.Header().Set("WWW-Authenticate", `Bearer realm="Trellis"`)
	return refuse(http.StatusUnauthorized, detail)
}

// checkOrigin keeps another site's page from making a browser change anything.
func (s *server) checkOrigin(c *call) error {
	if s.origins.Check(c.r) != nil {
		return refuse(http.StatusForbidden, "a page on another site may not make this call with a session; use a token")
	}
	return nil
}

// admit identifies the caller, who must have the route's role, and reads the query.
func (s *server) admit(route *route, c *call) error {
	if err := s.identify(c); err != nil {
		return err
	}
	if err := c.needs(route.role); err != nil {
		return err
	}
	if err := c.query.parse(c.r.URL.RawQuery, route.query); err != nil || !c.caller.Scoped() {
		return err
	}
	return s.checkScope(route, c)
}

// needs refuses a caller whose role is lower than the given one.
func (c *call) needs(role access.Role) error {
	switch {
	case c.caller.Role.Covers(role):
		return nil
	case role == access.Admin || role == "":
		return refuse(http.StatusForbidden, fmt.Sprintf("this is for admins, and your role is %s", c.caller.Role))
	}
	return refuse(http.StatusForbidden, fmt.Sprintf("this needs the role %s or a higher one, and yours is %s", role, c.caller.Role))
}

// reaches refuses a token that is kept to other workflows than these.
func (c *call) reaches(workflows ...string) error {
	if c.caller.Scoped() && (len(workflows) == 0 || slices.ContainsFunc(workflows, func(key string) bool { return !c.caller.Reaches(key) })) {
		return refuse(http.StatusForbidden, "this token may make only calls that name one of its workflows: "+strings.Join(c.caller.Token.Workflows, ", "))
	}
	return nil
}

// checkScope lets a token that is kept to some workflows make only the calls
// that are plainly about one of them.
func (s *server) checkScope(route *route, c *call) error {
	switch {
	case route.role == access.TaskOnly, route.checksScope:
		return nil
	case strings.HasPrefix(route.path, "/v1/workflows/{key}"):
		return c.reaches(c.param("key"))
	case strings.HasPrefix(route.path, "/v1/executions/{id}"):
		return s.reachesExecution(c, c.param("id"))
	}
	return c.reaches(c.query.values["workflow"]...)
}

func (s *server) reachesExecution(c *call, id string) error {
	if !c.caller.Scoped() {
		return nil
	}
	execution, err := s.engine.Execution(c.r.Context(), id)
	if err != nil {
		return err
	}
	return c.reaches(execution.Workflow)
}

// withoutCallbacks leaves callback URLs out of any reply, whichever route made it.
var withoutCallbacks = json.JoinOptions(replyOptions, json.WithMarshalers(json.JoinMarshalers(
	json.MarshalToFunc(func(_ *jsontext.Encoder, wait *client.Wait) error {
		wait.CallbackURL = ""
		return errors.ErrUnsupported // and so it is written as usual
	}),
	json.MarshalToFunc(func(_ *jsontext.Encoder, job *client.Job) error {
		job.CallbackURL = ""
		return errors.ErrUnsupported
	}),
)))

// encoding says how replies are written for this caller.
func (c *call) encoding() json.Options {
	if c.caller != nil && c.caller.Role.Covers(access.Operator) {
		return replyOptions
	}
	return withoutCallbacks
}
