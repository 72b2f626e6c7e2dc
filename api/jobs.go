package api

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) jobRoutes() []route {
	return []route{{
		id: "listJobs", summary: "List an execution's jobs in the order in which they began",
		method: http.MethodGet, path: "/v1/executions/{id}/jobs", handle: s.listJobs,
		query: paged(), replies: ok(client.List[client.Job]{}),
	}}
}

func (s *server) listJobs(c *call) error {
	limit, place := c.query.page(client.MaxLimit)
	after, err := strconv.Atoi(cmp.Or(place, "0"))
	if err != nil {
		c.query.refuseCursor()
	}
	if err := c.query.err(); err != nil {
		return err
	}
	page, err := s.engine.Jobs(c.r.Context(), c.param("id"), after, limit)
	if err != nil {
		return err
	}
	list := client.List[client.Job]{Items: JobsOf(s.engine, page)}
	if page.More() {
		list.Next = cursorAt(list.Items[len(list.Items)-1].ID)
	}
	return c.sendJSON(http.StatusOK, &list)
}
