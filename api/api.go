// Package api serves an engine over HTTP.
//
// Each resource's file declares its routes. A route is served by chi and
// described in OpenAPI from that one declaration, and is for admins unless it
// names a lower role or is public. The types on the wire are those of package client.
package api

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/engine/drafts"
	"github.com/trellis-workflow/trellis/internal/access"
)

// Config sets the API up.
type Config struct {
	Engine *engine.Engine
	// Token is the first admin token, which the database does not hold. It is required.
	Token string
	// OIDC, if it is set, lets people sign in through an identity provider.
	OIDC OIDCConfig
	// Version is the server's version, for the OpenAPI description.
	Version string
	// BodyTimeout is how long a request's body may take to arrive, and each MiB of
	// a reply to be taken; a minute by default.
	BodyTimeout time.Duration
	// BodyMemory is how many bytes of request bodies may be held at once, for the
	// public routes and again for the rest; 128 MiB by default.
	BodyMemory int64
	// Logger defaults to slog.Default. Only the server's own failures are logged.
	Logger *slog.Logger
}

type server struct {
	engine      *engine.Engine
	accounts    *accounts.Accounts
	drafts      *drafts.Editor
	gate        *accounts.Gate
	origins     http.CrossOriginProtection
	secure      bool // the public URL is HTTPS
	oidc        *access.OIDC
	oidcRole    access.Role
	bodyTimeout time.Duration
	bodies      *bodyBudgets
	logger      *slog.Logger
	router      *chi.Mux
	description []byte
	// outageLogged is the second in which an outage was last logged.
	outageLogged atomic.Int64
	streams      atomic.Int64
}

// New gives the handler for the whole API. The [http.Server] around it should
// set ReadHeaderTimeout, but neither ReadTimeout nor WriteTimeout: the handler
// bounds slow callers itself, and a caller may wait minutes for a reply.
func New(config Config) (http.Handler, error) {
	token := strings.TrimSpace(config.Token)
	switch {
	case config.Engine == nil:
		return nil, errors.New("the API needs an engine")
	case token == "":
		return nil, errors.New("the API needs an admin token")
	}
	s := &server{
		engine:      config.Engine,
		accounts:    config.Engine.Accounts(),
		drafts:      config.Engine.Drafts(),
		gate:        config.Engine.Accounts().Gate(token),
		bodyTimeout: cmp.Or(config.BodyTimeout, time.Minute),
		bodies:      newBodyBudgets(cmp.Or(config.BodyMemory, defaultBodyMemory)),
		logger:      cmp.Or(config.Logger, slog.Default()),
		router:      chi.NewRouter(),
	}
	if err := errors.Join(s.setUpSessions(), s.setUpOIDC(config.OIDC)); err != nil {
		return nil, err
	}
	routes := slices.Concat(
		s.sessionRoutes(), s.oidcRoutes(), s.userRoutes(), s.tokenRoutes(), s.auditRoutes(),
		s.draftRoutes(), s.versionRoutes(), s.insightRoutes(),
		s.workflowRoutes(), s.executionRoutes(), s.jobRoutes(), s.instructionRoutes(), s.envRoutes(), s.sourceRoutes(),
		s.mcpRoutes(cmp.Or(config.Version, "unknown")), s.noticeRoutes(), s.requestRoutes(), s.controlRoutes(), s.workerRoutes(), s.importRoutes(), s.batchRoutes(), s.pluginRoutes(),
		s.taskRoutes(), s.taskLinkRoutes(),
		s.triggerRoutes(), s.hookRoutes(), s.eventRoutes(), s.scheduleRoutes(), s.callbackRoutes(), s.probeRoutes(), s.metricsRoutes(), s.descriptionRoutes(),
	)
	s.mount(routes)
	s.mountUI()
	var err error
	if s.description, err = describe(routes, cmp.Or(config.Version, "unknown")); err != nil {
		return nil, fmt.Errorf("describing the API: %w", err)
	}
	return s.router, nil
}
