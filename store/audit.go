package store

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/uptrace/bun"
)

// AuditEntry records who did what, and when.
type AuditEntry struct {
	// ID sorts by time.
	ID                 string
	At                 time.Time
	Actor, User, Token string
	Operation, Target  string
	// Status is 0 until the outcome is known.
	Status  int
	Details map[string]string
}

// AuditFilter chooses entries. Its zero fields choose all.
type AuditFilter struct {
	Actor, Operation string
	Since, Until     time.Time
	// Before is the id of the entry that the list follows.
	Before string
	Limit  int
}

type auditRow struct {
	bun.BaseModel `bun:"table:audit"`

	ID                     string `bun:",pk"`
	At                     int64
	Actor, UserID, TokenID string
	Operation, Target      string
	Status                 int
	Details                []byte
}

// SaveAuditEntry stores an entry, or the status and details of one that is stored.
func (s *Store) SaveAuditEntry(ctx context.Context, e AuditEntry) (err error) {
	row := auditRow{ID: e.ID, At: micros(e.At), Actor: e.Actor, UserID: e.User, TokenID: e.Token, Operation: e.Operation, Target: e.Target, Status: e.Status}
	if row.Details, err = json.Marshal(e.Details); err != nil {
		return fmt.Errorf("encoding an audit entry: %w", err)
	}
	_, err = s.writer.NewInsert().Model(&row).On("CONFLICT (id) DO UPDATE").Set("status = EXCLUDED.status, details = EXCLUDED.details").Exec(ctx)
	return s.wrap("writing the audit log", err)
}

// Audit lists entries, the newest first.
func (s *Store) Audit(ctx context.Context, filter AuditFilter) ([]AuditEntry, error) {
	var rows []auditRow
	query := s.reader.NewSelect().Model(&rows).Order("id DESC").Limit(int64(filter.Limit))
	whereSet(query, "actor = ?", filter.Actor)
	whereSet(query, "operation = ?", filter.Operation)
	whereSet(query, "id < ?", filter.Before)
	whereSet(query, "at >= ?", micros(filter.Since))
	whereSet(query, "at < ?", micros(filter.Until))
	if err := query.Scan(ctx); err != nil {
		return nil, s.wrap("reading the audit log", err)
	}
	entries := make([]AuditEntry, len(rows))
	for i, r := range rows {
		entries[i] = AuditEntry{r.ID, timeOf(r.At), r.Actor, r.UserID, r.TokenID, r.Operation, r.Target, r.Status, nil}
		if err := json.Unmarshal(r.Details, &entries[i].Details); err != nil {
			return nil, fmt.Errorf("reading audit entry %s: %w", r.ID, err)
		}
	}
	return entries, nil
}
