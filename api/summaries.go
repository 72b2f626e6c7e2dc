package api

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	maxStreams = 200
	// streamLife is how long a stream lasts. A browser then opens another, which
	// checks its sign-in again.
	streamLife = time.Minute
)

// eventStream is the type of a body that is server-sent events.
type eventStream string

func (s *server) insightRoutes() []route {
	workflow := parameter{"workflow", "Only those of this workflow.", ""}
	return []route{{
		id: "listNodes", summary: "Count an execution's jobs by node and status",
		method: http.MethodGet, path: "/v1/executions/{id}/nodes", role: access.Viewer, handle: s.listNodes,
		query: paged(), replies: ok(client.List[client.NodeSummary]{}),
	}, {
		id: "getStats", summary: "Count executions and their durations by workflow, status and time",
		method: http.MethodGet, path: "/v1/stats", role: access.Viewer, handle: s.getStats, replies: ok(client.List[client.Count]{}),
		query: []parameter{
			workflow,
			{"since", "The start of the period; by default a day before its end.", time.Time{}},
			{"until", "Its end; by default now.", time.Time{}},
			{"by", "The length of each stretch, such as 1h; by default the whole period.", ""},
		},
	}, {
		id: "followExecutions", summary: "Follow changes to the newest executions, or to one, as server-sent events",
		method: http.MethodGet, path: "/v1/updates", role: access.Viewer, handle: s.followExecutions,
		query:   []parameter{workflow, {"execution", "Only this one.", ""}},
		replies: []reply{{http.StatusOK, "Each event's data is a list of {id, status}.", eventStream("")}},
	}}
}

func (s *server) listNodes(c *call) error {
	rows, err := s.engine.Nodes(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return sendByName(c, rows, func(n engine.NodeSummary) string { return n.Node }, func(n engine.NodeSummary) client.NodeSummary {
		return client.NodeSummary{Node: n.Node, Statuses: n.Statuses, LastJob: strconv.Itoa(n.LastJob), LastStatus: n.LastStatus}
	})
}

func (s *server) getStats(c *call) (err error) {
	q := &c.query
	filter := engine.ExecutionFilter{Workflow: q.text("workflow"), Since: q.time("since"), Until: q.time("until")}
	var stretch time.Duration
	if by := q.text("by"); by != "" {
		if stretch, err = nodes.ParseDuration(by); err != nil {
			q.fail("by", "is not a duration", "write one with its unit, such as 1h or 1d")
		}
	}
	if err := q.err(); err != nil {
		return err
	}
	counts, err := s.engine.Counts(c.r.Context(), filter, stretch)
	if err != nil {
		return err
	}
	var list client.List[client.Count]
	for _, count := range counts {
		list.Items = append(list.Items, client.Count{
			Workflow: count.Workflow, Status: count.Status, From: count.From.UTC(), Count: count.Count,
			MeanSeconds: count.Total.Seconds() / float64(count.Count), LongestSeconds: count.Longest.Seconds(),
		})
	}
	return c.sendJSON(http.StatusOK, &list)
}

func (s *server) followExecutions(c *call) error {
	id := c.query.text("execution")
	if id != "" { // the workflow that let the caller in need not be this execution's
		if err := s.reachesExecution(c, id); err != nil {
			return err
		}
	}
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		return engine.ErrOverloaded
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), streamLife)
	defer cancel()
	defer c.limitNextWrite() // the end of the stream is a write too
	begun := false
	for changed, err := range s.engine.Follow(ctx, id, engine.ExecutionFilter{Workflow: c.query.text("workflow")}) {
		switch {
		case err != nil && !begun:
			return err
		case err != nil || begun && len(changed) == 0:
			continue
		case !begun:
			c.send(http.StatusOK, []string{mediaEvents}, []byte("retry: 500\n"))
		}
		updates := make([]client.Update, len(changed))
		for i, progress := range changed {
			updates[i] = client.Update{ID: progress.ID, Status: progress.Status}
		}
		data, _ := json.Marshal(updates) // stored ids are valid text
		c.limitNextWrite()
		if _, err := fmt.Fprintf(c.w, "data: %s\n\n", data); err != nil || c.r.Method == http.MethodHead {
			break
		}
		_ = http.NewResponseController(c.w).Flush() // the next write tells if the caller has gone
		begun = true
	}
	return nil
}

const mediaEvents = "text/event-stream"
