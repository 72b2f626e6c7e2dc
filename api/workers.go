package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const eventPath = "/v1/workers/events/{id}"

func (s *server) workerRoutes() []route {
	routes := []route{{
		id: "pollEvents", summary: "Wait for the events of worker nodes",
		path: "/v1/workers/poll", handle: s.poll,
		body: &payload{like: client.PollRequest{}, required: true}, replies: ok(client.WorkerEvents{}),
	}, {
		id: "acknowledgeEvent", summary: "Take an event's job on",
		path: eventPath + "/acknowledge", handle: s.plainClaimed(s.engine.Acknowledge), replies: ok(client.Execution{}),
	}, {
		id: "heartbeatEvent", summary: "Keep an event for another heartbeat timeout",
		path: eventPath + "/heartbeat", handle: s.plainClaimed(s.engine.Heartbeat), replies: ok(client.Execution{}),
	}, {
		id: "cancelEvent", summary: "Cancel an event's execution",
		path: eventPath + "/cancel", handle: s.plainClaimed(s.engine.CancelClaimed), replies: ok(client.Execution{}),
	}, {
		id: "releaseEvent", summary: "End a slice of work; a continued event follows",
		path: eventPath + "/release", handle: s.claimed(s.releaseEvent),
		body: &payload{like: client.ReleaseRequest{}}, replies: ok(client.Execution{}),
	}, {
		id: "completeEvent", summary: "End an event's job well, and start a successor if one is given",
		path: eventPath + "/complete", handle: s.claimed(s.completeEvent),
		body: &payload{like: client.CompleteRequest{}}, replies: ok(client.Completed{}),
	}, {
		id: "failEvent", summary: "End an event's job as failed",
		path: eventPath + "/fail", handle: s.claimed(s.failEvent),
		body: &payload{like: client.FailRequest{}, required: true}, replies: ok(client.Execution{}),
	}, {
		id: "updateEvent", summary: "Change an event's execution, or save its job's state",
		path: eventPath + "/update", handle: s.claimed(s.updateEvent),
		body: &payload{like: client.EventUpdate{}, required: true}, replies: ok(client.Execution{}),
	}, {
		id: "storeSteps", summary: "Store steps as jobs of an event's execution",
		path: eventPath + "/steps", handle: s.claimed(s.storeSteps),
		body: &payload{like: client.StepsRequest{}, required: true}, replies: ok(client.StepsStored{}),
	}, {
		id: "storeStepsOfMany", summary: "Store the steps of several events, each of which stands or falls alone",
		path: "/v1/workers/steps", handle: s.storeStepsOfMany,
		body: &payload{like: client.StepsOfMany{}, required: true}, replies: ok(client.StepsOutcomes{}),
	}, {
		id: "listSteps", summary: "List the steps of an event's job, to replay them",
		method: http.MethodGet, path: eventPath + "/steps", handle: s.claimed(s.listSteps),
		query: paged(parameter{"after", "Only the steps with a higher id.", 0}), replies: ok(client.List[client.Step]{}),
	}}
	for i := range routes {
		// What a worker does is its execution's history, so the audit log need not repeat it.
		r := &routes[i]
		r.method, r.role, r.checksScope, r.unaudited = cmp.Or(r.method, http.MethodPost), access.Operator, true, true
	}
	return routes
}

