package api

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
)

// route is one operation: how it is served, and how it is described.
type route struct {
	// id is the OpenAPI operationId, which generated clients name their methods after.
	id, summary  string
	method, path string
	// public routes need no sign-in, and ignore query parameters that they do not know.
	public bool
	// role is the lowest that may call a route that is not public. Without one it is for admins.
	role access.Role
	// checksScope says that the handler itself keeps a token to its workflows, with call.reaches.
	checksScope bool
	// unaudited keeps out of the audit log a call that changes nothing although it
	// is no GET, or that is its own record, as a start is.
	unaudited bool
	query     []parameter
	body      *payload
	replies   []reply
	// handle writes the reply, or returns the error to reply with.
	handle func(*call) error
}

// call is one request being served.
type call struct {
	w           http.ResponseWriter
	r           *http.Request
	query       query
	share       bodyShare
	bodyTimeout time.Duration
	// caller is nil on a public route, and entry on one that is not audited.
	caller *accounts.Caller
	entry  *accounts.AuditEntry
}

func (s *server) mount(routes []route) {
	for _, route := range routes {
		handler := s.handler(route)
		s.router.Method(route.method, route.path, handler)
		if route.method == http.MethodGet {
			s.router.Method(http.MethodHead, route.path, handler)
		}
	}
	unrouted := s.handler(route{id: "unrouted", public: true, handle: s.unrouted})
	s.router.NotFound(unrouted)
	s.router.MethodNotAllowed(unrouted)
}

func (s *server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{w: w, r: r, bodyTimeout: s.bodyTimeout}
		c.share.budget = s.bodies.of(&route)
		defer c.share.release()
		if r.ContentLength != 0 {
			// From the start, because net/http also waits for a body that is refused unread.
			c.setReadDeadline(time.Now().Add(s.bodyTimeout))
		}
		if err := s.serve(&route, c); err != nil {
			c.sendProblem(s.problem(c, route.id, err))
		}
	}
}

func (s *server) serve(route *route, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if route.public {
		return route.handle(c)
	}
	if err := s.admit(route, c); err != nil {
		return err
	}
	if route.method == http.MethodGet || route.unaudited {
		return route.handle(c)
	}
	return s.audited(c, route.id, c.r.URL.EscapedPath(), route.handle)
}

// unrouted answers what no route takes. Strangers are not told what is under /v1.
func (s *server) unrouted(c *call) error {
	if strings.HasPrefix(c.r.URL.Path+"/", "/v1/") {
		if err := s.identify(c); err != nil {
			return err
		}
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if s.router.Match(chi.NewRouteContext(), method, c.r.URL.EscapedPath()) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return refuse(http.StatusNotFound, "there is no such path; /openapi.json lists those there are")
	}
	allow := strings.Join(allowed, ", ")
	c.w.Header().Set("Allow", allow)
	return refuse(http.StatusMethodNotAllowed, "this path takes only "+allow)
}

// param gives a parameter of the path.
func (c *call) param(name string) string {
	value := c.r.PathValue(name)
	if c.r.URL.RawPath != "" { // which chi then routes by, so that %2F stays inside a segment
		value, _ = url.PathUnescape(value) // net/http has checked the escapes
	}
	return value
}
