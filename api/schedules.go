package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) scheduleRoutes() []route {
	return []route{{
		id: "listSchedules", summary: "List schedules with their last and next times",
		method: http.MethodGet, path: "/v1/schedules", role: access.Viewer, handle: s.listSchedules,
		query: paged(), replies: ok(client.List[client.Schedule]{}),
	}}
}

func (s *server) listSchedules(c *call) error {
	return sendStored(c, s.engine.Schedules, func(row engine.Schedule) string { return row.Key }, scheduleOf)
}

func scheduleOf(s engine.Schedule) client.Schedule {
	shown := client.Schedule{
		Workflow: s.Workflow, Enabled: s.Enabled, Cron: s.Cron, Every: s.Every, Column: s.Column, Timezone: s.Timezone,
		Last: timeOf(s.Last), LastExecution: s.LastExecution, Next: timeOf(s.Next), Upcoming: s.Upcoming, Overdue: s.Overdue,
		Runs: s.Runs, Missed: s.Missed, Trouble: s.Trouble,
	}
	for _, gap := range s.Gaps {
		shown.Gaps = append(shown.Gaps, client.Gap(gap))
	}
	return shown
}
