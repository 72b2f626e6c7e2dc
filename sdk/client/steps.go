package client

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// NewStep is a step to store. It has finished, unless one of Sleep, Until,
// Signal, Child and Request says what it waits for.
type NewStep struct {
	Name     string      `json:"name"`
	Result   any         `json:"result,omitzero"`
	Error    string      `json:"error,omitzero" doc:"Why this attempt failed."`
	Attempts int         `json:"attempts,omitzero" doc:"The number of this attempt, from 1."`
	Micros   int64       `json:"micros,omitzero" doc:"How many microseconds it took."`
	Notify   *StepNotify `json:"notify,omitzero" doc:"Told to the starter as the step is stored."`

	Sleep   string       `json:"sleep,omitzero" doc:"Waits for a duration, such as 15m."`
	Until   time.Time    `json:"until,omitzero" doc:"Waits until a time."`
	Signal  string       `json:"signal,omitzero" doc:"Waits for the signal of this name, whose value is the result."`
	Child   *StepChild   `json:"child,omitzero" doc:"Runs a workflow, whose output is the result."`
	Request *StepRequest `json:"request,omitzero" doc:"Asks the starter, whose answer is the result."`
}

// StepNotify is news for whoever started the execution.
type StepNotify struct {
	Name  string `json:"name"`
	Value any    `json:"value,omitzero"`
}

// StepChild is a workflow to run as a child.
type StepChild struct {
	Workflow string `json:"workflow"`
	Input    any    `json:"input,omitzero"`
}

// StepRequest is a question for whoever started the execution.
type StepRequest struct {
	Name    string `json:"name"`
	Message string `json:"message,omitzero"`
	Schema  any    `json:"schema,omitzero" doc:"A JSON Schema that the answer must pass."`
}

// StepsRequest stores steps, all or none.
type StepsRequest struct {
	Steps    []NewStep `json:"steps"`
	Sequence int       `json:"sequence,omitzero" doc:"Makes the call safe to repeat: it is ignored unless this is higher than in the delivery's last call."`
}

// StepsStored is the answer to a [StepsRequest].
type StepsStored struct {
	Status jobs.ExecutionStatus `json:"status" doc:"The execution's. A worker should release one that is paused."`
}

// StoreSteps stores steps as jobs of an event's execution.
func (c *Client) StoreSteps(ctx context.Context, event string, request StepsRequest) (StepsStored, error) {
	return call[StepsStored](ctx, c, http.MethodPost, eventPath(event)+"/steps", nil, &request)
}

// EventSteps is a [StepsRequest] with its event.
type EventSteps struct {
	Event string `json:"event"`
	StepsRequest
}

// StepsOfMany stores the steps of up to 100 events in one call.
type StepsOfMany struct {
	Items []EventSteps `json:"items"`
}

// StepsOutcome is the answer for one event: its execution's status, or why it was refused.
type StepsOutcome struct {
	Status  jobs.ExecutionStatus `json:"status,omitzero"`
	Problem *Problem             `json:"problem,omitzero"`
}

// StepsOutcomes is the answer to a [StepsOfMany], in its order.
type StepsOutcomes struct {
	Items []StepsOutcome `json:"items"`
}

// StoreStepsOfMany is [Client.StoreSteps] for several events, each of which stands or falls alone.
func (c *Client) StoreStepsOfMany(ctx context.Context, items []EventSteps) ([]StepsOutcome, error) {
	outcomes, err := call[StepsOutcomes](ctx, c, http.MethodPost, "/v1/workers/steps", nil, &StepsOfMany{items})
	if err == nil && len(outcomes.Items) != len(items) {
		err = fmt.Errorf("the server answered for %d of %d events", len(outcomes.Items), len(items))
	}
	return outcomes.Items, err
}

// Step is a stored step. Of several with one name, the last counts.
type Step struct {
	ID         int            `json:"id" doc:"That of its job."`
	Name       string         `json:"name"`
	Status     jobs.Status    `json:"status" doc:"Pending while it waits."`
	Result     jsontext.Value `json:"result" doc:"With no secret masked."`
	Error      string         `json:"error,omitzero"`
	Attempts   int            `json:"attempts"`
	FinishedAt time.Time      `json:"finishedAt,omitzero"`
}

// Steps lists the steps of an event's job whose ids are above after, in the order in
// which they began. A page may be empty although more follow.
func (c *Client) Steps(ctx context.Context, event string, after int, page Page) (List[Step], error) {
	query := page.query()
	if after > 0 {
		query.Set("after", strconv.Itoa(after))
	}
	return call[List[Step]](ctx, c, http.MethodGet, eventPath(event)+"/steps", query, nil)
}
