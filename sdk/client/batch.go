package client

import (
	"context"
	"net/http"
	"strconv"
)

// The outcomes of a [BatchResult].
const (
	OutcomeDone    = "done"
	OutcomePlanned = "planned"
	OutcomeSkipped = "skipped"
	OutcomeFailed  = "failed"
)

// BatchResult is what a call by filter did to one execution.
type BatchResult struct {
	ID       string     `json:"id"`
	Workflow string     `json:"workflow"`
	Outcome  string     `json:"outcome" enum:"done,planned,skipped,failed" doc:"A dry run gives planned in place of done."`
	Reason   string     `json:"reason,omitzero" doc:"Why it was skipped, or failed."`
	Retry    *RetryPlan `json:"retry,omitzero"`
}

// CancelAll cancels one page of the executions that a filter chooses, which must
// not be empty. A dry run only lists them.
func (c *Client) CancelAll(ctx context.Context, filter ExecutionFilter, dryRun bool) (List[BatchResult], error) {
	return c.batch(ctx, "cancel", filter, dryRun, nil)
}

// RetryAll is like [Client.CancelAll] for retries. Unless the filter names
// statuses, it chooses executions that failed or timed out.
func (c *Client) RetryAll(ctx context.Context, filter ExecutionFilter, request RetryRequest, dryRun bool) (List[BatchResult], error) {
	return c.batch(ctx, "retry", filter, dryRun, &request)
}

func (c *Client) batch(ctx context.Context, control string, filter ExecutionFilter, dryRun bool, body any) (List[BatchResult], error) {
	query := filter.query()
	query.Set("dryRun", strconv.FormatBool(dryRun))
	return call[List[BatchResult]](ctx, c, http.MethodPost, "/v1/executions/"+control, query, body)
}
