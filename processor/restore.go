package processor

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Restore takes an execution up where an exit left it. The snapshot is nil for
// one that has finished.
func Restore(program *Program, execution jobs.Execution, snapshot *Snapshot, host Host) (*Process, error) {
	p := New(program, execution, host)
	p.changed = false
	if snapshot == nil {
		p.nextTimer = time.Time{}
		return p, nil
	}
	saved, err := snapshot.decode()
	if err != nil {
		return nil, err
	}
	r := restorer{process: p, values: snapshot.Values, frames: map[int]*frame{}}
	r.fillPath(p.main, &saved.Main)
	if r.err != nil {
		return nil, r.err
	}
	p.outputNode, p.openFrames = saved.OutputNode, len(r.frames)
	p.paused, p.mailbox.seen, p.asked = saved.Paused, saved.SignalIDs, saved.Asked
	for _, kept := range saved.Signals {
		p.mailbox.kept = append(p.mailbox.kept, mail{r.text(kept.Name), r.value(kept.Value)})
	}
	if saved.Earlier != nil {
		entries, _ := r.value(saved.Earlier.Entries).([]any)
		p.earlier = newEarlier(entries)
		p.earlier.taken.SetBytes(saved.Earlier.Taken)
	}
	for _, id := range saved.Agenda {
		p.agenda = append(p.agenda, r.frames[id])
	}
	return p, nil
}

// PendingJobs lists the jobs in the live state that have not settled.
func (s *Snapshot) PendingJobs() ([]jobs.Job, error) {
	saved, err := s.decode()
	if err != nil {
		return nil, err
	}
	r := restorer{values: s.Values}
	var pending []jobs.Job
	for paths := []savedPath{saved.Main}; len(paths) > 0; paths = paths[1:] {
		f := paths[0].Frame
		if f == nil {
			continue
		}
		if f.Job.Status == jobs.Pending {
			job := r.job(&f.Job)
			job.Step = r.text(paths[0].Branch.Step)
			if job.Wait = f.Job.Wait; job.Wait != nil && job.Wait.Reason == jobs.WaitSignal {
				job.Wait.Name = r.text(f.Job.Signal)
			}
			pending = append(pending, job)
		}
		paths = append(paths, f.Open...)
	}
	return pending, nil
}

func (s *Snapshot) decode() (*savedProcess, error) {
	var saved savedProcess
	if err := json.Unmarshal(s.Shape, &saved); err != nil {
		return nil, fmt.Errorf("decoding the live state: %w", err)
	}
	return &saved, nil
}

type restorer struct {
	process *Process
	values  []any
	frames  map[int]*frame
	err     error
}

func (r *restorer) value(s slot) any {
	if s == 0 {
		return nil
	}
	return r.values[s-1]
}

func (r *restorer) text(s slot) string {
	text, _ := r.value(s).(string)
	return text
}

func (r *restorer) path(opener *frame, saved *savedPath) *path {
	w := r.process.newPath(opener, r.branch(saved.Branch))
	r.fillPath(w, saved)
	return w
}

func (r *restorer) fillPath(w *path, saved *savedPath) {
	w.next = saved.Next
	for key, result := range saved.Results {
		w.results.results[key] = r.value(result)
	}
	if saved.Frame == nil {
		return
	}
	if w.next < 1 || w.next > len(w.chain) || w.chain[w.next-1].node.Key != saved.Frame.Job.Node {
		r.err = fmt.Errorf("the live state waits at node %s, which the workflow does not have there", saved.Frame.Job.Node)
		return
	}
	w.current = r.frame(w, saved.Frame)
}

func (r *restorer) branch(saved savedBranch) instructions.Branch {
	return instructions.Branch{
		Name: saved.Name, Scope: r.value(saved.Scope), Repeat: saved.Repeat, Round: saved.Round, Step: r.text(saved.Step), Awaits: saved.Awaits,
	}
}

func (r *restorer) frame(w *path, saved *savedFrame) *frame {
	f := &frame{
		job: r.job(&saved.Job), step: w.chain[w.next-1], path: w, phase: saved.Phase, state: r.value(saved.State),
		outsideAt: saved.OutsideAt.time(), turn: saved.Turn, ticket: saved.Ticket, deadline: saved.Deadline.time(),
		until: saved.Until.time(), retryAt: saved.RetryAt.time(), setback: r.failure(saved.Setback), linger: saved.Linger, decided: saved.Decided,
		signal: r.text(saved.Job.Signal), child: saved.Child, attached: saved.Attached, requests: r.requests(saved),
	}
	f.job.Step, f.stance = w.branch.Step, saved.Stance
	f.bound, _ = r.value(saved.Bound).(map[string]any)
	f.outside = r.signal(f, &saved.Outside)
	for i := range saved.Inbox {
		f.inbox = append(f.inbox, r.signal(f, &saved.Inbox[i]))
	}
	for i := range saved.Open {
		f.open = append(f.open, r.path(f, &saved.Open[i]))
	}
	for _, branch := range saved.Queued {
		f.queued = append(f.queued, r.branch(branch))
	}
	if len(saved.Highest) > 0 {
		f.highest = make(map[string]roundResult, len(saved.Highest))
		for key, gathered := range saved.Highest {
			f.highest[key] = roundResult{gathered.Round, r.value(gathered.Value)}
		}
	}
	r.frames[f.job.ID] = f
	r.process.nextTimer = earliest(r.process.nextTimer, f.nextTimer())
	return f
}

func (r *restorer) job(saved *savedJob) jobs.Job {
	job := jobs.Job{
		ID: saved.ID, Node: saved.Node, Rounds: saved.Rounds, Status: saved.Status, Input: r.value(saved.Input),
		Result: r.value(saved.Result), Error: r.text(saved.Error), Attempts: saved.Attempts, StartedAt: saved.StartedAt.time(),
		Marks: saved.Marks,
	}
	lines, _ := r.value(saved.Log).([]any)
	for _, line := range lines {
		text, _ := line.(string)
		job.Log = append(job.Log, text)
	}
	return job
}

func (r *restorer) signal(f *frame, saved *savedSignal) signal {
	restored := signal{kind: saved.Kind, value: r.value(saved.Value), failure: r.failure(saved.Failure), request: r.text(saved.Request)}
	if saved.Ended != nil {
		restored.ended = r.path(f, saved.Ended)
	}
	return restored
}

func (r *restorer) failure(saved *savedFailure) *jobs.Failure {
	if saved == nil {
		return nil
	}
	return &jobs.Failure{Status: saved.Status, Node: saved.Node, Message: r.text(saved.Message), Result: r.value(saved.Result)}
}
