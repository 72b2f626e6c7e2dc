package branches

import (
	"context"
	"fmt"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

// MaxRounds is the most rounds that one loop may make.
const MaxRounds = 1_000_000

// maxErrorsListed bounds the errors in a loop's result; its jobs have them all.
const maxErrorsListed = 100

// Loop is the node type that repeats its body.
func Loop() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "loop",
		Title:   "Loop",
		Summary: "Runs its body once for each item of a list, a number of times, or while a condition holds.",
		Group:   instructions.GroupControl,
		Pure:    true,
		Result: []instructions.Variable{
			{Value: "results", Label: "What collect gave, in item order"},
			{Value: "done", Label: "Rounds that resolved"},
			{Value: "skipped", Label: "Rounds skipped"},
			{Value: "failed", Label: "Rounds that failed"},
			{Value: "errors", Label: "The first 100 failures, each with index, status, node and message"},
			{Value: "stopped", Label: "Whether it stopped before the last item"},
		},
		Scope: []instructions.Variable{
			{Value: "item", Label: "Item"},
			{Value: "index", Label: "Index, from 0"},
			{Value: "sequence", Label: "Sequence, from 1"},
			{Value: "length", Label: "Number of items"},
		},
		Branches: []instructions.BranchDescription{{Name: "body", Summary: "One round."}},
	}, loop{Concurrency: 1, OnError: "fail"})
}

type loop struct {
	Target      instructions.Template   `json:"target,omitzero" title:"Items or count" doc:"A list, or a number of rounds; read once, at the start. Null makes no rounds. It may be left out if while is given."`
	Concurrency int                     `json:"concurrency" title:"Concurrency" minimum:"1" maximum:"1000" doc:"How many rounds may be under way at once. Concurrent rounds do not see each other's results."`
	Collect     instructions.Template   `json:"collect,omitzero" title:"Collect" doc:"Read after each round that resolves, and added to results."`
	While       instructions.Expression `json:"while,omitzero" title:"While" doc:"Tested before each round, with its item in scope. Once false, no more rounds start."`
	Skip        instructions.Expression `json:"skip,omitzero" title:"Skip if" doc:"Tested before each round, with its item in scope. If true, that round is left out."`
	OnError     string                  `json:"onError" title:"When a round fails" enum:"fail,break,continue" doc:"fail: the loop fails. break: no more rounds start, and it resolves. continue: it goes on."`
}

type loopProgress struct {
	Items instructions.List
	// Length is the number of rounds to make, or -1 where only while says.
	Length int
	// Started and Ended count rounds, skipped ones too.
	Started, Ended        int
	Done, Skipped, Failed int
	Stopped               bool
	Errors                instructions.List
	// Collected holds a {round, value} pair for each collected value, as rounds end.
	Collected     instructions.List
	CollectedSize int
}

func (l *loop) Prepare(instructions.Site) error {
	if !l.Target.IsSet() && !l.While.IsSet() {
		return instructions.Invalid("", "a loop needs a target or a while condition")
	}
	if target, constant := l.Target.Constant(); constant {
		if _, _, err := itemsOf(target); err != nil {
			return instructions.Invalid("target", "%v; to read a variable, write it as <<input.lines>>", err)
		}
	}
	return nil
}

func (l loop) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	progress := &loopProgress{Length: -1}
	if l.Target.IsSet() {
		target, err := l.Target.Eval(call.Scope)
		if err == nil {
			progress.Items, progress.Length, err = itemsOf(target)
		}
		if err != nil {
			return instructions.Outcome{}, fmt.Errorf("target: %w", err)
		}
	}
	call.State = progress
	return l.next(call, progress)
}

func itemsOf(target any) (items []any, length int, err error) {
	switch target := target.(type) {
	case nil:
	case []any:
		items, length = target, len(target)
	default:
		if variables.Convert(target, &length) != nil || length < 0 {
			return nil, 0, fmt.Errorf("want a list or a whole number from 0, got %s", variables.Kind(target))
		}
	}
	if length > MaxRounds {
		return nil, 0, fmt.Errorf("%d rounds are more than the %d that a loop may make", length, MaxRounds)
	}
	return items, length, nil
}

