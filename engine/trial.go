package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// TrialTimeout bounds a trial.
const TrialTimeout = time.Minute

// Trial says how to try a workflow out.
type Trial struct {
	Input   any             `json:"input,omitzero"`
	Context map[string]any  `json:"context,omitzero"`
	Mocks   map[string]Mock `json:"mocks,omitzero"`
	// Node names the one node to run. Results and Scopes are then its
	// jobsMapByNodeKey and scopes.
	Node    string         `json:"node,omitzero"`
	Results map[string]any `json:"jobsMapByNodeKey,omitzero"`
	Scopes  map[string]any `json:"scopes,omitzero"`
}

// Mock stands in for a node.
type Mock struct {
	// Status is resolved by default, or failed if there is an Error.
	Status jobs.Status `json:"status,omitzero"`
	Result any         `json:"result,omitzero"`
	Error  string      `json:"error,omitzero"`
}

// Tried is what came of a trial, with secrets masked.
type Tried = JobPage

// TryDraft is Try for a workflow's draft.
func (e *Engine) TryDraft(ctx context.Context, key string, trial Trial) (*Tried, error) {
	draft, err := e.readDraft(ctx, key)
	if err != nil {
		return nil, err
	}
	return e.Try(ctx, draft.Definition, trial)
}

// Try runs a workflow without storing anything of it. Outside work that is not
// mocked is really done. Timers take no time, and it stops, listening, where only
// an answer could take it further. Only the nodes that are to run need be valid.
func (e *Engine) Try(ctx context.Context, definition *nodes.Workflow, trial Trial) (*Tried, error) {
	if err := trial.normalize(); err != nil {
		return nil, err
	}
	program, problems := processor.Compile(definition, e.catalog.types.Load().registry)
	if problems = trial.relevant(definition, problems); trial.Node == "" {
		problems = append(problems, program.CheckInput(trial.Input)...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	mocks := map[string]instructions.Outcome{}
	for key, mock := range trial.Mocks {
		if mock.Error != "" {
			mock.Status = cmp.Or(mock.Status, jobs.Failed)
		}
		mocks[key] = instructions.Outcome{Status: cmp.Or(mock.Status, jobs.Resolved), Result: mock.Result, Message: mock.Error}
	}

	ctx, cancel := context.WithTimeout(ctx, TrialTimeout)
	defer cancel()
	execution, all, err := program.Try(ctx, jobs.Execution{
		ID: "trial-" + uuid.NewString(), Workflow: definition.Key, Status: jobs.ExecutionPending,
		Input: trial.Input, Context: trial.Context, CreatedAt: e.now(),
	}, host{e}, processor.Trial{Mocks: mocks, Only: trial.Node, Results: trial.Results, Scopes: trial.Scopes})
	if err != nil {
		return nil, err
	}
	for i := range execution.WaitingFor {
		execution.WaitingFor[i].Ticket = 0 // nothing is stored for a URL to answer
	}
	for i := range all {
		e.maskTried(&all[i])
	}
	return &Tried{Execution: e.masked(execution), Jobs: all}, nil
}

func (t *Trial) normalize() error {
	if t.Input == nil {
		t.Input = map[string]any{}
	}
	for key, mock := range t.Mocks {
		if mock.Status != "" && !jobs.Pending.CanBecome(mock.Status) {
			return invalid(nodes.Path("mocks").Field(key).Field("status"), "want one of %v", jobs.Statuses()[1:])
		}
	}
	all, err := variables.Normalize([]any{t.Input, t.Context, t.Results, t.Scopes})
	if err != nil {
		return invalid("", "%v", err)
	}
	values := all.([]any)
	t.Input = values[0]
	t.Context, _ = values[1].(map[string]any)
	t.Results, _ = values[2].(map[string]any)
	t.Scopes, _ = values[3].(map[string]any)
	return nil
}

// relevant drops the problems of nodes that the trial will not run.
func (t *Trial) relevant(definition *nodes.Workflow, problems nodes.Problems) nodes.Problems {
	for path, node := range definition.All() {
		under := func(p nodes.Problem) bool { return isUnder(p.Path, path) }
		if _, mocked := t.Mocks[node.Key]; mocked {
			problems = slices.DeleteFunc(problems, under)
		} else if node.Key == t.Node {
			problems = slices.DeleteFunc(problems, func(p nodes.Problem) bool { return !under(p) })
		}
	}
	return problems
}

func isUnder(path, node nodes.Path) bool {
	return path == node || strings.HasPrefix(string(path), string(node)+".")
}

func (e *Engine) maskTried(job *jobs.Job) {
	masker := e.catalog.view().masker
	job.Input, _ = masker.Value(job.Input)
	job.Result, _ = masker.Value(job.Result)
	job.Error, _ = masker.Text(job.Error)
	for i, line := range job.Log {
		job.Log[i], _ = masker.Text(line)
	}
	if job.Wait != nil {
		job.Wait.Ticket = 0
	}
}
