// Package webhook is the trigger that starts a workflow when its URL is posted to.
package webhook

import "github.com/trellis-workflow/trellis/triggers"

// Type is the trigger's name.
const Type = "webhook"

// New gives the trigger.
func New() triggers.Trigger {
	return triggers.Define(triggers.Description{Type: Type, Title: "Webhook", Single: true}, Config{})
}

// Config is a webhook's settings.
type Config struct{}
