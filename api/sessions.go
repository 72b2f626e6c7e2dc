package api

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const sessionCookie = "trellis_session"

func (s *server) sessionRoutes() []route {
	signedIn := []reply{{http.StatusOK, "The session's cookie is set.", client.Me{}}}
	return []route{{
		id: "signInMethods", summary: "Tell how people can sign in",
		method: http.MethodGet, path: "/auth/methods", public: true, replies: ok(client.SignInMethods{}),
		handle: func(c *call) error { return c.sendJSON(http.StatusOK, client.SignInMethods{OIDC: s.oidc != nil}) },
	}, {
		id: "signIn", summary: "Open a session with a password; 429 after too many wrong ones",
		method: http.MethodPost, path: "/auth/sign-in", public: true, handle: s.signIn,
		body: &payload{like: client.SignInRequest{}, required: true}, replies: signedIn,
	}, {
		id: "signInWithToken", summary: "Open a session that stands for a token, or with the code in a sign-in link",
		method: http.MethodPost, path: "/auth/token", public: true, handle: s.signInWithToken,
		body: &payload{like: client.TokenSignInRequest{}, required: true}, replies: signedIn,
	}, {
		id: "signOut", summary: "End the session",
		method: http.MethodPost, path: "/auth/sign-out", public: true, handle: s.signOut,
		replies: []reply{{http.StatusNoContent, "It has ended, if there was one.", nil}},
	}, {
		id: "getMe", summary: "Tell who the caller is",
		method: http.MethodGet, path: "/v1/me", role: access.TaskOnly, handle: (*call).sendMe, replies: ok(client.Me{}),
	}, {
		id: "changePassword", summary: "Change your own password, which ends your other sessions",
		method: http.MethodPut, path: "/v1/me/password", role: access.TaskOnly, handle: s.changePassword,
		body: &payload{like: client.ChangePasswordRequest{}, required: true}, replies: ok(client.Me{}),
	}}
}

// setUpSessions takes from the public URL what keeps cookies safe.
func (s *server) setUpSessions() error {
	public, err := url.Parse(s.engine.PublicURL())
	if err != nil || public.Host == "" {
		return err
	}
	s.secure = public.Scheme == "https"
	return s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
}

// cookieName has, over HTTPS, the prefix that keeps a neighbouring host from setting the cookie.
func (s *server) cookieName(name string) string {
	if s.secure {
		return "__Host-" + name
	}
	return name
}

func (s *server) cookie(c *call, name string) string {
	if cookie, err := c.r.Cookie(s.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets a cookie that no script can read. A negative life removes it.
func (s *server) setCookie(c *call, name, value string, life time.Duration) {
	http.SetCookie(c.w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.secure, SameSite: http.SameSiteLaxMode,
	})
}

// readCredentials reads text fields from a stranger, who may send little.
func (s *server) readCredentials(c *call, names ...string) ([]string, error) {
	if err := s.checkOrigin(c); err != nil {
		return nil, err
	}
	if c.r.ContentLength > smallBodySize {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is far longer than a sign-in needs")
	}
	c.r.Body = http.MaxBytesReader(c.w, c.r.Body, smallBodySize)
	body, err := c.readFields("send "+strings.Join(names, " and "), names...)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = body.required(name)
	}
	return texts, body.err()
}

func (s *server) signIn(c *call) error {
	given, err := s.readCredentials(c, "email", "password")
	if err != nil {
		return err
	}
	c.caller, err = s.gate.ByPassword(c.r.Context(), given[0], given[1], c.source())
	if err == nil {
		err = s.openUserSession(c, "signIn")
	}
	if errors.Is(err, accounts.ErrUnknownCaller) {
		return s.refusePassword(c, given[0])
	} else if err != nil {
		return err
	}
	return c.sendMe()
}