func (s *server) poll(c *call) error {
	body, err := c.readFields("the body takes workflows, wait, limit and acknowledge", "workflows", "wait", "limit", "acknowledge")
	if err != nil {
		return err
	}
	request := engine.Poll{
		Workflows: body.textList("workflows"), Wait: body.duration("wait"), Limit: body.whole("limit"),
		Acknowledge: field[bool](&body, "acknowledge", "true or false"),
	}
	if request.Wait > client.MaxWait {
		body.fail("wait", "is longer than the limit of "+nodes.Duration(client.MaxWait).String(), "wait for less, then ask again")
	}
	if err := cmp.Or(body.err(), c.reaches(request.Workflows...)); err != nil {
		return err
	}
	deliveries, err := s.engine.Poll(c.r.Context(), request)
	if err != nil {
		return err
	}
	events := client.WorkerEvents{Items: make([]client.WorkerEvent, len(deliveries))}
	for i, d := range deliveries {
		events.Items[i] = client.WorkerEvent{
			ID: d.ID, Type: d.Type, Execution: ExecutionOf(s.engine, d.Execution), Node: d.Node, Input: jsonOf(d.Input), State: jsonOf(d.State),
			Delivery: d.Number, HeartbeatTimeout: d.HeartbeatTimeout.String(), IdempotencyKey: d.IdempotencyKey, HasSteps: d.HasSteps, RetriedAt: d.RetriedAt,
		}
	}
	return c.sendJSON(http.StatusOK, &events)
}

// claimed serves a call that names an event, which the caller's token must reach.
func (s *server) claimed(handle func(*call, engine.Claim) error) func(*call) error {
	return func(c *call) error {
		claim, err := s.openClaim(c, c.param("id"))
		if err != nil {
			return err
		}
		return handle(c, claim)
	}
}

func (s *server) openClaim(c *call, event string) (engine.Claim, error) {
	claim, err := s.engine.OpenClaim(event)
	if err != nil {
		return claim, err
	}
	return claim, c.reaches(claim.Workflow())
}

// plainClaimed is claimed for a call that has no settings.
func (s *server) plainClaimed(apply func(context.Context, engine.Claim) (jobs.Execution, error)) func(*call) error {
	return s.claimed(func(c *call, claim engine.Claim) error {
		if err := c.readNoFields("this call takes no fields"); err != nil {
			return err
		}
		return s.replyWith(c)(apply(c.r.Context(), claim))
	})
}

// replyWith gives a function that answers with an execution, unless there is an error.
func (s *server) replyWith(c *call) func(jobs.Execution, error) error {
	return func(execution jobs.Execution, err error) error {
		if err != nil {
			return err
		}
		return s.sendExecution(c, http.StatusOK, execution)
	}
}

func (s *server) releaseEvent(c *call, claim engine.Claim) error {
	body, err := c.readFields("the body takes after, idle and state", "after", "idle", "state")
	release := engine.Release{After: body.duration("after"), Idle: field[bool](&body, "idle", "true or false"), State: body.values["state"]}
	if err := cmp.Or(err, body.err()); err != nil {
		return err
	}
	return s.replyWith(c)(s.engine.Release(c.r.Context(), claim, release))
}

func (s *server) failEvent(c *call, claim engine.Claim) error {
	body, err := c.readFields(`say why, in {"reason": ...}`, "reason")
	reason := field[string](&body, "reason", "text")
	if err := cmp.Or(err, body.err()); err != nil {
		return err
	}
	return s.replyWith(c)(s.engine.Fail(c.r.Context(), claim, reason))
}

func (s *server) updateEvent(c *call, claim engine.Claim) error {
	update, state, err := c.readUpdate("state")
	if err != nil {
		return err
	}
	return s.replyWith(c)(s.engine.UpdateClaimed(c.r.Context(), claim, update, state))
}

func (s *server) completeEvent(c *call, claim engine.Claim) error {
	body, err := c.readFields(`put the result inside {"output": ...}`, "output", "next")
	var next *engine.Successor
	body.within("next", body.values["next"], []string{"workflow", "input", "tags", "timeoutAt"}, func(f *fields) {
		next = &engine.Successor{Workflow: field[string](f, "workflow", "text"), Input: f.values["input"], Tags: f.texts("tags"), TimeoutAt: f.time("timeoutAt")}
	})
	if err = cmp.Or(err, body.err()); err == nil && next != nil {
		err = c.reaches(next.Workflow)
	}
	if err != nil {
		return err
	}
	execution, successor, err := s.engine.Complete(c.r.Context(), claim, body.values["output"], next)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.Completed{Execution: ExecutionOf(s.engine, execution), Next: successor})
}
