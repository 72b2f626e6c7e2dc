package processor

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Snapshot is the live state of an unfinished execution. Users' data is kept
// apart from the shape of the tree, so that the store can share what is large
// and seal what is secret.
type Snapshot struct {
	Shape  []byte
	Values []any
}

// The types below are the stored form of the tree: a change to them is a change
// to the storage format.

// slot is a place in Snapshot.Values, from 1. Zero is null.
type slot int

// instant is a time in microseconds since 1970. Zero is never.
type instant int64

type savedProcess struct {
	Main       savedPath     `json:"main"`
	Agenda     []int         `json:"agenda,omitempty"`
	OutputNode string        `json:"outputNode,omitzero"`
	Paused     bool          `json:"paused,omitzero"`
	Signals    []savedMail   `json:"signals,omitempty"`
	SignalIDs  []string      `json:"signalIds,omitempty"`
	Asked      int           `json:"asked,omitzero"`
	Earlier    *savedEarlier `json:"earlier,omitzero"`
}

type savedMail struct {
	Name  slot `json:"name"`
	Value slot `json:"value,omitzero"`
}

type savedEarlier struct {
	Entries slot   `json:"entries"`
	Taken   []byte `json:"taken"`
}

type savedPath struct {
	Branch  savedBranch     `json:"branch,omitzero"`
	Next    int             `json:"next,omitzero"`
	Results map[string]slot `json:"results,omitempty"`
	Frame   *savedFrame     `json:"frame,omitzero"`
}

type savedBranch struct {
	Name   string              `json:"name,omitzero"`
	Scope  slot                `json:"scope,omitzero"`
	Repeat instructions.Repeat `json:"repeat,omitzero"`
	Round  int                 `json:"round,omitzero"`
	Step   slot                `json:"step,omitzero"`
	Awaits jobs.WaitReason     `json:"awaits,omitzero"`
}

type savedFrame struct {
	Job       savedJob              `json:"job"`
	Phase     phase                 `json:"phase,omitzero"`
	Bound     slot                  `json:"bound,omitzero"`
	State     slot                  `json:"state,omitzero"`
	Inbox     []savedSignal         `json:"inbox,omitempty"`
	Outside   savedSignal           `json:"outside,omitzero"`
	OutsideAt instant               `json:"outsideAt,omitzero"`
	Turn      int                   `json:"turn,omitzero"`
	Ticket    int                   `json:"ticket,omitzero"`
	Deadline  instant               `json:"deadline,omitzero"`
	Until     instant               `json:"until,omitzero"`
	RetryAt   instant               `json:"retryAt,omitzero"`
	Setback   *savedFailure         `json:"setback,omitzero"`
	Open      []savedPath           `json:"open,omitempty"`
	Queued    []savedBranch         `json:"queued,omitempty"`
	Highest   map[string]savedRound `json:"highest,omitempty"`
	Linger    bool                  `json:"linger,omitzero"`
	Decided   bool                  `json:"decided,omitzero"`
	Stance    instructions.Stance   `json:"stance,omitzero"`
	Child     string                `json:"child,omitzero"`
	Attached  []string              `json:"attached,omitempty"`
	Requests  []savedRequest        `json:"requests,omitempty"`
}

type savedJob struct {
	ID        int         `json:"id"`
	Node      string      `json:"node"`
	Rounds    []int       `json:"rounds,omitempty"`
	Status    jobs.Status `json:"status"`
	Input     slot        `json:"input,omitzero"`
	Result    slot        `json:"result,omitzero"`
	Error     slot        `json:"error,omitzero"`
	Log       slot        `json:"log,omitzero"`
	Attempts  int         `json:"attempts,omitzero"`
	StartedAt instant     `json:"startedAt"`
	Wait      *jobs.Wait  `json:"wait,omitzero"`
	// Signal is the name that it waits for. That may come from data, so Wait is saved without it.
	Signal slot       `json:"signal,omitzero"`
	Marks  jobs.Marks `json:"marks,omitzero"`
}

type savedSignal struct {
	Kind    instructions.EventKind `json:"kind"`
	Value   slot                   `json:"value,omitzero"`
	Failure *savedFailure          `json:"failure,omitzero"`
	Ended   *savedPath             `json:"ended,omitzero"`
	Request slot                   `json:"request,omitzero"`
}

type savedFailure struct {
	Status  jobs.Status `json:"status"`
	Node    string      `json:"node"`
	Message slot        `json:"message"`
	Result  slot        `json:"result,omitzero"`
}

type savedRound struct {
	Round int  `json:"round"`
	Value slot `json:"value,omitzero"`
}

func instantOf(t time.Time) instant {
	if t.IsZero() {
		return 0
	}
	// The first microsecond of 1970 is in the past either way.
	return instant(max(t.UnixMicro(), 1))
}

func (i instant) time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(i)).UTC()
}

