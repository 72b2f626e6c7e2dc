package client

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// Job is one visit to a node. Secrets in it are masked.
type Job struct {
	ID          string         `json:"id"`
	Node        string         `json:"node"`
	Step        string         `json:"step,omitzero" doc:"The name of the step, if the job is one of a worker's."`
	Rounds      []int          `json:"rounds" doc:"The round, from 0, of each loop around the node, outermost first."`
	Status      jobs.Status    `json:"status"`
	Input       jsontext.Value `json:"input,omitzero" doc:"What the job's outside work was given."`
	Result      jsontext.Value `json:"result"`
	Error       string         `json:"error,omitzero" doc:"Why the job, or its latest attempt, did not resolve."`
	Attempts    int            `json:"attempts"`
	Log         []string       `json:"log,omitempty"`
	Child       string         `json:"child,omitzero" doc:"The execution that it started."`
	Kept        bool           `json:"kept,omitzero" doc:"Set if a retry took it over instead of running it again."`
	StartedAt   time.Time      `json:"startedAt"`
	FinishedAt  *time.Time     `json:"finishedAt"`
	WaitingFor  *Wait          `json:"waitingFor,omitzero"`
	CallbackURL string         `json:"callbackUrl,omitzero" doc:"Whoever has this URL can answer the job."`
}

// Jobs lists an execution's jobs in the order in which they began.
func (c *Client) Jobs(ctx context.Context, id string, page Page) (List[Job], error) {
	return call[List[Job]](ctx, c, http.MethodGet, executionPath(id)+"/jobs", page.query(), nil)
}
