package client

import (
	"context"
	"net/http"
	"time"
)

// AuditEntry records one change, decision or sign-in, or an attempt at one.
type AuditEntry struct {
	ID        string            `json:"id"`
	At        time.Time         `json:"at"`
	Actor     string            `json:"actor" doc:"The user's email address or the token's name, as it was then."`
	User      string            `json:"user,omitzero" doc:"The user's id."`
	Token     string            `json:"token,omitzero" doc:"The token's id."`
	Operation string            `json:"operation" doc:"Its operationId in the API's description."`
	Target    string            `json:"target" doc:"The path that was called."`
	Status    int               `json:"status" doc:"The reply's status. 0 if there is none yet, or the server stopped first."`
	Details   map[string]string `json:"details,omitzero"`
}

// AuditFilter chooses entries. Its zero fields choose all.
type AuditFilter struct{ Actor, Operation string }

// Audit lists the audit log, the newest first.
func (c *Client) Audit(ctx context.Context, filter AuditFilter, page Page) (List[AuditEntry], error) {
	query := page.query()
	query.Set("actor", filter.Actor)
	query.Set("operation", filter.Operation)
	return call[List[AuditEntry]](ctx, c, http.MethodGet, "/v1/audit", query, nil)
}