func (p *Process) snapshot() (*Snapshot, error) {
	var s saver
	saved := savedProcess{Main: s.path(p.main), OutputNode: p.outputNode, Paused: p.paused, SignalIDs: p.mailbox.seen, Asked: p.asked}
	for _, kept := range p.mailbox.kept {
		saved.Signals = append(saved.Signals, savedMail{s.slot(kept.name), s.slot(kept.value)})
	}
	if p.earlier != nil {
		saved.Earlier = &savedEarlier{s.slot(p.earlier.entries), p.earlier.taken.Bytes()}
	}
	for _, f := range p.agenda {
		if f.phase != closed {
			saved.Agenda = append(saved.Agenda, f.job.ID)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	shape, err := json.Marshal(&saved)
	if err != nil {
		return nil, fmt.Errorf("encoding the live state: %w", err)
	}
	return &Snapshot{Shape: shape, Values: s.values}, nil
}

type saver struct {
	values []any
	err    error
}

func (s *saver) slot(value any) slot {
	if value == nil {
		return 0
	}
	s.values = append(s.values, value)
	return slot(len(s.values))
}

func (s *saver) path(w *path) savedPath {
	saved := savedPath{Branch: s.branch(w.branch), Next: w.next}
	if w.opener == nil || w.branch.Repeat == instructions.Concurrent {
		saved.Results = make(map[string]slot, len(w.results.results))
		for key, result := range w.results.results {
			saved.Results[key] = s.slot(result)
		}
	}
	if w.current != nil {
		saved.Frame = s.frame(w.current)
	}
	return saved
}

func (s *saver) branch(b instructions.Branch) savedBranch {
	saved := savedBranch{Name: b.Name, Scope: s.slot(b.Scope), Repeat: b.Repeat, Round: b.Round, Awaits: b.Awaits}
	if b.Step != "" {
		saved.Step = s.slot(b.Step)
	}
	return saved
}

func (s *saver) frame(f *frame) *savedFrame {
	state, err := instructions.StateValue(f.state)
	if err != nil {
		s.err = fmt.Errorf("node %s: %w", f.job.Node, err)
	}
	saved := &savedFrame{
		Job: s.job(f), Phase: f.phase, State: s.slot(state), Outside: s.signal(f.outside),
		OutsideAt: instantOf(f.outsideAt), Turn: f.turn, Ticket: f.ticket, Deadline: instantOf(f.deadline),
		Until: instantOf(f.until), RetryAt: instantOf(f.retryAt), Setback: s.failure(f.setback), Linger: f.linger, Decided: f.decided,
		Stance: f.stance, Child: f.child, Attached: f.attached, Requests: s.requests(f),
	}
	if f.bound != nil {
		saved.Bound = s.slot(f.bound)
	}
	for _, waiting := range f.inbox {
		saved.Inbox = append(saved.Inbox, s.signal(waiting))
	}
	for _, branch := range f.open {
		saved.Open = append(saved.Open, s.path(branch))
	}
	for _, branch := range f.queued {
		saved.Queued = append(saved.Queued, s.branch(branch))
	}
	if len(f.highest) > 0 {
		saved.Highest = make(map[string]savedRound, len(f.highest))
		for key, gathered := range f.highest {
			saved.Highest[key] = savedRound{gathered.round, s.slot(gathered.value)}
		}
	}
	return saved
}

func (s *saver) job(f *frame) savedJob {
	job := &f.job
	saved := savedJob{
		ID: job.ID, Node: job.Node, Rounds: job.Rounds, Status: job.Status, Input: s.slot(job.Input),
		Result: s.slot(job.Result), Attempts: job.Attempts, StartedAt: instantOf(job.StartedAt), Wait: f.wait(), Marks: job.Marks,
	}
	if f.signal != "" {
		saved.Signal = s.slot(f.signal)
	}
	if saved.Wait != nil && saved.Wait.Reason == jobs.WaitSignal {
		saved.Wait.Name = ""
	}
	if job.Error != "" {
		saved.Error = s.slot(job.Error)
	}
	if len(job.Log) > 0 {
		lines := make([]any, len(job.Log))
		for i, line := range job.Log {
			lines[i] = line
		}
		saved.Log = s.slot(lines)
	}
	return saved
}

func (s *saver) signal(from signal) savedSignal {
	saved := savedSignal{Kind: from.kind, Value: s.slot(from.value), Failure: s.failure(from.failure)}
	if from.request != "" {
		saved.Request = s.slot(from.request)
	}
	if from.ended != nil {
		saved.Ended = new(s.path(from.ended))
	}
	return saved
}

func (s *saver) failure(failure *jobs.Failure) *savedFailure {
	if failure == nil {
		return nil
	}
	return &savedFailure{failure.Status, failure.Node, s.slot(failure.Message), s.slot(failure.Result)}
}
