package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

// subscriptions is the catalog's list of the workflows' triggers. It never changes.
type subscriptions struct {
	byWorkflow map[string][]*triggers.Subscription
	byType     func() map[string][]*triggers.Subscription
}

// with gives the list as it is after some workflows have changed.
func (s subscriptions) with(changed map[string]store.Triggers, registry *triggers.Registry) subscriptions {
	byWorkflow := map[string][]*triggers.Subscription{}
	maps.Copy(byWorkflow, s.byWorkflow)
	for key, stored := range changed {
		delete(byWorkflow, key)
		for _, trigger := range stored.List {
			config, problems := registry.Prepare(trigger.Trigger)
			byWorkflow[key] = append(byWorkflow[key], &triggers.Subscription{
				Key: key + ":" + trigger.Fingerprint(), Type: trigger.Type, Workflow: key,
				Sync: stored.Sync, Enabled: stored.Enabled, Since: trigger.Since, Config: config, Err: problems.Err(),
			})
		}
	}
	return subscriptions{byWorkflow, sync.OnceValue(func() map[string][]*triggers.Subscription {
		byType := map[string][]*triggers.Subscription{}
		for _, key := range slices.Sorted(maps.Keys(byWorkflow)) {
			for _, subscription := range byWorkflow[key] {
				byType[subscription.Type] = append(byType[subscription.Type], subscription)
			}
		}
		return byType
	})}
}

// stillHas reports whether a subscription has been active ever since it was read.
func (s subscriptions) stillHas(read *triggers.Subscription) bool {
	return slices.ContainsFunc(s.byWorkflow[read.Workflow], func(now *triggers.Subscription) bool {
		return now.Key == read.Key && now.Since.Equal(read.Since) && now.Sync == read.Sync && now.Active()
	})
}
