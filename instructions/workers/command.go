package workers

import (
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Verb is what a command asks for.
type Verb int

// The verbs. All but Deliver need the job's latest claim.
const (
	// Deliver takes the event that is offered.
	Deliver Verb = iota
	Acknowledge
	Heartbeat
	// Update replaces the state, if one is given, and leaves the phase alone.
	Update
	// Record stores steps.
	Record
	Release
	Complete
	Fail
)

// Command is what a worker says to its job.
type Command struct {
	Verb  Verb
	Claim int
	// Acknowledged, with Deliver, acknowledges the event at once.
	Acknowledged bool
	// State, unless it is nil, replaces the job's.
	State any
	// Tags names those that an Update goes on to change.
	Tags []string
	// Steps are ignored if Sequence is set and the claim has sent it before.
	Steps    []Step
	Sequence int
	// After is how long a release rests. Idle rests until a waiting step ends. With
	// both, whichever comes first ends the rest.
	After time.Duration
	Idle  bool

	Output any
	Reason string

	// Reply is filled in by the job.
	Reply Reply
}

// Reply is what the job made of a command.
type Reply struct {
	// Lost is set if the command was refused for its claim, and Repeated if because
	// it would change nothing.
	Lost, Repeated bool

	// The rest describes a delivery.
	Type                 jobs.EventType
	Node, IdempotencyKey string
	Claim, Delivery      int
	// Input holds the node's input, if it has one.
	Input            []any
	State            any
	HeartbeatTimeout time.Duration
	// Retried, in microseconds, is when the node's own retry began this attempt, or zero.
	Retried int64
}

func (j *job) obey(c *Command) (instructions.Outcome, error) {
	if err := j.check(c); err != nil {
		return instructions.Outcome{}, err
	}
	if c.State != nil {
		j.State = instructions.List{c.State}
	}
	switch c.Verb {
	case Deliver:
		j.deliver(c)
	case Acknowledge, Heartbeat:
		j.hold()
	case Update:
		if j.Phase == held {
			j.hold()
		}
	case Record:
		j.hold()
		j.record(c)
	case Release:
		j.release(c)
	case Complete:
		j.enter(resting, 0)
		j.outcome.Status, j.outcome.Result, j.outcome.Output = jobs.Resolved, c.Output, j.config.givesOutput && c.Output != nil
		return j.outcome, nil
	case Fail:
		j.enter(resting, 0)
		j.outcome.Status, j.outcome.Message = jobs.Failed, c.Reason
		return j.outcome, nil
	}
	return j.wait(), nil
}

// check refuses a command before anything has changed.
func (j *job) check(c *Command) error {
	c.Reply = Reply{}
	switch {
	case c.Verb == Deliver && j.Phase != offered, c.Verb != Deliver && !j.claimedBy(c.Claim):
		c.Reply.Lost = true
		return refusal("", "the event is not this worker's")
	case c.Verb == Acknowledge && j.Phase == held, c.Verb == Record && c.Sequence > 0 && c.Sequence <= j.Sequence:
		c.Reply.Repeated = true
		return refusal("", "this has been said before")
	}
	if problems := j.config.checkDeclared(c); len(problems) > 0 {
		return &instructions.RefusedError{Problems: problems}
	}
	return nil
}

func (j *job) deliver(c *Command) {
	j.Claim++
	j.Deliveries++
	j.Sequence, j.Woken = 0, false
	c.Reply = Reply{
		Type: jobs.EventStarted, Node: j.call.Node.Key, IdempotencyKey: j.call.IdempotencyKey(), Claim: j.Claim, Delivery: j.Deliveries,
		Input: j.Input, HeartbeatTimeout: j.heartbeatTimeout(), Retried: j.Retried,
	}
	if j.Begun {
		c.Reply.Type = jobs.EventContinued
	}
	if len(j.State) > 0 {
		c.Reply.State = j.State[0]
	}
	if c.Acknowledged {
		j.hold()
	} else {
		j.enter(delivered, time.Duration(j.config.AckTimeout))
	}
}

func (j *job) release(c *Command) {
	j.Begun = true
	if j.Woken || c.After == 0 && (!c.Idle || len(j.Waits) == 0) {
		j.offer(instructions.Underway)
		return
	}
	j.Stance = instructions.Resting
	j.enter(resting, c.After)
}
