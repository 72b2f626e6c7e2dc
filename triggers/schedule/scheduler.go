package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers"
)

const (
	// maxLateness is how late a running server may be for a slot before it counts as missed.
	maxLateness = time.Minute
	// startGrace leaves a slot that has only just passed to be run by a server that is starting.
	startGrace = time.Second
	// rest is the pause after a failure, and the longest sleep while a slot is ahead,
	// since a timer does not notice that the clock was set or the machine was suspended.
	rest = time.Second
	// batchSize bounds the schedules that share a transaction, and are started at once.
	batchSize = 256
)

// scheduler is one server's part in running the schedules.
type scheduler struct {
	host    triggers.Host
	started time.Time
	set     triggers.Set
	// wakes says when to look at each schedule's cursor, which alone says what to do.
	wakes map[*triggers.Subscription]time.Time
}

func watch(ctx context.Context, host triggers.Host) {
	s := &scheduler{host: host, started: host.Clock().Now()}
	for ctx.Err() == nil {
		err := s.follow(ctx)
		if err == nil {
			err = s.runDue(ctx)
		}
		if errors.Is(err, triggers.ErrStale) {
			continue // another server was first
		}
		host.Report(ctx, nil, err)
		s.sleep(ctx, err != nil)
	}
}

// follow takes up a new set of schedules, and removes the cursors of those that are gone.
func (s *scheduler) follow(ctx context.Context) error {
	set := s.host.Subscriptions()
	if s.wakes != nil && set.Revision == s.set.Revision {
		return nil
	}
	s.set, s.wakes = set, nil
	cursors, err := s.host.Cursors(ctx)
	if err != nil {
		return err
	}
	wakes := map[*triggers.Subscription]time.Time{}
	for _, subscription := range set.Subscriptions {
		if subscription.Active() {
			if p := s.resume(ctx, subscription, cursors); p != nil && !p.wake().IsZero() {
				wakes[subscription] = p.wake()
			}
		}
		delete(cursors, subscription.Key)
	}
	var unused []*triggers.Cursor
	for _, cursor := range cursors {
		unused = append(unused, &triggers.Cursor{Key: cursor.Key, Revision: cursor.Revision})
	}
	if err := s.host.SaveCursors(ctx, set, unused...); err != nil {
		return err
	}
	s.wakes = wakes
	return nil
}

func (s *scheduler) resume(ctx context.Context, subscription *triggers.Subscription, cursors map[string]triggers.Cursor) *plan {
	p, err := resume(subscription, cursors[subscription.Key])
	if err != nil {
		s.host.Report(ctx, subscription, err)
	}
	return p
}

func (s *scheduler) runDue(ctx context.Context) error {
	now := s.host.Clock().Now()
	var due []*triggers.Subscription
	for subscription, wake := range s.wakes {
		if !wake.After(now) {
			due = append(due, subscription)
		}
	}
	for batch := range slices.Chunk(due, batchSize) {
		plans, err := s.take(ctx, batch)
		if err == nil {
			err = s.start(ctx, plans)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take reads the schedules as they are stored, and stores their due slots as taken.
func (s *scheduler) take(ctx context.Context, batch []*triggers.Subscription) ([]*plan, error) {
	keys := make([]string, len(batch))
	for i, subscription := range batch {
		keys[i] = subscription.Key
	}
	cursors, err := s.host.Cursors(ctx, keys...)
	if err != nil {
		return nil, err
	}
	now := s.host.Clock().Now()
	cutoff := latest(s.started.Add(-startGrace), now.Add(-maxLateness))
	var plans, changed []*plan
	var missed []error
	for _, subscription := range batch {
		p := s.resume(ctx, subscription, cursors)
		if p == nil {
			delete(s.wakes, subscription)
			continue
		}
		if plans = append(plans, p); len(p.Taken) > 0 || !p.due(now) {
			continue
		}
		if gap := p.take(now, cutoff); gap.Count > 0 {
			missed = append(missed, fmt.Errorf("workflow %s missed %d of its times, from %s", subscription.Workflow, gap.Count, gap.From.Format(time.RFC3339)))
		}
		changed = append(changed, p)
	}
	if err := s.save(ctx, changed); err != nil {
		return nil, err
	}
	s.host.Report(ctx, nil, errors.Join(missed...))
	return plans, nil
}

// start starts the slots that are taken, and crosses them off.
func (s *scheduler) start(ctx context.Context, plans []*plan) error {
	var starts errgroup.Group
	crossed := make([]bool, len(plans))
	for i, p := range plans {
		starts.Go(func() error {
			taken := len(p.Taken)
			err := s.startTaken(ctx, p)
			crossed[i] = len(p.Taken) < taken
			return err
		})
	}
	stale := starts.Wait()
	var changed []*plan
	for i, p := range plans {
		if crossed[i] {
			changed = append(changed, p)
		}
	}
	if err := errors.Join(stale, s.save(ctx, changed)); err != nil {
		return err
	}
	for _, p := range plans {
		switch {
		case len(p.Taken) > 0:
			s.wakes[p.subscription] = s.host.Clock().Now().Add(rest)
		case p.Next.IsZero():
			delete(s.wakes, p.subscription)
		default:
			s.wakes[p.subscription] = p.Next
		}
	}
	return nil
}

// startTaken starts a plan's slots in order, and leaves those that are worth another try.
func (s *scheduler) startTaken(ctx context.Context, p *plan) error {
	for ; len(p.Taken) > 0; p.Taken = p.Taken[1:] {
		slot := p.Taken[0]
		err := s.host.Start(ctx, p.subscription, triggers.Firing{ID: p.executionID(slot), Context: contextOf(slot)})
		if errors.Is(err, triggers.ErrStale) {
			return err
		}
		s.host.Report(ctx, p.subscription, err)
		switch _, refused := errors.AsType[nodes.Problems](err); {
		case err == nil:
			p.Last = slot
		case refused:
			p.Runs--
			p.record(Gap{From: slot, Until: slot, Count: 1, Refused: true})
		default:
			return nil
		}
	}
	return nil
}

func contextOf(slot time.Time) map[string]any {
	return map[string]any{"date": slot.UTC().Format("2006-01-02T15:04:05.000Z07:00")}
}

func (s *scheduler) save(ctx context.Context, plans []*plan) (err error) {
	cursors := make([]*triggers.Cursor, len(plans))
	for i, p := range plans {
		if p.cursor.Value, err = json.Marshal(&p.progress); err != nil {
			return fmt.Errorf("encoding the schedule of workflow %s: %w", p.subscription.Workflow, err)
		}
		cursors[i] = &p.cursor
	}
	return s.host.SaveCursors(ctx, s.set, cursors...)
}

// sleep waits for the next slot or a change to the set. With no slot ahead it sets no timer.
func (s *scheduler) sleep(ctx context.Context, failed bool) {
	var alarm <-chan time.Time
	if clock, pause := s.host.Clock(), rest; failed || len(s.wakes) > 0 {
		if !failed {
			pause = min(pause, clock.Until(slices.MinFunc(slices.Collect(maps.Values(s.wakes)), time.Time.Compare)))
		}
		timer := clock.NewTimer(pause)
		defer timer.Stop()
		alarm = timer.Chan()
	}
	select {
	case <-alarm:
	case <-s.set.Changed:
	case <-ctx.Done():
	}
}
