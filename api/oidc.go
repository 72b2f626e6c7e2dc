package api

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
)

// OIDCConfig names an OpenID Connect provider, at which /auth/oidc/callback under
// the engine's public URL must be registered.
type OIDCConfig = access.OIDCConfig

const (
	oidcCallbackPath = "/auth/oidc/callback"
	oidcCookie       = "trellis_oidc"
	oidcPatience     = 10 * time.Minute
)

func (s *server) oidcRoutes() []route {
	return []route{{
		id: "beginOIDC", summary: "Send a browser to the identity provider; 404 if there is none",
		method: http.MethodGet, path: "/auth/oidc", public: true, handle: s.forBrowsers(s.beginOIDC),
		query:   []parameter{{"next", "The path to come back to; / by default.", ""}},
		replies: []reply{{http.StatusSeeOther, "To the provider.", nil}},
	}, {
		id: "finishOIDC", summary: "Take a browser back from the identity provider, and open its session",
		method: http.MethodGet, path: oidcCallbackPath, public: true, handle: s.forBrowsers(s.finishOIDC),
		replies: []reply{{http.StatusSeeOther, "The session's cookie is set.", nil}},
	}}
}

// forBrowsers shows a step's failure as a page.
func (s *server) forBrowsers(step func(*call) error) func(*call) error {
	return func(c *call) error {
		if s.oidc == nil {
			return refuse(http.StatusNotFound, "this server has no identity provider")
		}
		c.w.Header()["Cache-Control"] = noStore
		err := step(c)
		if err == nil || !c.acceptsHTML() {
			return err
		}
		problem := s.problem(c, "oidc", err)
		return c.sendHTML(problem.Status, plainPage{Heading: "You are not signed in", Problems: []string{problem.Detail}})
	}
}

func (s *server) beginOIDC(c *call) error {
	address, secret, err := s.oidc.Begin(c.r.Context())
	if err != nil {
		return s.providerProblem(c, err)
	}
	s.setCookie(c, oidcCookie, url.Values{"secret": {secret}, "next": {c.r.URL.Query().Get("next")}}.Encode(), oidcPatience)
	http.Redirect(c.w, c.r, address, http.StatusSeeOther)
	return nil
}

func (s *server) finishOIDC(c *call) error {
	begun, _ := url.ParseQuery(s.cookie(c, oidcCookie)) // without a secret it is refused
	s.setCookie(c, oidcCookie, "", -time.Second)
	identity, err := s.oidc.Finish(c.r.Context(), begun.Get("secret"), c.r.URL.Query())
	if err != nil {
		return s.providerProblem(c, err)
	}
	if c.caller, err = s.gate.ByIdentity(c.r.Context(), identity, s.oidcRole); err == nil {
		err = s.openUserSession(c, "finishOIDC")
	}
	if errors.Is(err, accounts.ErrUnknownCaller) {
		return refuse(http.StatusForbidden, identity.Email+" may not use this server; ask an admin to add or enable the user")
	} else if err != nil {
		return err
	}
	// After the host and a slash, no path can lead to another site.
	http.Redirect(c.w, c.r, s.engine.PublicURL()+"/"+strings.TrimLeft(begun.Get("next"), `/\`), http.StatusSeeOther)
	return nil
}

func (s *server) providerProblem(c *call, err error) error {
	if errors.Is(err, access.ErrStrayReply) || errors.Is(err, access.ErrDeclined) || errors.Is(err, access.ErrUnverified) {
		return refuse(http.StatusForbidden, err.Error())
	}
	s.logger.WarnContext(c.r.Context(), "a sign-in by OIDC failed", "error", err)
	return refuse(http.StatusBadGateway, "the identity provider gave no usable answer; the server's log has the cause")
}

func (s *server) setUpOIDC(config OIDCConfig) error {
	switch err := config.Check(); {
	case err != nil || config.Issuer == "":
		return err
	case s.engine.PublicURL() == "":
		return errors.New("OIDC needs the engine's public URL")
	}
	s.oidc, s.oidcRole = access.NewOIDC(config, s.engine.PublicURL()+oidcCallbackPath), config.DefaultRole
	return nil
}
