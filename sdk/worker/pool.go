package worker

import (
	"context"

	"github.com/trellis-workflow/trellis/internal/batch"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// pooledCalls is how many calls may be under way before jobs begin to share them.
	pooledCalls = 2
	// maxPooledBytes keeps a job with large results from holding up the others.
	maxPooledBytes = 32 << 10
)

// pool lets the jobs of a busy worker share the calls that store their steps.
type pool struct {
	client *client.Client
	calls  batch.Group[*pooled]
}

type pooled struct {
	steps  client.EventSteps
	stored chan jobs.ExecutionStatus
}

func newPool(server *client.Client) *pool {
	p := &pool{client: server}
	p.calls = batch.Group[*pooled]{Lanes: pooledCalls, Fit: batch.UpTo[*pooled](maxPollEvents), Run: p.send}
	return p
}

// store gives the execution's status once the steps are stored. After any trouble it
// gives none, and the caller finds the cause by a call of its own, which is safe to make.
func (p *pool) store(ctx context.Context, steps client.EventSteps) jobs.ExecutionStatus {
	own := &pooled{steps, make(chan jobs.ExecutionStatus, 1)}
	p.calls.Add(ctx, own)
	select {
	case status := <-own.stored:
		return status
	case <-ctx.Done():
		return ""
	}
}

func (p *pool) send(ctx context.Context, taken []*pooled) {
	items := make([]client.EventSteps, len(taken))
	for i, one := range taken {
		items[i] = one.steps
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	outcomes, err := p.client.StoreStepsOfMany(ctx, items)
	for i, one := range taken {
		if err == nil {
			one.stored <- outcomes[i].Status
		}
		close(one.stored)
	}
}
