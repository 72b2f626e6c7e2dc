package api

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) auditRoutes() []route {
	return []route{{
		id: "listAudit", summary: "List changes, decisions and sign-ins, the newest first",
		method: http.MethodGet, path: "/v1/audit", handle: s.listAudit,
		query: paged(
			parameter{"actor", "Only those of the user with this email address, or the token with this name.", ""},
			parameter{"operation", "Only those with this operationId.", ""},
			parameter{"since", "Only those at or after this time.", time.Time{}},
			parameter{"until", "Only those before this time.", time.Time{}},
		),
		replies: ok(client.List[client.AuditEntry]{}),
	}}
}

// audited runs a handler between two writes to the audit log. The first comes
// before anything can change, so that no crash leaves a change unrecorded.
// Bodies are never recorded: an entry has only the details that a handler notes.
func (s *server) audited(c *call, operation, target string, handle func(*call) error) error {
	c.entry = c.auditEntry(operation, target)
	return s.recorded(c.r.Context(), c.entry, func() (int, error) {
		watched := middleware.NewWrapResponseWriter(c.w, c.r.ProtoMajor)
		c.w = watched
		err := handle(c)
		return watched.Status(), err
	})
}

func (s *server) recorded(ctx context.Context, entry *accounts.AuditEntry, change func() (status int, err error)) (err error) {
	if err := s.accounts.Record(ctx, entry); err != nil {
		return err
	}
	if entry.Status, err = change(); err != nil {
		entry.Status = problemOf(err).Status
	}
	if err := s.accounts.Record(context.WithoutCancel(ctx), entry); err != nil {
		s.logger.WarnContext(ctx, "an audit entry is left without its outcome", "entry", entry.ID, "error", err)
	}
	return err
}

func (c *call) auditEntry(operation, target string) *accounts.AuditEntry {
	entry := &accounts.AuditEntry{Operation: operation, Target: target, Details: map[string]string{}}
	if c.caller != nil {
		entry.Actor, entry.User, entry.Token = c.caller.Name(), c.caller.UserID(), c.caller.Token.ID
	}
	return entry
}

// note adds a detail to the call's audit entry. It must not be a secret.
func (c *call) note(name, value string) {
	if c.entry != nil && value != "" {
		c.entry.Details[name] = value
	}
}

func (s *server) listAudit(c *call) error {
	q := &c.query
	limit, before := q.page(defaultLimit)
	filter := accounts.AuditFilter{
		Actor: q.text("actor"), Operation: q.text("operation"), Since: q.time("since"), Until: q.time("until"), Before: before, Limit: limit + 1,
	}
	if err := q.err(); err != nil {
		return err
	}
	rows, err := s.accounts.Audit(c.r.Context(), filter)
	if err != nil {
		return err
	}
	return sendPage(c, rows, limit,
		func(e accounts.AuditEntry) string { return e.ID },
		func(e accounts.AuditEntry) client.AuditEntry { return client.AuditEntry(e) })
}
