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
	leads := p.calls < pooledCalls
	if leads {
		p.calls++
	}
	p.mu.Unlock()
	if leads {
		// On this goroutine, which spares an idle worker two changes of goroutine a step.
		if taken := p.take(); len(taken) > 0 {
			p.send(ctx, taken)
			p.goOn(context.WithoutCancel(ctx))
		}
	}
	select {
	case status := <-own.stored:
		return status
	case <-ctx.Done():
		return ""
	}
}

// goOn sends whatever has queued up, in the background, until nothing has.
func (p *pool) goOn(ctx context.Context) {
	if taken := p.take(); len(taken) > 0 {
		go func() {
			for ; len(taken) > 0; taken = p.take() {
				p.send(ctx, taken)
			}
		}()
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
