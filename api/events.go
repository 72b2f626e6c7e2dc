package api

import (
	"fmt"
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) eventRoutes() []route {
	return []route{{
		id: "postEvent", summary: "Start the workflows that subscribe to an event; 422 if a sync one refuses it",
		method: http.MethodPost, path: "/v1/events/{name}", role: access.Operator, unaudited: true, handle: s.postEvent,
		body: &payload{like: client.Event{}}, replies: ok(client.EventResult{}),
	}}
}

func (s *server) postEvent(c *call) error {
	body, err := c.readFields(`put the event's data inside {"input": ...}`, "input", "id", "context")
	if err != nil {
		return err
	}
	event := engine.Event{
		Name: c.param("name"), Input: body.values["input"], ID: field[string](&body, "id", "text"),
		Context: field[map[string]any](&body, "context", "an object"), Chain: c.chain(),
	}
	if err := body.err(); err != nil {
		return err
	}
	deliveries, err := s.engine.Emit(c.r.Context(), event)
	if err != nil {
		return err
	}
	var result client.EventResult
	for _, delivery := range deliveries {
		shown := client.Delivery{
			Workflow: delivery.Workflow, Execution: delivery.ID, Repeated: delivery.ID != "" && !delivery.Created, Failure: delivery.Failure,
		}
		if delivery.Answer != nil {
			shown.Output, result.Messages = jsonOf(delivery.Output), append(result.Messages, delivery.Answer.Messages...)
		}
		switch {
		case delivery.Stops() && delivery.Failure != "":
			return refuse(http.StatusUnprocessableEntity, fmt.Sprintf("the sync workflow %s cannot take the event: %s", delivery.Workflow, delivery.Failure))
		case delivery.Stops():
			return c.notCompleted(delivery.Fired, result.Messages)
		}
		result.Deliveries = append(result.Deliveries, shown)
	}
	return c.sendJSON(http.StatusOK, &result)
}

// notCompleted is the problem of a sync execution that did not complete. It holds
// only what the workflow's author wrote, since the caller may not read executions.
func (c *call) notCompleted(fired engine.Fired, messages []string) error {
	c.w.Header().Set(executionHeader, fired.ID)
	switch {
	case fired.Status == jobs.ExecutionTimedOut || !fired.Status.Final():
		return refuse(http.StatusGatewayTimeout, fmt.Sprintf("workflow %s did not finish in time", fired.Workflow))
	case !fired.Answer.Refused:
		return refuse(http.StatusInternalServerError, fmt.Sprintf("workflow %s failed; its execution %s has the cause", fired.Workflow, fired.ID))
	}
	problem := refuse(http.StatusUnprocessableEntity, fmt.Sprintf("workflow %s refused this", fired.Workflow))
	for _, message := range messages {
		problem.Detail, problem.Errors = message, append(problem.Errors, client.FieldError{Message: message})
	}
	return problem
}