func (l loop) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	progress, err := instructions.Progress[loopProgress](call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	progress.Ended++
	switch event := &call.Event; {
	case event.Branch.Name != "body":
		progress.Skipped++
	case event.Failure != nil:
		progress.noteFailure(event)
		if l.OnError == "fail" {
			return instructions.PassOn(event.Failure).WithResult(progress.result()), nil
		}
		progress.Stopped = progress.Stopped || l.OnError == "break"
	default:
		progress.Done++
		if err := l.collect(event, progress); err != nil {
			return instructions.Outcome{}, fmt.Errorf("collect, in round %d: %w", event.Branch.Round, err)
		}
	}
	return l.next(call, progress)
}

// next starts as many rounds as there is room for, or resolves if all have ended.
func (l *loop) next(call *instructions.Call, progress *loopProgress) (instructions.Outcome, error) {
	var rounds []instructions.Branch
	for !progress.Stopped && progress.Started != progress.Length && progress.Started-progress.Ended < l.Concurrency {
		round, err := l.round(call, progress)
		if err != nil {
			return instructions.Outcome{}, fmt.Errorf("before round %d: %w", progress.Started, err)
		}
		if !progress.Stopped {
			rounds = append(rounds, round)
			progress.Started++
		}
	}
	if progress.Started == progress.Ended {
		return instructions.Resolve(progress.result()), nil
	}
	return instructions.Delegate(rounds...), nil
}

// round makes the next round. A skipped one is an empty branch, so that a long
// run of them can be interrupted like any other work.
func (l *loop) round(call *instructions.Call, progress *loopProgress) (instructions.Branch, error) {
	index := progress.Started
	round := instructions.Branch{Name: "body", Scope: progress.scope(index), Repeat: instructions.Sequential, Round: index}
	if l.Concurrency > 1 {
		round.Repeat = instructions.Concurrent
	}
	if l.While.IsSet() {
		holds, err := l.While.Test(preview{call.Scope, call.Node.Key, round.Scope})
		if progress.Stopped = !holds; !holds {
			return round, err
		}
	}
	if index == MaxRounds {
		return round, fmt.Errorf("a loop may make at most %d rounds", MaxRounds)
	}
	if !l.Skip.IsSet() {
		return round, nil
	}
	skip, err := l.Skip.Test(preview{call.Scope, call.Node.Key, round.Scope})
	if skip {
		round = instructions.Branch{}
	}
	return round, err
}

func (l *loop) collect(event *instructions.Event, progress *loopProgress) error {
	if !l.Collect.IsSet() {
		return nil
	}
	value, err := l.Collect.Eval(event.Scope)
	if err != nil {
		return err
	}
	encoded, err := variables.Encode(value)
	if err != nil {
		return err
	}
	if progress.CollectedSize += len(encoded); progress.CollectedSize > variables.MaxSize {
		return fmt.Errorf("the results are larger than the %d MiB that a value may be", variables.MaxSize>>20)
	}
	progress.Collected = append(progress.Collected, []any{event.Branch.Round, value})
	return nil
}

func (p *loopProgress) scope(index int) map[string]any {
	var position any = index
	scope := map[string]any{"item": position, "index": position, "sequence": index + 1, "length": nil}
	if index < len(p.Items) {
		scope["item"] = p.Items[index]
	}
	if p.Length >= 0 {
		scope["length"] = p.Length
	}
	return scope
}

func (p *loopProgress) noteFailure(event *instructions.Event) {
	if p.Failed++; p.Failed <= maxErrorsListed {
		failure := failureValue(event.Failure)
		failure["index"] = event.Branch.Round
		p.Errors = append(p.Errors, failure)
	}
}

func (p *loopProgress) result() map[string]any {
	results := slices.SortedFunc(slices.Values(p.Collected), func(a, b any) int {
		return a.([]any)[0].(int) - b.([]any)[0].(int)
	})
	for i, pair := range results {
		results[i] = pair.([]any)[1]
	}
	return map[string]any{
		"results": append([]any{}, results...), "errors": append([]any{}, p.Errors...),
		"done": p.Done, "skipped": p.Skipped, "failed": p.Failed, "stopped": p.Stopped,
	}
}
