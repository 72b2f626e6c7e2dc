package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) batchRoutes() []route {
	query := append(filterParameters(), parameter{"dryRun", "Say what would be done, and change nothing.", false})
	return []route{{
		id: "cancelExecutions", summary: "Cancel one page of the unfinished executions that a filter chooses",
		method: http.MethodPost, path: "/v1/executions/cancel", role: access.Operator, handle: s.cancelExecutions,
		query: query, replies: ok(client.List[client.BatchResult]{}),
	}, {
		id: "retryExecutions", summary: "Retry one page of the executions that a filter chooses, by default the failed and timed out",
		method: http.MethodPost, path: "/v1/executions/retry", role: access.Operator, handle: s.retryExecutions,
		query: query, body: &payload{like: client.RetryRequest{}}, replies: ok(client.List[client.BatchResult]{}),
	}}
}

func (s *server) cancelExecutions(c *call) error {
	filter, dryRun := c.query.filter(), c.query.switchedOn("dryRun")
	if err := c.query.err(); err != nil {
		return err
	}
	if err := c.readNoFields("put the filter and dryRun in the query"); err != nil {
		return err
	}
	batch, err := s.engine.CancelAll(c.r.Context(), filter, dryRun)
	if err != nil {
		return err
	}
	return s.sendBatch(c, batch, dryRun)
}

func (s *server) retryExecutions(c *call) error {
	filter, dryRun := c.query.filter(), c.query.switchedOn("dryRun")
	request, err := c.readRetry()
	if err != nil {
		return err
	}
	batch, err := s.engine.RetryAll(c.r.Context(), filter, request, dryRun)
	if err != nil {
		return err
	}
	return s.sendBatch(c, batch, dryRun)
}

func (s *server) sendBatch(c *call, batch engine.Batch, dryRun bool) error {
	list := client.List[client.BatchResult]{Items: make([]client.BatchResult, len(batch.Results))}
	if batch.Next != nil {
		list.Next = cursorAt(placeAt(*batch.Next))
	}
	for i, result := range batch.Results {
		item := &list.Items[i]
		*item = client.BatchResult{ID: result.ID, Workflow: result.Workflow, Outcome: client.OutcomeDone, Retry: planOf(result.Retry)}
		switch {
		case result.Err != nil:
			item.Outcome, item.Reason = client.OutcomeFailed, s.problem(c, "batch", result.Err).Detail
		case result.Skipped != "":
			item.Outcome, item.Reason = client.OutcomeSkipped, result.Skipped
		case dryRun:
			item.Outcome = client.OutcomePlanned
		}
	}
	return c.sendJSON(http.StatusOK, &list)
}
