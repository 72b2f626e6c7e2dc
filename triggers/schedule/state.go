package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/trellis-workflow/trellis/triggers"
)

const (
	// overdueAfter is how long past its time a slot counts as overdue.
	overdueAfter = 5 * time.Second
	maxUpcoming  = 5
)

// State is how a schedule stands. It is read from the database, so it is the same on every server.
type State struct {
	Cron  string `json:"cron,omitzero"`
	Every string `json:"every,omitzero"`
	// Column is table.column, for a schedule by a date column. That has no Next, and counts nothing.
	Column   string `json:"column,omitzero"`
	Timezone string `json:"timezone"`
	// Last is the last slot that ran, as LastExecution.
	Last          time.Time `json:"last,omitzero"`
	LastExecution string    `json:"lastExecution,omitzero"`
	// Next is zero if the schedule is over or disabled. Upcoming begins with it.
	Next     time.Time   `json:"next,omitzero"`
	Upcoming []time.Time `json:"upcoming,omitempty"`
	Overdue  bool        `json:"overdue"`
	Runs     int         `json:"runs"`
	Missed   int         `json:"missed"`
	Gaps     []Gap       `json:"gaps,omitempty"`
}

// State implements triggers.Reporter, and gives a State.
func (c *Config) State(ctx context.Context, host triggers.Host, subscription *triggers.Subscription) (any, error) {
	cursors, err := host.Cursors(ctx, subscription.Key)
	if err != nil {
		return nil, err
	}
	p, err := resume(subscription, cursors[subscription.Key])
	if err != nil {
		return nil, err
	}
	state := State{Cron: c.Cron, Timezone: c.Timezone, Last: p.Last, Runs: p.Runs - len(p.Taken), Missed: p.Missed, Gaps: p.Gaps}
	if c.byColumn() {
		state.Column = c.Table + "." + c.Column
	}
	if c.Every != 0 {
		state.Every = c.Every.String()
	}
	if !p.Last.IsZero() {
		state.LastExecution = cmp.Or(p.LastRow, p.executionID(p.Last))
	}
	if !subscription.Enabled || p.wake().IsZero() {
		return state, nil
	}
	state.Next, state.Overdue = p.wake(), host.Clock().Since(p.wake()) > overdueAfter
	for state.Upcoming = p.Taken[:min(len(p.Taken), maxUpcoming)]; len(state.Upcoming) < maxUpcoming && !p.Next.IsZero(); p.moveOn(p.Next) {
		state.Upcoming, p.Runs = append(state.Upcoming, p.Next), p.Runs+1
	}
	return state, nil
}
