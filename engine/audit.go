package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/store"
)

// AuditEntry records who did what, and when.
type AuditEntry = store.AuditEntry

// AuditFilter chooses entries of the audit log.
type AuditFilter = store.AuditFilter

const maxAuditText = 1000

// Record adds an entry to the audit log, with secrets masked, and gives it its
// id and time. Recording it again stores its status and details.
func (e *Engine) Record(ctx context.Context, entry *AuditEntry) error {
	if entry.ID == "" {
		entry.ID, entry.At = uuid.Must(uuid.NewV7()).String(), e.now()
	}
	safe := func(text string) string {
		text, _ = e.catalog.view().masker.Text(text)
		return fmt.Sprintf("%.*s", maxAuditText, strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD"))
	}
	stored := *entry
	stored.Target, stored.Details = safe(entry.Target), make(map[string]string, len(entry.Details))
	for name, text := range entry.Details {
		stored.Details[name] = safe(text)
	}
	return e.store.SaveAuditEntry(ctx, stored)
}

// Audit lists the audit log, the newest first.
func (e *Engine) Audit(ctx context.Context, filter AuditFilter) ([]AuditEntry, error) {
	problems := slices.Concat(
		checkText("actor", filter.Actor, maxEmailLength), checkText("operation", filter.Operation, maxNameLength),
		checkText("cursor", filter.Before, MaxIDLength),
	)
	if len(problems) > 0 {
		return nil, problems
	}
	return e.store.Audit(ctx, filter)
}