// refusePassword records the attempt. It names only a real user: what was typed may be a password.
func (s *server) refusePassword(c *call, email string) error {
	entry := &accounts.AuditEntry{Operation: "signIn", Target: c.r.URL.Path, Status: http.StatusUnauthorized}
	if user, err := s.accounts.User(c.r.Context(), email); err == nil {
		entry.Actor, entry.User = user.Email, user.ID
	}
	if err := s.accounts.Record(c.r.Context(), entry); err != nil {
		return err
	}
	return c.unauthorized("the email address or the password is wrong")
}

// source names the network that a call came from. A private address is likely a
// proxy's, which all callers share, so it names none.
func (c *call) source() string {
	peer, _ := netip.ParseAddrPort(c.r.RemoteAddr)
	address := peer.Addr().Unmap()
	switch {
	case !address.IsGlobalUnicast() || address.IsPrivate():
		return ""
	case address.Is6():
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

func (s *server) signInWithToken(c *call) error {
	given, err := s.readCredentials(c, "token")
	if err != nil {
		return err
	}
	var session string
	if c.caller, session, err = s.gate.OpenTokenSession(c.r.Context(), strings.TrimSpace(given[0])); errors.Is(err, accounts.ErrUnknownCaller) {
		return c.unauthorized("the token is not one that this server knows; a sign-in link works once, within an hour")
	}
	if err == nil {
		err = s.handOutSession(c, "signInWithToken", session)
	}
	if err != nil {
		return err
	}
	return c.sendMe()
}

func (s *server) openUserSession(c *call, operation string) error {
	session, err := s.gate.OpenSession(c.r.Context(), *c.caller.User)
	if err != nil {
		return err
	}
	return s.handOutSession(c, operation, session)
}

func (s *server) handOutSession(c *call, operation, session string) error {
	entry := c.auditEntry(operation, c.r.URL.Path)
	entry.Status = http.StatusOK
	if err := s.accounts.Record(c.r.Context(), entry); err != nil {
		return err
	}
	s.setCookie(c, sessionCookie, session, accounts.SessionLength)
	return nil
}

func (s *server) signOut(c *call) error {
	if err := s.checkOrigin(c); err != nil {
		return err
	}
	// Looking first keeps strangers from making the server write.
	session := s.cookie(c, sessionCookie)
	_, err := s.gate.BySession(c.r.Context(), session)
	if err == nil {
		err = s.gate.CloseSession(c.r.Context(), session)
	}
	if err != nil && !errors.Is(err, accounts.ErrUnknownCaller) {
		return err
	}
	s.setCookie(c, sessionCookie, "", -time.Second)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c *call) sendMe() error {
	me := client.Me{Name: c.caller.Token.Name, Role: string(c.caller.Role), Workflows: c.caller.Token.Workflows}
	if user := c.caller.User; user != nil {
		me.Name, me.User = user.Name, new(userOf(*user))
	}
	return c.sendJSON(http.StatusOK, &me)
}

func (s *server) changePassword(c *call) error {
	body, err := c.readFields("send current and password", "current", "password")
	if err != nil {
		return err
	}
	ctx, current, password := c.r.Context(), body.required("current"), body.required("password")
	if c.caller.User == nil {
		body.fail("", "a token has no password", "sign in as a user")
	}
	if err := body.err(); err != nil {
		return err
	}
	if _, err = s.gate.ByPassword(ctx, c.caller.User.Email, current, c.source()); errors.Is(err, accounts.ErrUnknownCaller) {
		body.fail("current", "is not your password", "")
		return body.err()
	} else if err != nil {
		return err
	}
	user, err := s.accounts.UpdateUser(ctx, c.caller.User.ID, accounts.UserChange{Password: &password})
	if err != nil {
		return err
	}
	if c.caller.Token.Name == "" { // the caller's own session has just ended with the others
		session, err := s.gate.OpenSession(ctx, user)
		if err != nil {
			return err
		}
		s.setCookie(c, sessionCookie, session, accounts.SessionLength)
	}
	return c.sendMe()
}
