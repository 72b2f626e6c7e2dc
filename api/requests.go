package api

import (
	"net/http"
	"strconv"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) requestRoutes() []route {
	return []route{{
		id: "listRequests", summary: "List the open requests of an execution and of those under it",
		method: http.MethodGet, path: "/v1/executions/{id}/requests", role: access.Viewer, handle: s.listRequests,
		replies: ok(client.List[client.Question]{}),
	}, {
		id: "answerRequest", summary: "Answer an open request, given by its id or its name",
		method: http.MethodPost, path: "/v1/executions/{id}/requests/{request}", role: access.Operator, checksScope: true, handle: s.answerRequest,
		body: &payload{like: client.ProvideRequest{}, required: true},
		replies: []reply{
			{http.StatusOK, "The answer is stored.", client.Execution{}},
			{http.StatusAccepted, "The same, for a token that reaches only a workflow above the execution: just its id and status.", client.Execution{}},
		},
	}, {
		id: "getWebhookState", summary: "Read how the sending of an execution's notices stands",
		method: http.MethodGet, path: "/v1/executions/{id}/webhook", role: access.Viewer, handle: s.getWebhookState,
		replies: ok(client.WebhookState{}),
	}, {
		id: "getSigningSecret", summary: "Read the secret that signs the notices of a workflow's executions",
		method: http.MethodGet, path: "/v1/workflows/{key}/signing-secret", role: access.Operator, handle: s.getSigningSecret,
		replies: ok(client.SigningSecret{}),
	}}
}

// webhook gives the field that says where a starter's notices are to be sent, or nil.
func (f *fields) webhook() *engine.Webhook {
	if f.values["webhook"] == nil {
		return nil
	}
	texts := f.texts("webhook")
	for name := range texts {
		if name != "url" && name != "secret" {
			f.fail(pathOf("webhook", name), "unknown field", "a webhook has url and secret")
		}
	}
	return &engine.Webhook{URL: texts["url"], Secret: texts["secret"]}
}

func (s *server) listRequests(c *call) error {
	open, err := s.engine.Requests(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.List[client.Question]{Items: questionsOf(open)})
}

func questionsOf(open []engine.OpenRequest) []client.Question {
	list := make([]client.Question, len(open))
	for i, r := range open {
		list[i] = client.Question{Execution: r.Execution, Request: strconv.Itoa(r.ID), Node: r.Node, Name: r.Name, Message: r.Message, AskedAt: r.AskedAt}
		if r.Schema != nil {
			list[i].Schema = jsonOf(r.Schema)
		}
	}
	return list
}

func (s *server) answerRequest(c *call) error {
	body, err := c.readFields(answerMend, "answer")
	if err != nil {
		return err
	}
	answer := body.answer()
	if err := body.err(); err != nil {
		return err
	}
	if c.caller.Scoped() {
		if _, err := s.highestReached(c, c.param("id")); err != nil {
			return err
		}
	}
	execution, err := s.engine.Provide(c.r.Context(), c.param("id"), c.param("request"), answer)
	if err != nil {
		return err
	}
	if !c.caller.Reaches(execution.Workflow) {
		return s.sendExecution(c, http.StatusAccepted, jobs.Execution{ID: execution.ID, Status: execution.Status})
	}
	return s.sendExecution(c, http.StatusOK, execution)
}

const answerMend = `put the answer inside {"answer": ...}`

// answer gives the field that answers a request, which may be null but not missing.
func (f *fields) answer() any {
	answer, given := f.values["answer"]
	if !given {
		f.fail("answer", "is missing", answerMend)
	}
	return answer
}

// highestReached gives the highest execution, from one upwards, that is within the
// caller's scope. Whoever may start a workflow may answer what its children ask.
func (s *server) highestReached(c *call, id string) (highest jobs.Execution, _ error) {
	for {
		execution, err := s.engine.Execution(c.r.Context(), id)
		if err != nil {
			return highest, err
		}
		if c.caller.Reaches(execution.Workflow) {
			highest = execution
		}
		if id = execution.Parent; id == "" {
			return highest, c.reaches(highest.Workflow)
		}
	}
}

func (s *server) getWebhookState(c *call) error {
	state, err := s.engine.WebhookState(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.WebhookState{
		Undelivered: state.Undelivered, Failures: state.Failures, Error: state.Error, NextAt: timeOf(state.DueAt), GivenUp: state.GivenUp,
	})
}

func (s *server) getSigningSecret(c *call) error {
	secret, err := s.engine.SigningSecret(c.r.Context(), c.param("key"))
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.SigningSecret{Secret: secret})
}
