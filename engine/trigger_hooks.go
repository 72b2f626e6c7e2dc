package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions/respond"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/triggers"
	"github.com/trellis-workflow/trellis/triggers/webhook"
)

// Fired is an execution that a webhook or an event has started, now or before.
type Fired struct {
	Started
	// Answer is set if its workflow is sync, and it has then been waited for.
	Answer *respond.Answer
}

// Hook starts a workflow for a request to its webhook, which the workflows in the
// chain led to. It gives webhook.ErrRefused alike for a wrong credential and, unless
// the caller is signed in, for a hook that does not exist.
func (e *Engine) Hook(ctx context.Context, key string, request webhook.Request, chain []string) (Fired, error) {
	// One id for all tries, in case one that seemed to fail was stored.
	defaults := triggers.Firing{ID: uuid.Must(uuid.NewV7()).String(), Chain: chain}
	for range maxConflicts {
		view := e.catalog.view()
		started, err := e.deliver(ctx, view, key, request, defaults)
		// Storing a new execution proves that the view was current. Any other outcome,
		// be it a refusal or an earlier delivery's reply, counts only once that is known.
		if !started.Created {
			if err := e.catalog.refresh(ctx); err != nil {
				return Fired{}, err
			}
			if e.catalog.view() != view {
				continue
			}
		}
		if err != nil {
			return Fired{}, err
		}
		return e.fired(ctx, started)
	}
	return Fired{}, unavailable("the workflows are changing too often")
}

func (e *Engine) deliver(ctx context.Context, view *catalogView, key string, request webhook.Request, defaults triggers.Firing) (Started, error) {
	subscriptions := view.subscriptions.byWorkflow[key]
	i := slices.IndexFunc(subscriptions, func(s *triggers.Subscription) bool { return s.Type == webhook.Type && s.Err == nil })
	switch {
	case i >= 0:
	case !request.SignedIn():
		return Started{}, webhook.ErrRefused
	case view.versions[key] == 0:
		return Started{}, view.unknownWorkflow(key)
	default:
		return Started{}, notFound("workflow %s has no webhook trigger", key)
	}
	subscription, config := subscriptions[i], subscriptions[i].Config.(*webhook.Config)
	if err := config.Admit(request, view.env, e.clock.Now()); err != nil {
		return Started{}, err
	}
	if !subscription.Enabled {
		return Started{}, conflict("workflow %s is disabled", key)
	}
	firing, err := config.Firing(subscription, request, view.env)
	if err != nil {
		return Started{}, err
	}
	firing.ID, firing.Chain = cmp.Or(firing.ID, defaults.ID), defaults.Chain
	return e.fire(ctx, subscription, firing, &start{allowed: func(now *catalogView) bool { return now == view }})
}

// fired adds the answer to an execution that has been started.
func (e *Engine) fired(ctx context.Context, started Started) (Fired, error) {
	version, err := e.catalog.version(ctx, versionID{started.Workflow, started.Version})
	if err != nil || !version.Workflow.Sync {
		return Fired{Started: started}, err
	}
	answer, err := respond.Read(version.Workflow, &started.Execution, func() (all []jobs.Job, _ error) {
		for {
			page, err := e.Jobs(ctx, started.ID, len(all), processor.MaxJobs)
			if err != nil {
				return nil, err
			}
			if all = append(all, page.Jobs...); !page.More() {
				return all, nil
			}
		}
	})
	return Fired{started, &answer}, err
}
