//go:build unix

package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/trellis-workflow/trellis/plugins/sdk"
	"github.com/trellis-workflow/trellis/variables"
)

func servePlugin(kind string, args []string) {
	switch kind {
	case "probe":
		sdk.Serve(probeType())
	case "faulty":
		sdk.Serve(sdk.Define(sdk.Description{Type: args[0]}, faulty{edition: strings.Join(args[1:], "")}))
	default:
		serveRaw(kind)
	}
}

// probe does whichever part of the contract it is told to.
type probe struct {
	Do       string       `json:"do"`
	Value    any          `json:"value,omitzero"`
	Count    int64        `json:"count"`
	Template sdk.Template `json:"template,omitzero"`
	place    string
}

func probeType() sdk.Instruction {
	return sdk.Define(sdk.Description{Type: "probe", Callback: true, AnyBranches: true}, probe{Count: 3})
}

func (p *probe) Prepare(site sdk.Site) error {
	p.place = site.Workflow.Key + " " + site.Node.Key + " " + site.Node.Timeout.String()
	for _, around := range site.Enclosing {
		p.place += " " + around.Node.Type + "." + around.Branch
	}
	if p.Count == 13 {
		return sdk.Invalid("count", "is unlucky")
	}
	return nil
}

func (p probe) DescribeResult() []sdk.Variable { return []sdk.Variable{{Value: p.Do, Label: "Done"}} }

type tally struct {
	Sum  int64
	Seen []any
}

func (p probe) Run(ctx context.Context, call *sdk.Call) (sdk.Outcome, error) {
	switch p.Do {
	case "span":
		return sdk.Resolve(trace.SpanContextFromContext(ctx).SpanID().String()), nil
	case "echo":
		return sdk.Resolve([]any{p.Value, p.Count}), nil
	case "place":
		_, limited := ctx.Deadline()
		return sdk.Resolve([]any{p.place, limited, call.Attempt}), nil
	case "identity":
		return sdk.Resolve([]any{call.ExecutionID(), call.IdempotencyKey(), call.CallbackURL(), call.Now}), nil
	case "read":
		value, err := p.Template.Eval(call.Scope)
		return sdk.Resolve(value), err
	case "fail":
		call.Logf("about to fail")
		return sdk.Fail("not today").WithResult(p.Value), nil
	case "error":
		call.Logf("about to go wrong")
		return sdk.Outcome{}, errors.New("it went wrong")
	case "panic":
		panic("oh no")
	case "expire":
		return sdk.Outcome{}, fmt.Errorf("calling out: %w", context.DeadlineExceeded)
	case "unstorable":
		return sdk.Resolve("\xff"), nil
	case "huge":
		return sdk.Resolve(strings.Repeat("x", variables.MaxSize+1)), nil
	case "throttled":
		return sdk.Outcome{Status: sdk.Failed, RetryAfter: time.Hour}, nil
	case "end":
		return sdk.Outcome{Status: sdk.Resolved, Result: p.Value, Output: true, End: true}, nil
	case "assign":
		return sdk.Outcome{Status: sdk.Resolved, Result: "replaced", Assign: "first"}, nil
	case "work":
		return sdk.Work(p.Value), nil
	case "timer":
		return sdk.WaitUntil(call.Now.Add(time.Millisecond)), nil
	case "wait":
		return sdk.Wait(), nil
	case "linger":
		return sdk.Delegate(sdk.Branch{Name: "side"}), nil
	case "rounds":
		return sdk.Delegate(sdk.Branch{Name: "body", Scope: map[string]any{"n": 1}, Repeat: sdk.Sequential}), nil
	case "get":
		return get(ctx, p.Value.(string))
	}
	return sdk.Outcome{}, fmt.Errorf("cannot %s", p.Do)
}

func (probe) Work(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	if call.Attempt == 1 {
		return sdk.Outcome{}, errors.New("try again")
	}
	return sdk.Resolve([]any{call.Event.Value, call.Attempt}), nil
}

func (p probe) Resume(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	state, err := sdk.Progress[tally](call)
	switch event := call.Event; {
	case err != nil:
		return sdk.Outcome{}, err
	case event.Failure != nil:
		return sdk.PassOn(event.Failure), nil
	case event.Kind == sdk.Answered && event.Value == "bad":
		return sdk.Outcome{}, &sdk.RefusedError{Problems: sdk.Problems{{Path: "it", Message: "is bad", Suggestion: "do better"}}}
	case event.Kind != sdk.BranchEnded:
		return sdk.Outcome{Status: sdk.Resolved, Result: []any{event.Kind, event.Value}, Linger: true}, nil
	}
	seen, err := p.Template.Eval(call.Event.Scope)
	state.Sum, state.Seen = state.Sum+1<<60+int64(call.Event.Value.(int)), append(state.Seen, seen)
	if next := call.Event.Branch.Round + 1; int64(next) < p.Count {
		return sdk.Delegate(sdk.Branch{Name: "body", Scope: map[string]any{"n": next + 1}, Repeat: sdk.Sequential, Round: next}), err
	}
	return sdk.Resolve(state), err
}

// get stays in a call for as long as the test's service holds its reply back.
func get(ctx context.Context, url string) (sdk.Outcome, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return sdk.Outcome{}, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	return sdk.Resolve(response.StatusCode), response.Body.Close()
}

// faulty does what only a process of its own can be let to do.
type faulty struct {
	Do      string `json:"do,omitzero"`
	URL     string `json:"url,omitzero"`
	edition string
}

func (f *faulty) Prepare(sdk.Site) error {
	switch f.Do {
	case "hang in check":
		time.Sleep(time.Hour)
	case "exit in check":
		os.Exit(4)
	case "panic in check":
		panic("a bad setting")
	}
	return nil
}

func (f faulty) Run(ctx context.Context, call *sdk.Call) (sdk.Outcome, error) {
	switch f.Do {
	case "get":
		outcome, err := get(ctx, f.URL+"?key="+call.IdempotencyKey())
		return outcome.WithResult(f.edition), err
	case "crash":
		go panic("a goroutine with hunter2 fell over")
		<-ctx.Done()
	case "hang":
		time.Sleep(time.Hour)
	case "linger":
		call.Logf("still here")
		<-ctx.Done()
		return sdk.Outcome{}, ctx.Err()
	case "flood":
		call.Log = []string{strings.Repeat("x", 101<<20)}
	case "signal":
		return sdk.Outcome{Signal: "go"}, nil
	case "print":
		fmt.Println("the password is hunter2")
	case "environment":
		return sdk.Resolve(strings.Join(os.Environ(), "\n")), nil
	case "child":
		child := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sleep", "60")
		if err := child.Start(); err != nil {
			return sdk.Outcome{}, err
		}
		return sdk.Resolve(child.Process.Pid), nil
	}
	return sdk.Resolve(f.edition), nil
}
