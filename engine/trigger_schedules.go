package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/triggers"
	"github.com/trellis-workflow/trellis/triggers/schedule"
)

// Schedule is one schedule trigger of a workflow, and how it stands.
type Schedule struct {
	// Key is its place in the list.
	Key, Workflow string
	Enabled       bool
	Trouble       string
	schedule.State
}

// Schedules lists up to limit schedules, by workflow, from after the one with the given key.
func (e *Engine) Schedules(ctx context.Context, after string, limit int) (list []Schedule, err error) {
	set, err := triggerHost{e, schedule.Type}.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	sorted := slices.SortedFunc(slices.Values(set.Subscriptions), func(a, b *triggers.Subscription) int { return strings.Compare(a.Key, b.Key) })
	for _, subscription := range sorted {
		if subscription.Key <= after || len(list) == limit {
			continue
		}
		state, err := e.stateOf(ctx, subscription)
		if err != nil {
			return nil, err
		}
		progress, _ := state.State.(schedule.State) // there is none if its config no longer holds
		list = append(list, Schedule{subscription.Key, subscription.Workflow, subscription.Enabled, state.Trouble, progress})
	}
	return list, nil
}
