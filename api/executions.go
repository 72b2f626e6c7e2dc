package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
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
	return s.replyWith(c)(s.engine.Cancel(c.r.Context(), c.param("id")))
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
