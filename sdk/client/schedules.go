package client

import (
	"context"
	"net/http"
	"time"
)

// Schedule is one schedule trigger of a workflow, and how it stands.
type Schedule struct {
	Workflow      string      `json:"workflow"`
	Enabled       bool        `json:"enabled"`
	Cron          string      `json:"cron,omitzero"`
	Every         string      `json:"every,omitzero"`
	Column        string      `json:"column,omitzero" doc:"As table.column, for a schedule by a date column. That has no next time, and counts no runs."`
	Timezone      string      `json:"timezone"`
	Last          *time.Time  `json:"last,omitzero" doc:"The planned time of the last run."`
	LastExecution string      `json:"lastExecution,omitzero"`
	Next          *time.Time  `json:"next,omitzero" doc:"Left out if the schedule is over or disabled."`
	Upcoming      []time.Time `json:"upcoming,omitempty" doc:"The next five times."`
	Overdue       bool        `json:"overdue" doc:"The next time is more than five seconds past."`
	Runs          int         `json:"runs"`
	Missed        int         `json:"missed" doc:"How many times did not run."`
	Gaps          []Gap       `json:"gaps,omitempty" doc:"The latest stretches of missed times."`
	Trouble       string      `json:"trouble,omitzero" doc:"What keeps it from firing."`
}

// Gap is a stretch of a schedule's times that did not run.
type Gap struct {
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
	Count   int       `json:"count"`
	Refused bool      `json:"refused,omitzero" doc:"A server was there, and the execution could not be started."`
}

// Schedules lists the schedules of all workflows.
func (c *Client) Schedules(ctx context.Context, page Page) (List[Schedule], error) {
	return call[List[Schedule]](ctx, c, http.MethodGet, "/v1/schedules", page.query(), nil)
}
