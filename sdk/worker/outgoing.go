package worker

import (
	"context"
	"sync"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Bounds on the steps in one call, well within a server's.
const (
	maxBatchSteps = 200
	maxBatchBytes = 1 << 20
)

// outgoing sends a job's steps one call at a time, so that the calls can be numbered
// and repeated safely. Steps that finish during one call share the next.
type outgoing struct {
	mu      sync.Mutex
	filling *shipment

	sending  sync.Mutex
	sequence int
}

type shipment struct {
	steps []client.NewStep
	size  int

	sent   bool
	stored client.StepsStored
	err    error
}

// storeStep returns once a step of about the given size is stored, with the execution's status.
func (j *Job) storeStep(ctx context.Context, step client.NewStep, size int) (jobs.ExecutionStatus, error) {
	o := &j.outgoing
	o.mu.Lock()
	if o.filling == nil || len(o.filling.steps) == maxBatchSteps || o.filling.size+size > maxBatchBytes {
		o.filling = &shipment{}
	}
	b := o.filling
	b.steps, b.size = append(b.steps, step), b.size+size
	o.mu.Unlock()

	o.sending.Lock()
	defer o.sending.Unlock()
	if !b.sent {
		o.mu.Lock()
		if o.filling == b {
			o.filling = nil
		}
		o.mu.Unlock()
		o.sequence++
		request := client.StepsRequest{Steps: b.steps, Sequence: o.sequence}
		if b.size <= maxPooledBytes {
			b.stored.Status = j.worker.pool.store(ctx, client.EventSteps{Event: j.event.ID, StepsRequest: request})
		}
		if b.stored.Status == "" {
			b.stored, b.err = persist(ctx, j.worker, func(ctx context.Context) (client.StepsStored, error) {
				return j.worker.client.StoreSteps(ctx, j.event.ID, request)
			})
		}
		b.sent, b.err = true, j.checked(b.err)
	}
	return b.stored.Status, b.err
}
