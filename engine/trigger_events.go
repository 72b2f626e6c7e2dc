package engine

import (
	"context"
	"errors"
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers"
	events "github.com/trellis-workflow/trellis/triggers/event"
)

// maxFanOut is how many of an event's subscribers are started at once.
const maxFanOut = 64

// Event is something that has happened in an application, or is about to.
type Event struct {
	Name string
	// ID makes the event safe to repeat: no workflow starts twice for one name and id.
	ID string
	// Input and Context are given to each workflow, as in a StartRequest.
	Input   any
	Context map[string]any
	// Chain lists the workflows that led to the event, if any did.
	Chain []string
}

// Delivery is what came of an event for one workflow.
type Delivery struct {
	Workflow string
	Sync     bool
	Fired
	// Failure says why no execution started: the filter failed, or the input did not fit.
	Failure string
}

// Stops reports whether the delivery kept the event from the workflows after it.
func (d *Delivery) Stops() bool { return d.Sync && d.Status != jobs.ExecutionCompleted }

// Emit starts the workflows that subscribe to an event and whose filters hold. The
// sync ones run first, one at a time, and one that does not complete is the last
// delivery. After an error some may have started; an id makes a repeat safe.
func (e *Engine) Emit(ctx context.Context, event Event) ([]Delivery, error) {
	firing, err := event.firing()
	if err != nil {
		return nil, err
	}
	// No start would notice that a new subscriber was left out.
	set, err := triggerHost{e, events.Type}.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	matches := events.Matches(set, event.Name, firing)
	deliveries := make([]Delivery, len(matches))
	var starts errgroup.Group
	starts.SetLimit(maxFanOut)
	for i, match := range matches {
		deliver := func() (err error) {
			deliveries[i], err = e.deliverEvent(ctx, &event, match, firing)
			return err
		}
		if !match.Sync {
			starts.Go(deliver)
		} else if err := deliver(); err != nil {
			return nil, err
		} else if deliveries[i].Stops() {
			return deliveries[:i+1], nil
		}
	}
	if err := starts.Wait(); err != nil {
		return nil, err
	}
	return deliveries, nil
}

func (event *Event) firing() (triggers.Firing, error) {
	about := map[string]any{"name": event.Name, "id": nil}
	if event.ID != "" {
		about["id"] = event.ID
	}
	request := StartRequest{Input: event.Input, Context: map[string]any{"event": about}}
	problems := append(events.CheckName(event.Name), checkText("id", event.ID, MaxIDLength)...)
	for _, name := range []string{"data", "event"} {
		if _, taken := event.Context[name]; taken {
			problems = append(problems, invalid(nodes.Path("context").Field(name), "is set by Trellis; use another name")...)
		}
	}
	if len(problems) > 0 {
		return triggers.Firing{}, problems
	}
	maps.Copy(request.Context, event.Context)
	err := errors.Join(request.normalize(), checkChain(jobs.Execution{Workflow: "the event " + event.Name, Origin: jobs.Origin{Chain: event.Chain}}))
	return triggers.Firing{Input: request.Input, Context: request.Context, Chain: event.Chain}, err
}

func (e *Engine) deliverEvent(ctx context.Context, event *Event, match events.Match, firing triggers.Firing) (Delivery, error) {
	delivery, err := Delivery{Workflow: match.Workflow, Sync: match.Sync}, match.Err
	if event.ID != "" {
		firing.ID = match.ID(event.Name + " " + event.ID)
	}
	if err == nil {
		// The event came while the subscription stood, whatever has become of it since.
		if delivery.Started, err = e.fire(ctx, match.Subscription, firing, &start{allowed: func(*catalogView) bool { return true }}); err == nil {
			delivery.Fired, err = e.fired(ctx, delivery.Started)
		}
		if _, refused := errors.AsType[nodes.Problems](err); err != nil && !refused && !errors.Is(err, ErrNotFound) {
			return delivery, err
		}
	}
	triggerHost{e, events.Type}.Report(ctx, match.Subscription, err)
	if err != nil {
		delivery.Failure = e.Mask(err.Error())
	}
	return delivery, nil
}
