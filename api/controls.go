package api

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) controlRoutes() []route {
	return []route{{
		id: "pauseExecution", summary: "Keep an execution from beginning any more nodes",
		method: http.MethodPost, path: "/v1/executions/{id}/pause", role: access.Operator, handle: s.control(s.engine.Pause),
		replies: ok(client.Execution{}),
	}, {
		id: "continueExecution", summary: "Let a paused execution go on",
		method: http.MethodPost, path: "/v1/executions/{id}/continue", role: access.Operator, handle: s.control(s.engine.Continue),
		replies: ok(client.Execution{}),
	}, {
		id: "updateExecution", summary: "Change an unfinished execution's tags, deadline or interim output",
		method: http.MethodPatch, path: "/v1/executions/{id}", role: access.Operator, handle: s.updateExecution,
		body: &payload{like: client.UpdateRequest{}, required: true}, replies: ok(client.Execution{}),
	}, {
		id: "deleteExecution", summary: "Delete a finished execution and its history",
		method: http.MethodDelete, path: "/v1/executions/{id}", handle: s.deleteExecution,
		replies: []reply{{http.StatusNoContent, "It is gone, and its id is free.", nil}},
	}, {
		id: "signalExecution", summary: "Send a signal, whose value is the body; an Idempotency-Key header makes it safe to repeat",
		method: http.MethodPost, path: "/v1/executions/{id}/signals/{name}", role: access.Operator, handle: s.signalExecution,
		body: &payload{like: jsontext.Value{}}, replies: ok(client.Execution{}),
	}, {
		id: "retryExecution", summary: "Run a finished execution again as a new one, keeping its earlier results",
		method: http.MethodPost, path: "/v1/executions/{id}/retry", role: access.Operator, handle: s.retryExecution,
		query: []parameter{waitParameter}, body: &payload{like: client.RetryRequest{}},
		replies: []reply{
			{http.StatusCreated, "The new execution.", client.Execution{}},
			{http.StatusOK, "The execution that the same request started before.", client.Execution{}},
		},
	}, {
		id: "previewRetry", summary: "Say what a retry would keep and what it would run again; this changes nothing",
		method: http.MethodPost, path: "/v1/executions/{id}/retry/preview", role: access.Operator, unaudited: true, handle: s.previewRetry,
		body: &payload{like: client.RetryRequest{}}, replies: ok(client.RetryPlan{}),
	}}
}

// control serves a control that has no settings.
func (s *server) control(apply func(context.Context, string) (jobs.Execution, error)) func(*call) error {
	return func(c *call) error {
		if err := c.readNoFields("this call takes no fields"); err != nil {
			return err
		}
		execution, err := apply(c.r.Context(), c.param("id"))
		if err != nil {
			return err
		}
		return s.sendExecution(c, http.StatusOK, execution)
	}
}

func (s *server) updateExecution(c *call) error {
	update, _, err := c.readUpdate()
	if err != nil {
		return err
	}
	return s.replyWith(c)(s.engine.Update(c.r.Context(), c.param("id"), update))
}

// readUpdate reads a change to an execution, and the job's state if that is among the further fields.
func (c *call) readUpdate(further ...string) (_ engine.Update, state any, err error) {
	known := append([]string{"tags", "user", "timeoutAt", "output"}, further...)
	choices := "give any of " + strings.Join(known, ", ")
	body, err := c.readFields(choices, known...)
	if err != nil {
		return engine.Update{}, nil, err
	}
	tags, _ := body.values["tags"].(map[string]any)
	for name, value := range tags {
		if value == nil { // as in a JSON merge patch
			tags[name] = ""
		}
	}
	if value, given := body.values["timeoutAt"]; given && value == nil {
		body.fail("timeoutAt", "a deadline cannot be removed", "give a later one")
	}
	update := engine.Update{Tags: body.texts("tags"), TimeoutAt: body.time("timeoutAt"), Output: body.values["output"]}
	if _, given := body.values["user"]; given {
		if update.Tags == nil {
			update.Tags = map[string]string{}
		}
		update.Tags[client.UserTag] = field[string](&body, "user", "text")
	}
	state = body.values["state"]
	if len(body.problems)+len(update.Tags) == 0 && update.TimeoutAt.IsZero() && update.Output == nil && state == nil {
		body.fail("", "there is nothing to change", choices)
	}
	return update, state, body.err()
}

func (s *server) deleteExecution(c *call) error {
	return c.sendNothing(s.engine.Delete(c.r.Context(), c.param("id")))
}

func (s *server) signalExecution(c *call) error {
	data, err := c.readBody(maxBodySize)
	signal := engine.Signal{Name: c.param("name"), ID: c.r.Header.Get("Idempotency-Key")}
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		signal.Value, err = decodeJSON(data)
	}
	if err != nil {
		return err
	}
	return s.replyWith(c)(s.engine.Signal(c.r.Context(), c.param("id"), signal))
}

func (s *server) retryExecution(c *call) error {
	wait := c.query.wait()
	request, err := c.readRetry()
	if err != nil {
		return err
	}
	request.Wait = wait
	started, err := s.engine.Retry(c.r.Context(), c.param("id"), request)
	if err != nil {
		return err
	}
	return s.sendExecution(c, createdOrOK(started.Created), started.Execution)
}

func (s *server) previewRetry(c *call) error {
	request, err := c.readRetry()
	if err != nil {
		return err
	}
	plan, err := s.engine.PlanRetry(c.r.Context(), c.param("id"), request)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, planOf(&plan))
}

// readRetry reads a retry's body, and reports the query's problems with its own.
func (c *call) readRetry() (engine.RetryRequest, error) {
	body, err := c.readFields("the body takes from and version; all else goes in the query", "from", "version")
	if err != nil {
		return engine.RetryRequest{}, err
	}
	request := engine.RetryRequest{From: field[string](&body, "from", "text")}
	switch body.values["version"] {
	case nil, client.VersionSame:
	case client.VersionCurrent:
		request.Current = true
	default:
		body.fail("version", "must be same or current", "")
	}
	return request, slices.Concat(c.query.problems, body.problems).Err()
}

func planOf(plan *engine.RetryPlan) *client.RetryPlan {
	if plan == nil {
		return nil
	}
	return &client.RetryPlan{ID: plan.ID, Version: plan.Version, Kept: countsOf(plan.Kept), Again: countsOf(plan.Again)}
}

func countsOf(counts []processor.NodeCount) []client.NodeCount {
	list := make([]client.NodeCount, len(counts))
	for i, count := range counts {
		list[i] = client.NodeCount(count)
	}
	return list
}
