package workers

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

type phase int

const (
	resting phase = iota
	offered
	delivered
	held
)

// progress is what a job keeps between calls. Its finished steps are not here but
// in the history, so that its size does not grow with their number. Times are
// microseconds since 1970.
type progress struct {
	Phase  phase
	Stance instructions.Stance
	// Claim counts all deliveries, and Deliveries those of the present event.
	Claim, Deliveries int
	// Begun is set once an event has been acknowledged.
	Begun bool
	// Sequence is that of the last steps that the claim stored.
	Sequence int
	// Due is when the phase ends by itself. Timer may be earlier: moving the stored
	// timer at every step would rewrite an index each time.
	Due, Timer int64
	// Waits names the steps that are waiting, and Woken says that one has ended
	// since the delivery.
	Waits instructions.List
	Woken bool
	// Retried is when this attempt began, if it is not the first.
	Retried int64
	// Input and State each hold one value or none.
	Input, State instructions.List
}

// job is a worker node's job during one call.
type job struct {
	*progress
	config  *config
	call    *instructions.Call
	outcome instructions.Outcome
}

func (c *config) job(call *instructions.Call) (*job, error) {
	progress, err := instructions.Progress[progress](call)
	return &job{progress: progress, config: c, call: call}, err
}

func (j *job) heartbeatTimeout() time.Duration {
	return time.Duration(cmp.Or(j.config.HeartbeatTimeout, j.config.AckTimeout))
}

// enter moves to a phase that lasts for the given time, or until further notice if that is zero.
func (j *job) enter(next phase, lasts time.Duration) {
	if open := next == offered; open != (j.Phase == offered) {
		j.outcome.Attach = []jobs.Attachment{jobs.Offer{Open: open}}
	}
	if j.Phase, j.Due = next, 0; lasts > 0 {
		j.Due = j.call.Now.Add(lasts).UnixMicro()
	}
	if j.Timer == 0 || j.Due < j.Timer || next != held {
		j.Timer = j.Due
	}
}

// offer makes a new event. It has no timer, so time without a worker does not count.
func (j *job) offer(stance instructions.Stance) {
	j.Stance, j.Deliveries = stance, 0
	j.enter(offered, 0)
}

func (j *job) hold() {
	j.Stance, j.Begun = instructions.Underway, true
	j.enter(held, j.heartbeatTimeout())
}

func (j *job) wait() instructions.Outcome {
	if j.outcome.Stance = j.Stance; j.Timer != 0 {
		j.outcome.Until = time.UnixMicro(j.Timer)
	}
	return j.outcome
}

func (j *job) timerDue() instructions.Outcome {
	switch j.Timer = j.Due; {
	case j.Due == 0 || j.Due > j.call.Now.UnixMicro():
	case j.Phase == delivered && j.Deliveries == MaxDeliveries:
		return instructions.Outcome{Status: jobs.Error, Message: fmt.Sprintf(
			"the event was delivered to a worker %d times, and never acknowledged within %s", MaxDeliveries, j.config.AckTimeout)}
	case j.Phase == delivered:
		j.call.Logf("delivery %d was not acknowledged within %s", j.Deliveries, j.config.AckTimeout)
		j.enter(offered, 0)
	case j.Phase == held:
		j.call.Logf("the worker was silent for %s, and lost its claim", j.heartbeatTimeout())
		j.offer(instructions.Underway)
	default:
		j.offer(instructions.Awaiting)
	}
	return j.wait()
}

func (j *job) stepEnded(name string) {
	// A list is never changed in place.
	j.Waits, j.Woken = slices.DeleteFunc(slices.Clone(j.Waits), func(open any) bool { return open == name }), true
	if j.Phase == resting {
		j.offer(instructions.Awaiting)
	}
}

// claimedBy reports whether a claim may write. One whose acknowledgement is late
// may, until the event is delivered to another.
func (j *job) claimedBy(claim int) bool {
	return claim == j.Claim && (j.Phase == delivered || j.Phase == held || j.Phase == offered && j.Deliveries > 0)
}
