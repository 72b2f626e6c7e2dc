// Package event is the trigger that starts a workflow when an application posts
// an event by name.
package event

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers"
)

// Type is the trigger's name.
const Type = "event"

// New gives the trigger.
func New() triggers.Trigger {
	return triggers.Define(triggers.Description{
		Type:    Type,
		Title:   "Event",
		Summary: "Starts the workflow when an application posts an event to /v1/events/<name>. Sync workflows run first, and can refuse it.",
		Context: []instructions.Variable{{Value: "event", Label: "Event", Children: []instructions.Variable{
			{Value: "name", Label: "Name"},
			{Value: "id", Label: "Id, if it has one"},
		}}},
	}, Config{})
}

// Config is a subscription to an event.
type Config struct {
	Name   string                  `json:"name" title:"Event name" doc:"Letters, digits and . _ : -, such as order.created."`
	Filter instructions.Expression `json:"filter,omitzero" title:"Filter" doc:"An expression over input, context and env. The workflow starts only if it is true."`
	Order  int                     `json:"order,omitzero" title:"Order" doc:"Sync workflows run one at a time, the lowest order first and then by key. The default is 0."`
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,199}$`)

// CheckName reports what is wrong with an event's name.
func CheckName(name string) nodes.Problems {
	if validName.MatchString(name) {
		return nil
	}
	return nodes.Problems{{Path: "name", Message: "an event's name is up to 200 letters, digits and . _ : -", Suggestion: "write one such as order.created"}}
}

// Prepare implements triggers.Preparer.
func (c *Config) Prepare() error { return CheckName(c.Name).Under(instructions.ConfigPath).Err() }

// Match is a subscription that an event is for, or whose filter failed with Err.
type Match struct {
	*triggers.Subscription
	Err error
}

// Matches gives the workflows that an event starts, each once, in the order in
// which they run: the sync ones first.
func Matches(set triggers.Set, name string, firing triggers.Firing) (matches []Match) {
	scope := firing.Scope(set.Env)
	for _, subscription := range set.Subscriptions {
		config, _ := subscription.Config.(*Config)
		if !subscription.Active() || config.Name != name {
			continue
		}
		match := Match{Subscription: subscription}
		if config.Filter.IsSet() {
			if holds, err := config.Filter.Test(scope); err != nil {
				match.Err = fmt.Errorf("the filter cannot be decided: %w", err)
			} else if !holds {
				continue
			}
		}
		// The set is sorted by workflow.
		if last := len(matches) - 1; last < 0 || matches[last].Workflow != match.Workflow {
			matches = append(matches, match)
		} else if matches[last].Err != nil {
			matches[last] = match
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		switch {
		case a.Sync == b.Sync:
			return cmp.Compare(a.Config.(*Config).Order, b.Config.(*Config).Order)
		case a.Sync:
			return -1
		}
		return 1
	})
	return matches
}
