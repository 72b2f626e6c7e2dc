package drafts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// trialTimeout bounds a trial.
const trialTimeout = time.Minute

// Trial says how to try a workflow out.
type Trial struct {
	Input   any             `json:"input,omitzero"`
	Context map[string]any  `json:"context,omitzero"`
	Mocks   map[string]Mock `json:"mocks,omitzero"`
	// Answers go to nodes that wait. Unlike mocks, they leave the node and its branches to run.
	Answers map[string]processor.TrialAnswer `json:"answers,omitzero"`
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
type Tried = store.JobPage

// Try runs a workflow without storing anything of it. Outside work that is not
// mocked is really done. Timers take no time, and it stops, listening, where only
// an answer that it lacks could take it further. Only the nodes that are to run
// need be valid.
func (ed *Editor) Try(ctx context.Context, definition *nodes.Workflow, trial Trial) (*Tried, error) {
	if err := trial.normalize(); err != nil {
		return nil, err
	}
	program, problems := processor.Compile(definition, ed.host.Registry())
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

	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	return ed.host.Try(ctx, program, jobs.Execution{
		ID: "trial-" + uuid.NewString(), Workflow: definition.Key, Status: jobs.ExecutionPending,
		Input: trial.Input, Context: trial.Context, CreatedAt: store.Time(ed.clock.Now()),
	}, processor.Trial{Mocks: mocks, Answers: trial.Answers, Only: trial.Node, Results: trial.Results, Scopes: trial.Scopes})
}

func (t *Trial) normalize() error {
	if t.Input == nil {
		t.Input = map[string]any{}
	}
	for key, mock := range t.Mocks {
		if mock.Status != "" && !jobs.Pending.CanBecome(mock.Status) {
			return refusal.Invalid(nodes.Path("mocks").Field(key).Field("status"), "must be one of %v", jobs.Statuses()[1:])
		}
	}
	t.Answers = maps.Clone(t.Answers)
	for key, answer := range t.Answers {
		var err error
		if answer.Body, err = variables.Normalize(answer.Body); err != nil {
			return refusal.Invalid(nodes.Path("answers").Field(key).Field("body"), "%v", err)
		}
		t.Answers[key] = answer
	}
	all, err := variables.Normalize([]any{t.Input, t.Context, t.Results, t.Scopes})
	if err != nil {
		return refusal.Invalid("", "%v", err)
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
