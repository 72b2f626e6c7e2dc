package accounts

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/store"
)

// AuditEntry records who did what, and when.
type AuditEntry = store.AuditEntry

// AuditFilter chooses entries of the audit log.
type AuditFilter = store.AuditFilter

const maxAuditText = 1000

// Record adds an entry to the audit log, with secrets masked, and gives it its
// id and time. Recording it again stores its status and details.
func (a *Accounts) Record(ctx context.Context, entry *AuditEntry) error {
	if entry.ID == "" {
		entry.ID, entry.At = uuid.Must(uuid.NewV7()).String(), a.now()
	}
	safe := func(text string) string { return store.Text(a.mask(text), maxAuditText) }
	stored := *entry
	stored.Target, stored.Details = safe(entry.Target), make(map[string]string, len(entry.Details))
	for name, text := range entry.Details {
		stored.Details[name] = safe(text)
	}
	return a.store.SaveAuditEntry(ctx, stored)
}

// Audit lists the audit log, the newest first.
func (a *Accounts) Audit(ctx context.Context, filter AuditFilter) ([]AuditEntry, error) {
	problems := slices.Concat(
		refusal.CheckText("actor", filter.Actor, maxEmailLength), refusal.CheckText("operation", filter.Operation, maxNameLength),
		refusal.CheckText("cursor", filter.Before, maxCursorLength),
	)
	if len(problems) > 0 {
		return nil, problems
	}
	return a.store.Audit(ctx, filter)
}
