package engine

import (
	"context"
	"fmt"

	"github.com/trellis-workflow/trellis/triggers"
	events "github.com/trellis-workflow/trellis/triggers/event"
	"github.com/trellis-workflow/trellis/triggers/schedule"
	"github.com/trellis-workflow/trellis/triggers/table"
	"github.com/trellis-workflow/trellis/triggers/webhook"
)

func (e *Engine) builtinTriggers() []triggers.Trigger {
	return []triggers.Trigger{
		events.New(),
		schedule.New(e.sources),
		table.New(e.sources),
		webhook.New(),
	}
}

// watchTriggers starts the triggers that work in the background.
func (e *Engine) watchTriggers(ctx context.Context) {
	for _, trigger := range e.triggers.All() {
		if watcher, ok := trigger.(triggers.Watcher); ok {
			e.services.Go(func() { triggerHost{e, trigger.Describe().Type}.watch(ctx, watcher) })
		}
	}
}

// unsettled gathers what the triggers may yet repeat.
func (e *Engine) unsettled(ctx context.Context) (triggers.Unsettled, error) {
	all := triggers.Unsettled{}
	for _, trigger := range e.triggers.All() {
		repeater, ok := trigger.(triggers.Repeater)
		if !ok {
			continue
		}
		unsettled, err := repeater.Unsettled(ctx, triggerHost{e, trigger.Describe().Type})
		if err != nil {
			return nil, err
		}
		for workflow, since := range unsettled {
			all.Add(workflow, since)
		}
	}
	return all, nil
}

// Triggers describes every type of trigger, sorted by name.
func (e *Engine) Triggers() (descriptions []triggers.Description) {
	for _, trigger := range e.triggers.All() {
		descriptions = append(descriptions, trigger.Describe())
	}
	return descriptions
}

// TriggerState is how one of a workflow's triggers stands.
type TriggerState struct {
	Type string
	// Trouble is what keeps it from firing, as far as this server knows.
	Trouble string
	// State is what its type has to tell, if anything.
	State any
}

// TriggerStates tells how a workflow's triggers stand, in the order of its file.
func (e *Engine) TriggerStates(ctx context.Context, key string) (states []TriggerState, err error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return nil, err
	}
	for _, subscription := range e.catalog.view().subscriptions.byWorkflow[key] {
		state, err := e.stateOf(ctx, subscription)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

func (e *Engine) stateOf(ctx context.Context, subscription *triggers.Subscription) (state TriggerState, err error) {
	state.Type = subscription.Type
	if subscription.Err != nil {
		state.Trouble = subscription.Err.Error()
	} else if trouble, ok := e.troubles.Load(subscription.Key); ok && subscription.Enabled {
		state.Trouble = e.Mask(trouble.(string))
	}
	if reporter, ok := subscription.Config.(triggers.Reporter); ok {
		if state.State, err = reporter.State(ctx, triggerHost{e, subscription.Type}, subscription); err != nil {
			return state, fmt.Errorf("the %s trigger of workflow %s: %w", subscription.Type, subscription.Workflow, err)
		}
	}
	return state, nil
}
