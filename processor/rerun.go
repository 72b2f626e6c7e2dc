package processor

import (
	"fmt"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Rerun is a plan for running a finished execution again.
//
// A job that resolved is kept with all that happened in its branches, failures
// that it handled included. Any other runs again: for a node with branches that
// means entering it, where the same rule holds. So the new execution goes at
// once to where the old one stopped.
type Rerun struct {
	// Kept and Again count jobs by node.
	Kept, Again []NodeCount

	entries []any
}

// NodeCount is a number of one node's jobs.
type NodeCount struct {
	Node string
	Jobs int
}

// PlanRerun plans to run an execution again on this program, which may be a later
// version than the old one. If from names a node, that and all after it run again too.
func (p *Program) PlanRerun(old *Program, execution *jobs.Execution, history []jobs.Job, from string) (*Rerun, error) {
	planner := rerunPlanner{
		program: p, old: old, execution: execution, from: p.steps[from],
		last: map[address]int{}, whole: map[address]*entry{}, redone: map[address]string{},
	}
	if from != "" && planner.from == nil {
		keys := make([]string, 0, len(p.steps))
		for _, node := range p.Workflow.All() {
			keys = append(keys, node.Key)
		}
		return nil, nodes.Problems{{Path: "from", Message: fmt.Sprintf("no node has the key %.200q", from), Suggestion: nodes.Suggest(from, keys)}}
	}
	history, planner.steps = splitSteps(history)
	// A node that was retried ran its branches more than once; the last time counts.
	for _, job := range history {
		planner.last[addressOf(job.Node, job.Rounds)] = job.ID
	}
	kept, again := map[string]int{}, map[string]int{}
	for _, job := range history {
		if p.steps[job.Node] == nil || planner.last[addressOf(job.Node, job.Rounds)] != job.ID {
			continue
		}
		if planner.keep(job) {
			kept[job.Node]++
		} else {
			again[job.Node]++
		}
	}
	rerun := &Rerun{Kept: p.inOrder(kept), Again: p.inOrder(again)}
	for _, e := range planner.entries {
		value, err := e.value()
		if err != nil {
			return nil, err
		}
		rerun.entries = append(rerun.entries, value)
	}
	return rerun, nil
}

func (p *Program) inOrder(counts map[string]int) (list []NodeCount) {
	for _, node := range p.Workflow.All() {
		if counts[node.Key] > 0 {
			list = append(list, NodeCount{node.Key, counts[node.Key]})
		}
	}
	return list
}

type rerunPlanner struct {
	program, old *Program
	execution    *jobs.Execution
	from         *step

	entries []*entry
	last    map[address]int
	// steps holds the steps of each job that has any.
	steps map[int][]jobs.Job
	// whole holds the jobs that are kept with their branches.
	whole map[address]*entry
	// redone holds, for a job that is entered again, the first of its branches in
	// which something runs again.
	redone map[address]string
}

// keep decides about one job, given the jobs before it.
func (r *rerunPlanner) keep(job jobs.Job) bool {
	s := r.program.steps[job.Node]
	stale := r.old.steps[job.Node].node.Type != s.node.Type || r.from != nil && s.follows(r.from)
	for inner := s; inner.opener != nil; inner = inner.opener {
		at := r.around(inner.opener, job)
		if e := r.whole[at]; e != nil {
			e.jobs = append(append(e.jobs, job), r.steps[job.ID]...)
			return true
		}
		// Named branches, such as a catch, follow from how the ones before them went.
		branch, redone := r.redone[at]
		stale = stale || redone && branch != inner.branch && !inner.opener.description.AnyBranches
	}

	goesOn := job.Opened != nil
	if job.Status == jobs.Resolved && !stale && (goesOn || r.from == nil || !r.from.within(s)) {
		e := &entry{jobs: append([]jobs.Job{job}, r.steps[job.ID]...)}
		if r.entries = append(r.entries, e); !goesOn {
			r.whole[addressOf(job.Node, job.Rounds)] = e
		}
		return true
	}
	for inner := s; inner.opener != nil; inner = inner.opener {
		if at := r.around(inner.opener, job); r.redone[at] == "" {
			r.redone[at] = inner.branch
		}
	}
	again := []jobs.Job{{Node: job.Node, Rounds: job.Rounds, Status: jobs.Pending}}
	if !stale {
		again = append(again, finishedSteps(r.steps[job.ID])...)
	}
	// Where nobody knows whether the call took effect, the other side must be able to tell.
	if unknown := job.Status == jobs.Error || job.Status == jobs.Aborted || job.Status == jobs.Cancelled; unknown && (s.description.Outside || s.description.Awaits == jobs.WaitWorker) {
		ticket := Ticket{Execution: r.execution.ID, CreatedAt: r.execution.CreatedAt, Job: job.ID}
		again[0].Key = (&identity{ticket: ticket, inherited: job.Key}).IdempotencyKey()
	}
	if again[0].Key != "" || len(again) > 1 {
		r.entries = append(r.entries, &entry{jobs: again})
	}
	return false
}

// around gives the address of the opener's job that a job ran under.
func (r *rerunPlanner) around(opener *step, job jobs.Job) address {
	for depth := range len(job.Rounds) + 1 {
		if at := addressOf(opener.node.Key, job.Rounds[:depth]); r.last[at] != 0 {
			return at
		}
	}
	return addressOf(opener.node.Key, job.Rounds)
}

// within reports whether s is in a branch of the other node, at any depth.
func (s *step) within(other *step) bool {
	for s = s.opener; s != nil; s = s.opener {
		if s == other {
			return true
		}
	}
	return false
}

// follows reports whether s is the other node, is within it, or comes after it
// on its way to the end.
func (s *step) follows(other *step) bool {
	for inner := s; inner != nil; inner = inner.opener {
		if inner == other {
			return true
		}
		for before := other; before != nil; before = before.opener {
			if before.opener == inner.opener && before.branch == inner.branch && before.index < inner.index {
				return true
			}
		}
	}
	return false
}

// address names a job by its node and the rounds of the loops around it.
type address string

func addressOf(node string, rounds []int) address { return address(fmt.Sprint(node, rounds)) }
