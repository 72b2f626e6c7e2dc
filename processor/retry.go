package processor

import (
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// retry puts a failed attempt into backoff, if the node asks for that and may.
//
// Outside work that went wrong is repeated as it was, with the same input. Any
// other failure starts the node over, branches and all.
func (p *Process) retry(f *frame, o *instructions.Outcome, failure *jobs.Failure) bool {
	node := f.step.node
	if node.Retry == nil || f.job.Attempts >= node.Retry.Attempts || !o.Status.Retryable() || f.lingering() {
		return false
	}
	wasOutside := f.outside.kind != "" && o.Cause == nil
	// Only "failed" is an answer from outside; after the others, nobody knows what was done.
	if node.AtMostOnce && wasOutside && o.Status != jobs.Failed {
		return false
	}
	if repeat := wasOutside && (f.outside.kind == instructions.WorkDue || o.Status != jobs.Failed); !repeat {
		p.withdrawBranches(f, leftoverOf(o))
		p.stopWaiting(f, o.Status)
		f.outside, f.state, f.bound, f.inbox, f.highest, f.until = signal{}, nil, nil, nil, nil, time.Time{}
	}
	if f.settled() {
		// A job that resolved before its branch failed stays resolved; the next attempt is a new one.
		attempts := f.job.Attempts
		f.job = p.newJob(f.step, f.path)
		f.job.Attempts = attempts
	}
	f.job.Error = failure.Message
	f.log(fmt.Sprintf("attempt %d: %s", f.job.Attempts, failure.Message))
	f.phase, f.deadline, f.setback = backoff, time.Time{}, failure
	f.retryAt = p.arm(p.now.Add(max(p.jitter(f, node.Retry.Backoff(f.job.Attempts)), o.RetryAfter)))
	return true
}

// jitter adds up to a quarter to a delay, so that jobs which failed together do
// not come back together. It follows from the job, so a pass can be made again.
func (p *Process) jitter(f *frame, delay time.Duration) time.Duration {
	key := p.identify(f).ticket.key()
	share := time.Duration(key[f.job.Attempts%len(key)])
	return max(delay, delay+delay/1024*share)
}

func (p *Process) endBackoff(f *frame) {
	if f.outside.kind == "" {
		f.phase, f.retryAt = fresh, time.Time{}
		p.remind(f)
		return
	}
	p.beginAttempt(f)
	f.phase = ready
}

// stopRetries gives up on the jobs under a lingering node that are between attempts.
func (p *Process) stopRetries(opener *frame) {
	var waiting []*frame
	for f := range opener.path.frames() {
		if f.phase == backoff {
			waiting = append(waiting, f)
		}
	}
	for _, f := range waiting {
		if f.phase != backoff {
			continue // withdrawn along with an earlier one
		}
		outcome := instructions.PassOn(f.setback)
		if f.setback.Node == f.job.Node {
			outcome.Result = f.setback.Result
		}
		p.fail(f, &outcome)
	}
}
