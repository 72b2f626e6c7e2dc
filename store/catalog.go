package store

import (
	"context"
	"fmt"

	"github.com/uptrace/bun"
)

// Catalog is what a server keeps in memory to start executions.
type Catalog struct {
	Revision int64
	// Versions gives the current version of each workflow that has changed.
	Versions map[string]int
	// Triggers has an entry for each of the same workflows.
	Triggers map[string]Triggers
	// Deleted names those of them that are gone.
	Deleted []string
	Env     []Variable
	Sources map[string]Source
	// Secrets holds every value that is to be masked.
	Secrets []string
}

// CatalogSince reads the catalog, or gives nil if it is still at the revision.
func (s *Store) CatalogSince(ctx context.Context, revision int64) (*Catalog, error) {
	// The revision is read first, so the rest is at least as new as it says.
	catalog := &Catalog{Versions: map[string]int{}, Triggers: map[string]Triggers{}}
	if err := s.reader.NewRaw("SELECT catalog FROM installation WHERE id = 1").Scan(ctx, &catalog.Revision); err != nil {
		return nil, s.wrap("reading the catalog", err)
	}
	if catalog.Revision == revision {
		return nil, nil
	}
	var changed []workflowRow
	if err := s.reader.NewSelect().Model(&changed).Where("changed > ?", revision).Scan(ctx); err != nil {
		return nil, s.wrap("reading the catalog", err)
	}
	var err error
	for _, workflow := range changed {
		catalog.Versions[workflow.Key] = workflow.Version
		if workflow.Deleted {
			catalog.Deleted = append(catalog.Deleted, workflow.Key)
		}
		if catalog.Triggers[workflow.Key], err = workflow.triggers(); err != nil {
			return nil, err
		}
	}
	if catalog.Env, err = s.Env(ctx); err != nil {
		return nil, err
	}
	if catalog.Sources, err = s.sources(ctx); err != nil {
		return nil, err
	}
	// After the variables, so that none is handed out before its mask.
	catalog.Secrets, err = s.maskedValues(ctx)
	return catalog, err
}

// changeCatalog runs a transaction that changes workflows or env. Such
// transactions take turns, and each is given the catalog's next revision.
func (s *Store) changeCatalog(ctx context.Context, doing string, change func(tx bun.Tx, revision int64) error) error {
	err := s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		var revision int64
		if err := tx.NewRaw("UPDATE installation SET catalog = catalog + 1 WHERE id = 1 RETURNING catalog").Scan(ctx, &revision); err != nil {
			return fmt.Errorf("locking the catalog: %w", err)
		}
		return change(tx, revision)
	})
	return s.wrap(doing, err)
}
