package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) executionRoutes() []route {
	return []route{{
		id: "startExecution", summary: "Start a workflow",
		method: http.MethodPost, path: "/v1/workflows/{key}/executions", role: access.Operator, unaudited: true, handle: s.startExecution,
		query: []parameter{waitParameter}, body: &payload{like: client.StartRequest{}},
		replies: []reply{
			{http.StatusCreated, "The execution is stored.", client.Execution{}},
			{http.StatusOK, "The execution that already had this id.", client.Execution{}},
		},
	}, {
		id: "getOrCreateExecution", summary: "Find a workflow's unfinished execution by its tags, or else start one",
		method: http.MethodPost, path: "/v1/workflows/{key}/executions/get-or-create", role: access.Operator, unaudited: true, handle: s.getOrCreateExecution,
		query: []parameter{waitParameter}, body: &payload{like: client.GetOrCreateRequest{}, required: true},
		replies: []reply{
			{http.StatusCreated, "The execution is stored.", client.Found{}},
			{http.StatusOK, "The execution that had the tags.", client.Found{}},
		},
	}, {
		id: "getExecution", summary: "Read an execution",
		method: http.MethodGet, path: "/v1/executions/{id}", role: access.Viewer, handle: s.getExecution,
		query: []parameter{waitParameter}, replies: ok(client.Execution{}),
	}, {
		id: "listExecutions", summary: "List executions, the newest first",
		method: http.MethodGet, path: "/v1/executions", role: access.Viewer, handle: s.listExecutions,
		query: filterParameters(), replies: ok(client.List[client.Execution]{}),
	}, {
		id: "cancelExecution", summary: "Cancel an execution",
		method: http.MethodPost, path: "/v1/executions/{id}/cancel", role: access.Operator, handle: s.cancelExecution,
		replies: ok(client.Execution{}),
	}}
}

func filterParameters() []parameter {
	return paged(
		parameter{"workflow", "Only those of this workflow.", ""},
		parameter{"status", "Only those with one of these statuses.", []jobs.ExecutionStatus{}},
		parameter{"tag", "Only those with all of these tags, each written name=value.", []string{}},
		parameter{"since", "Only those created at or after this time.", time.Time{}},
		parameter{"until", "Only those created before this time.", time.Time{}},
		parameter{"parent", "Only the children of this execution.", ""},
	)
}

// readStart reads a start's body, which may have one further field, and its query.
func (c *call) readStart(further string) (engine.StartRequest, fields, error) {
	wait := c.query.wait()
	body, err := c.readFields(`put the workflow's input inside {"input": ...}`, "input", further, "tags", "timeoutAt", "conversation", "webhook")
	request := engine.StartRequest{
		Workflow: c.param("key"), Input: body.values["input"], ID: field[string](&body, "id", "text"), Tags: body.texts("tags"), Wait: wait,
		Chain:        c.chain(),
		TimeoutAt:    body.time("timeoutAt"),
		Conversation: field[string](&body, "conversation", "text"), Webhook: body.webhook(),
	}
	return request, body, cmp.Or(err, slices.Concat(c.query.problems, body.problems).Err())
}

func (s *server) getOrCreateExecution(c *call) error {
	request, body, err := c.readStart("match")
	match := body.textList("match")
	if err := cmp.Or(err, body.err()); err != nil {
		return err
	}
	found, err := s.engine.GetOrCreate(c.r.Context(), request, match)
	if err != nil {
		return err
	}
	return c.sendJSON(createdOrOK(found.Created), &client.Found{Execution: ExecutionOf(s.engine, found.Execution), Created: found.Created})
}

func (s *server) startExecution(c *call) error {
	request, _, err := c.readStart("id")
	if err != nil {
		return err
	}
	started, err := s.engine.Start(c.r.Context(), request)
	if err != nil {
		return err
	}
	return s.sendExecution(c, createdOrOK(started.Created), started.Execution)
}

func (s *server) getExecution(c *call) (err error) {
	wait := c.query.wait()
	if err := c.query.err(); err != nil {
		return err
	}
	var execution jobs.Execution
	if wait > 0 {
		execution, err = s.engine.Wait(c.r.Context(), c.param("id"), wait)
	} else {
		execution, err = s.engine.Execution(c.r.Context(), c.param("id"))
	}
	if err != nil {
		return err
	}
	return s.sendExecution(c, http.StatusOK, execution)
}

func (s *server) cancelExecution(c *call) error {
	execution, err := s.engine.Cancel(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return s.sendExecution(c, http.StatusOK, execution)
}

func (s *server) sendExecution(c *call, status int, execution jobs.Execution) error {
	return c.sendJSON(status, new(ExecutionOf(s.engine, execution)))
}

func (s *server) listExecutions(c *call) error {
	filter := c.query.filter()
	if err := c.query.err(); err != nil {
		return err
	}
	limit := filter.Limit
	filter.Limit++
	rows, err := s.engine.Executions(c.r.Context(), filter)
	if err != nil {
		return err
	}
	return sendPage(c, rows, limit, placeOf, func(row engine.Listed) client.Execution {
		execution := ExecutionOf(s.engine, row.Execution)
		execution.Omitted = row.Omitted
		return execution
	})
}

// filter reads what filterParameters declares.
func (q *query) filter() engine.ExecutionFilter {
	limit, after := q.page(defaultLimit)
	return engine.ExecutionFilter{
		Workflow: q.text("workflow"), Statuses: q.statuses(), Tags: q.tags(), Since: q.time("since"), Until: q.time("until"),
		Parent: q.text("parent"), After: q.position(after), Limit: limit,
	}
}

func placeOf(row engine.Listed) string {
	return placeAt(engine.Position{CreatedAt: row.CreatedAt, ID: row.ID})
}

func placeAt(position engine.Position) string {
	return strconv.FormatInt(position.CreatedAt.UnixMicro(), 10) + " " + position.ID
}

// position reads what placeAt wrote.
func (q *query) position(place string) engine.Position {
	if place == "" {
		return engine.Position{}
	}
	created, id, found := strings.Cut(place, " ")
	micros, err := strconv.ParseInt(created, 10, 64)
	if err != nil || !found {
		q.refuseCursor()
	}
	return engine.Position{CreatedAt: time.UnixMicro(micros), ID: id}
}

func (q *query) statuses() (statuses []jobs.ExecutionStatus) {
	known := names(jobs.ExecutionStatuses())
	for _, list := range q.values["status"] {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			if !slices.Contains(known, name) {
				q.fail("status", "unknown status", cmp.Or(nodes.Suggest(name, known), "use "+strings.Join(known, ", ")))
				return nil
			}
			if status := jobs.ExecutionStatus(name); !slices.Contains(statuses, status) {
				statuses = append(statuses, status)
			}
		}
	}
	return statuses
}

func (q *query) tags() map[string]string {
	tags := map[string]string{}
	for _, tag := range q.values["tag"] {
		name, value, found := strings.Cut(tag, "=")
		switch earlier, repeated := tags[name]; {
		case tag == "":
		case !found:
			q.fail("tag", "has no value", "write tag=name=value")
		case repeated && earlier != value:
			q.fail("tag", "gives one name two values, which no execution can have", "ask for each by itself")
		default:
			tags[name] = value
		}
	}
	return tags
}

func names[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
