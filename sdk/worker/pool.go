package worker

import (
	"context"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// pooledCalls is how many calls may be under way before jobs begin to share them.
	pooledCalls = 2
	// maxPooledBytes keeps a job with large results from holding up the others.
	maxPooledBytes = 32 << 10
)

// pool lets the jobs of a busy worker share the calls that store their steps. Like
// the server's group commit it has no timer: a free call takes whatever has queued up.
type pool struct {
	client *client.Client

	mu    sync.Mutex
	calls int
	queue []*pooled
}

type pooled struct {
	steps  client.EventSteps
	stored chan jobs.ExecutionStatus
}

// store gives the execution's status once the steps are stored. After any trouble it
// gives none, and the caller finds the cause by a call of its own, which is safe to make.
func (p *pool) store(ctx context.Context, steps client.EventSteps) jobs.ExecutionStatus {
	own := &pooled{steps, make(chan jobs.ExecutionStatus, 1)}
	p.mu.Lock()
	p.queue = append(p.queue, own)
	if p.calls < pooledCalls {
		p.calls++
		go p.send(context.WithoutCancel(ctx))
	}
	p.mu.Unlock()
	select {
	case status := <-own.stored:
		return status
	case <-ctx.Done():
		return ""
	}
}

func (p *pool) send(ctx context.Context) {
	for taken := p.take(); len(taken) > 0; taken = p.take() {
		items := make([]client.EventSteps, len(taken))
		for i, one := range taken {
			items[i] = one.steps
		}
		bounded, cancel := context.WithTimeout(ctx, callTimeout)
		outcomes, err := p.client.StoreStepsOfMany(bounded, items)
		cancel()
		for i, one := range taken {
			if err == nil {
				one.stored <- outcomes[i].Status
			}
			close(one.stored)
		}
	}
}

// take gives what has queued up. If that is nothing, the caller's call is over.
func (p *pool) take() []*pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	count := min(len(p.queue), maxPollEvents)
	taken := slices.Clone(p.queue[:count])
	if p.queue = slices.Delete(p.queue, 0, count); count == 0 {
		p.calls--
	}
	return taken
}
