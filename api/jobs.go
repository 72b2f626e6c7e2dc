package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) jobRoutes() []route {
	return []route{{
		id: "listJobs", summary: "List an execution's jobs in the order in which they began",
		method: http.MethodGet, path: "/v1/executions/{id}/jobs", role: access.Viewer, handle: s.listJobs,
		query: paged(
			parameter{"node", "Only those of this node.", ""},
			parameter{"status", "Only those with this status.", jobs.Pending},
			parameter{"fromRound", "Only those in this round of the outermost loop around them, or in a later one.", 0},
		),
		replies: ok(client.List[client.Job]{}),
	}}
}

func (s *server) listJobs(c *call) error {
	limit, place := c.query.page(client.MaxLimit)
	after, err := strconv.Atoi(cmp.Or(place, "0"))
	if err != nil {
		c.query.refuseCursor()
	}
	filter := engine.JobFilter{Node: c.query.text("node"), Status: jobs.Status(c.query.text("status")), FromRound: c.query.count("fromRound")}
	if filter.Status != "" && !slices.Contains(jobs.Statuses(), filter.Status) {
		c.query.fail("status", "unknown status", "use "+strings.Join(names(jobs.Statuses()), ", "))
	}
	if err := c.query.err(); err != nil {
		return err
	}
	page, more, err := s.engine.JobsWhere(c.r.Context(), c.param("id"), filter, after, limit)
	if err != nil {
		return err
	}
	list := client.List[client.Job]{Items: JobsOf(s.engine, page)}
	if more {
		list.Next = cursorAt(list.Items[len(list.Items)-1].ID)
	}
	return c.sendJSON(http.StatusOK, &list)
}
