package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// Limits on one poll.
const (
	MaxPollWorkflows = 200
	MaxPollEvents    = 100
)

// ErrClaimLost is an ErrConflict: nothing that names the event changes anything any more.
var ErrClaimLost = conflict("the event is no longer this worker's: its job has ended, been released, or gone to another worker")

// Poll is a worker's request for events.
type Poll struct {
	Workflows []string
	// Wait is how long to wait for the first event.
	Wait time.Duration
	// Limit is the most events to give; 1 by default.
	Limit int
	// Acknowledge acknowledges each event as it is delivered.
	Acknowledge bool
}

// WorkerEvent is one delivery of an event to a worker.
type WorkerEvent struct {
	// ID names this delivery alone; see OpenClaim.
	ID        string
	Type      jobs.EventType
	Execution jobs.Execution
	Node      string
	// Input and State are the job's. Their secrets are not masked, since the worker goes on with them.
	Input, State any
	// Number counts the event's deliveries, from 1.
	Number           int
	HeartbeatTimeout time.Duration
	IdempotencyKey   string
	// HasSteps is false if the job cannot have stored any yet.
	HasSteps bool
	// RetriedAt is when the node's own retry began this attempt, or zero.
	RetriedAt time.Time
}

// Poll delivers the events of worker nodes in the given workflows. Each goes to
// one caller, and is delivered again unless it is acknowledged in time.
func (e *Engine) Poll(ctx context.Context, request Poll) ([]WorkerEvent, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	workflows, deadline := slices.Compact(slices.Sorted(slices.Values(request.Workflows))), e.clock.Now().Add(request.Wait)
	for {
		taken, err := e.offers.await(ctx, workflows, cmp.Or(request.Limit, 1), deadline)
		if len(taken) == 0 {
			return nil, err
		}
		// Side by side, so that they share a commit.
		deliveries, errs := make([]WorkerEvent, len(taken)), make([]error, len(taken))
		deliver := func(i int) { deliveries[i], errs[i] = e.deliverOffer(ctx, taken[i], request.Acknowledge) }
		var others sync.WaitGroup
		for i := 1; i < len(taken); i++ {
			others.Go(func() { deliver(i) })
		}
		deliver(0)
		others.Wait()
		if deliveries = slices.DeleteFunc(deliveries, func(d WorkerEvent) bool { return d.ID == "" }); len(deliveries) > 0 {
			return deliveries, nil
		}
		// The others are offers that have since been taken or withdrawn.
		if i := slices.IndexFunc(errs, func(err error) bool { return !errors.Is(err, ErrConflict) && !errors.Is(err, ErrNotFound) }); i >= 0 {
			return nil, errs[i]
		}
	}
}

func (p *Poll) check() error {
	if len(p.Workflows) == 0 || len(p.Workflows) > MaxPollWorkflows {
		return invalid("workflows", "must list from 1 to %d workflows", MaxPollWorkflows)
	}
	var problems nodes.Problems
	for i, key := range p.Workflows {
		problems = append(problems, checkText(nodes.Path("workflows").Index(i), key, nodes.MaxKeyLength)...)
	}
	if p.Limit < 0 || p.Limit > MaxPollEvents {
		problems = append(problems, invalid("limit", "must be from 1 to %d", MaxPollEvents)...)
	}
	return problems.Err()
}

func (e *Engine) deliverOffer(ctx context.Context, offer store.Offer, acknowledge bool) (WorkerEvent, error) {
	if offer.TimedOut {
		return e.deliverTimeout(ctx, offer)
	}
	claim, command := Claim{offer: offer}, &workers.Command{Verb: workers.Deliver, Acknowledged: acknowledge}
	reply := e.runners.ask(ctx, offer.Execution, &event{apply: func(ctx context.Context, r *runner) error {
		if r.process.Paused() {
			return ErrClaimLost
		}
		return claim.say(ctx, r, command)
	}})
	if reply.err != nil {
		return WorkerEvent{}, reply.err
	}
	job := command.Reply
	claim.number, claim.retried = job.Claim, job.Retried
	delivery := WorkerEvent{
		ID: e.sealClaim(claim), Type: job.Type, Execution: e.masked(reply.execution), Node: job.Node, Input: reply.execution.Input,
		State: job.State, Number: job.Delivery, HeartbeatTimeout: job.HeartbeatTimeout, IdempotencyKey: job.IdempotencyKey,
		HasSteps: reply.execution.Jobs > offer.Job,
	}
	if job.Retried != 0 {
		delivery.RetriedAt = time.UnixMicro(job.Retried).UTC()
	}
	if len(job.Input) > 0 {
		delivery.Input = job.Input[0]
	}
	return delivery, nil
}

// Claim is one delivery of one event, which is what lets a worker write.
type Claim struct {
	offer   store.Offer
	number  int
	retried int64
}

// Workflow gives the key of the event's workflow.
func (c Claim) Workflow() string { return c.offer.Workflow }

// An event's id is its claim, sealed, as a callback's token is its ticket.
const claimPurpose = "worker event"

type claimHead struct {
	CreatedAt, Retried  int64
	Job, Ticket, Number uint32
	TimedOut            bool
}

func (e *Engine) sealClaim(c Claim) string {
	o := c.offer
	head := claimHead{o.CreatedAt, c.retried, uint32(o.Job), uint32(o.Ticket), uint32(c.number), o.TimedOut}
	plain, _ := binary.Append(nil, binary.BigEndian, head) // of fixed size
	return base64.RawURLEncoding.EncodeToString(e.store.Key().Seal(claimPurpose, append(plain, o.Workflow+" "+o.Execution...)))
}

// OpenClaim gives the claim behind the id of an event that a poll delivered.
func (e *Engine) OpenClaim(id string) (Claim, error) {
	plain, err := base64.RawURLEncoding.Strict().DecodeString(id)
	if err == nil {
		plain, err = e.store.Key().Open(claimPurpose, plain)
	}
	if err != nil {
		return Claim{}, notFound("there is no such event")
	}
	var head claimHead
	size, err := binary.Decode(plain, binary.BigEndian, &head)
	workflow, execution, _ := strings.Cut(string(plain[size:]), " ")
	return Claim{number: int(head.Number), retried: head.Retried, offer: store.Offer{
		Workflow: workflow, Execution: execution, CreatedAt: head.CreatedAt, Job: int(head.Job), Ticket: int(head.Ticket), TimedOut: head.TimedOut,
	}}, err
}

func (c Claim) ticket() processor.Ticket {
	return processor.Ticket{Execution: c.offer.Execution, CreatedAt: time.UnixMicro(c.offer.CreatedAt), Job: c.offer.Job, Number: c.offer.Ticket}
}

// say hands a command to the claim's job.
func (c Claim) say(ctx context.Context, r *runner, command *workers.Command) error {
	if err := r.version.runnable(); err != nil {
		return err
	}
	command.Claim, command.Reply = c.number, workers.Reply{}
	switch err := r.process.Answer(ctx, c.ticket(), command); {
	case command.Reply.Repeated:
		return nil
	case !command.Reply.Lost && !errors.Is(err, processor.ErrNotWaiting):
		return err
	}
	if status := r.process.Execution().Status; status.Final() {
		return refusal.New(ErrClaimLost, "the execution has already finished, as %s", status)
	}
	return ErrClaimLost
}
