package schedule

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/triggers"
)

const (
	// maxGaps is how many stretches of missed slots are remembered.
	maxGaps = 20
	// maxCounted bounds the counting of a cron expression's missed slots.
	maxCounted = 200_000
)

// Gap is a stretch of slots that did not run.
type Gap struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	Count int       `json:"count"`
	// Refused is set if a server was there, and the execution could not be started.
	Refused bool `json:"refused,omitzero"`
}

// progress is what a schedule's cursor holds.
type progress struct {
	// Since is the subscription's, as it was when Next was worked out.
	Since time.Time `json:"since"`
	// Next is zero once the schedule is over.
	Next time.Time `json:"next,omitzero"`
	// Taken holds the slots that are to run and may not have started yet.
	Taken  []time.Time `json:"taken,omitempty"`
	Last   time.Time   `json:"last,omitzero"`
	Runs   int         `json:"runs,omitzero"`
	Missed int         `json:"missed,omitzero"`
	Gaps   []Gap       `json:"gaps,omitempty"`

	// For a date column: the time up to which rows have run, and the execution of the last.
	Through time.Time `json:"through,omitzero"`
	LastRow string    `json:"lastRow,omitzero"`
}

// plan is one schedule, and how far it has come.
type plan struct {
	progress
	config       *Config
	subscription *triggers.Subscription
	cursor       triggers.Cursor
}

// resume reads a cursor, which may be empty. A schedule that has been enabled
// since it was written goes on from that moment.
func resume(subscription *triggers.Subscription, cursor triggers.Cursor) (*plan, error) {
	p := &plan{config: subscription.Config.(*Config), subscription: subscription, cursor: cursor}
	p.cursor.Key = subscription.Key
	if len(cursor.Value) > 0 {
		if err := json.Unmarshal(cursor.Value, &p.progress); err != nil {
			return nil, fmt.Errorf("the schedule's cursor is damaged: %w", err)
		}
	}
	if !p.Since.Equal(subscription.Since) {
		p.Since, p.Taken = subscription.Since, nil
		p.moveOn(p.Since)
	}
	return p, nil
}

// after gives the first slot after a time, or zero.
func (p *plan) after(t time.Time) (next time.Time) {
	c := p.config
	if t.Before(c.start) {
		t = c.start.Add(-time.Nanosecond)
	}
	switch every := time.Duration(c.Every); {
	case c.byColumn():
	case c.cron != nil:
		next = c.cron.Next(t)
	case t.Before(c.start):
		next = c.start
	case every > 0:
		anchor := c.start
		if anchor.IsZero() {
			anchor = p.Since.Truncate(time.Second)
		}
		// In microseconds, since a Duration holds only three centuries.
		step := every.Microseconds()
		next = time.UnixMicro(anchor.UnixMicro() + ((t.UnixMicro()-anchor.UnixMicro())/step+1)*step).UTC()
	}
	if !c.end.IsZero() && next.After(c.end) {
		return time.Time{}
	}
	return next
}

func (p *plan) spent() bool { return p.config.Count > 0 && p.Runs >= p.config.Count }

// moveOn makes the next slot the first one after a time.
func (p *plan) moveOn(from time.Time) {
	if p.Next = p.after(from); p.spent() {
		p.Next = time.Time{}
	}
}

// wake is when the plan next needs the scheduler, or zero.
func (p *plan) wake() time.Time {
	if len(p.Taken) > 0 {
		return p.Taken[0]
	}
	return p.Next
}

func (p *plan) due(now time.Time) bool { return !p.Next.IsZero() && !p.Next.After(now) }

// take takes the slots that are due. If the first is before the cutoff then no
// server was there for it, and the policy says which of them still run.
func (p *plan) take(now, cutoff time.Time) (missed Gap) {
	if p.Next.Before(cutoff) {
		missed = p.passOver(now, cutoff)
	}
	for p.due(now) {
		p.Taken, p.Runs = append(p.Taken, p.Next), p.Runs+1
		p.moveOn(p.Next)
	}
	return missed
}

// passOver moves past the due slots that are not to run, and records them.
func (p *plan) passOver(now, cutoff time.Time) Gap {
	keep := 1
	if p.config.Missed == runAll {
		keep = p.config.CatchUpLimit
	}
	recent := p.recent(keep+1, now)
	if p.config.Missed == runNone && recent[len(recent)-1].Before(cutoff) {
		keep = 0
	}
	if len(recent) <= keep {
		return Gap{}
	}
	gap := Gap{From: p.Next, Until: recent[len(recent)-keep-1]}
	gap.Count = p.count(gap.From, gap.Until)
	p.record(gap)
	p.moveOn(gap.Until)
	return gap
}

// recent gives the last n due slots, or all if there are fewer. It looks back ever
// further, so that a long outage costs no more than a short one.
func (p *plan) recent(n int, now time.Time) []time.Time {
	if end := p.config.end; !end.IsZero() && end.Before(now) {
		now = end
	}
	for window := time.Second; ; window *= 2 {
		slot, whole := p.Next, window >= now.Sub(p.Next)/2
		if !whole {
			slot = p.after(now.Add(-window))
		}
		var slots []time.Time
		for ; !slot.IsZero() && !slot.After(now); slot = p.after(slot) {
			slots = append(slots, slot)
		}
		if whole || len(slots) >= n {
			return slots[max(len(slots)-n, 0):]
		}
	}
}

// count counts the slots from one to another, both included.
func (p *plan) count(from, until time.Time) (n int) {
	if every := time.Duration(p.config.Every); every > 0 {
		return int(until.Sub(from)/every) + 1
	}
	for slot := from; !slot.IsZero() && !slot.After(until) && n < maxCounted; slot = p.after(slot) {
		n++
	}
	return n
}

func (p *plan) record(gap Gap) {
	p.Missed += gap.Count
	p.Gaps = append(p.Gaps[max(len(p.Gaps)-maxGaps+1, 0):], gap)
}

// executionID is the same for all of a workflow's schedules, so that it runs once for a time.
func (p *plan) executionID(slot time.Time) string {
	return Type + ":" + p.subscription.Workflow + ":" + slot.UTC().Format(time.RFC3339Nano)
}
