package processor

import (
	"fmt"
	"math/big"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// earlier holds the jobs that a retry takes over as it reaches their nodes. The
// entries are JSON values that never change, so they are stored once.
type earlier struct {
	entries []any
	index   map[address]int
	// taken has a bit for each entry. A node that is reached a second time runs.
	taken big.Int
}

// entry is a job, followed by those that are kept with it.
type entry struct{ jobs []jobs.Job }

// value gives [address, job, result, job, result...]. Results stand apart so
// that large ones are not copied.
func (e *entry) value() (any, error) {
	list := []any{string(addressOf(e.jobs[0].Node, e.jobs[0].Rounds))}
	for _, job := range e.jobs {
		result := job.Result
		job.Result, job.Input, job.Log, job.Kept, job.Answered = nil, nil, nil, true, 0
		described, err := variables.Normalize(job)
		if err != nil {
			return nil, fmt.Errorf("keeping job %d: %w", job.ID, err)
		}
		list = append(list, described, result)
	}
	return list, nil
}

func jobsOf(entry any) ([]jobs.Job, error) {
	fields := entry.([]any)[1:]
	list := make([]jobs.Job, len(fields)/2)
	for i := range list {
		if err := variables.Convert(fields[2*i], &list[i]); err != nil {
			return nil, fmt.Errorf("reading a kept job: %w", err)
		}
		list[i].Result = fields[2*i+1]
	}
	return list, nil
}

func newEarlier(entries []any) *earlier {
	e := &earlier{entries: entries, index: make(map[address]int, len(entries))}
	for i, entry := range entries {
		e.index[address(entry.([]any)[0].(string))] = i
	}
	return e
}

// Inherit gives a process that has not begun the jobs that a rerun keeps.
func (p *Process) Inherit(rerun *Rerun) {
	if len(rerun.entries) > 0 {
		p.earlier = newEarlier(rerun.entries)
	}
}

// takeOver settles a frame as it was settled before, and reports whether it did.
func (p *Process) takeOver(f *frame) bool {
	e := p.earlier
	i, known := e.index[addressOf(f.job.Node, f.job.Rounds)]
	if !known || e.taken.Bit(i) == 1 {
		return false
	}
	e.taken.SetBit(&e.taken, i, 1)
	kept, err := jobsOf(e.entries[i])
	if err != nil {
		p.Abandon(err)
		return true
	}
	job := kept[0]
	if job.Status != jobs.Resolved {
		f.job.Key = job.Key
		p.adopt(f, kept[1:])
		return false
	}
	f.job.Kept, f.job.Child, f.job.Attempts = true, job.Child, job.Attempts
	p.adopt(f, kept[1:])
	outcome := instructions.Outcome{Status: jobs.Resolved, Result: job.Result, Output: job.Output, Assign: job.Assign, End: job.Ends}
	for _, name := range job.Opened {
		outcome.Branches = append(outcome.Branches, instructions.Branch{Name: name})
	}
	p.apply(f, &outcome)
	return true
}
