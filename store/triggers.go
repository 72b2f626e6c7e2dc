package store

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/nodes"
)

// Triggers is what it takes to know when a workflow starts. It is kept in the
// workflow's own row, so that no server has to read a definition to find it.
type Triggers struct {
	Sync    bool      `json:"sync,omitzero"`
	Enabled bool      `json:"-"`
	List    []Trigger `json:"list"`
}

// Trigger is a trigger of a workflow's current version.
type Trigger struct {
	nodes.Trigger
	// Since is when it was added, or its workflow last enabled.
	Since time.Time `json:"since"`
}

func (r *workflowRow) triggers() (Triggers, error) {
	triggers := Triggers{Enabled: r.Enabled}
	if len(r.Triggers) == 0 {
		return triggers, nil
	}
	if err := json.Unmarshal(r.Triggers, &triggers); err != nil {
		return triggers, fmt.Errorf("the triggers of workflow %s are damaged: %w", r.Key, err)
	}
	return triggers, nil
}

// setTriggers takes a definition's triggers. Those that the row has already keep their time.
func (r *workflowRow) setTriggers(definition *nodes.Workflow, now time.Time) error {
	old, err := r.triggers()
	if r.Triggers = nil; err != nil || len(definition.Triggers) == 0 {
		return err
	}
	added := map[string]time.Time{}
	for _, trigger := range old.List {
		added[trigger.Fingerprint()] = trigger.Since
	}
	next := Triggers{Sync: definition.Sync}
	for _, trigger := range definition.Triggers {
		since, kept := added[trigger.Fingerprint()]
		if !kept {
			since = now.UTC()
		}
		next.List = append(next.List, Trigger{trigger, since})
	}
	r.Triggers, err = json.Marshal(next)
	return err
}

// restartTriggers makes the row's triggers count as added now.
func (r *workflowRow) restartTriggers(now time.Time) error {
	triggers, err := r.triggers()
	if err != nil || len(triggers.List) == 0 {
		return err
	}
	for i := range triggers.List {
		triggers.List[i].Since = now.UTC()
	}
	r.Triggers, err = json.Marshal(triggers)
	return err
}

// SetEnabled switches a workflow's triggers on or off.
func (s *Store) SetEnabled(ctx context.Context, key string, enabled bool, now time.Time) (Workflow, error) {
	row := workflowRow{Key: key}
	err := s.changeCatalog(ctx, "workflow "+key, func(tx bun.Tx, revision int64) error {
		if err := tx.NewSelect().Model(&row).WherePK().Scan(ctx); err != nil || row.Enabled == enabled {
			return err
		}
		if row.Enabled, row.Changed = enabled, revision; enabled {
			if err := row.restartTriggers(now); err != nil {
				return err
			}
		}
		_, err := tx.NewUpdate().Model(&row).WherePK().Exec(ctx)
		return err
	})
	return row.workflow(), err
}
