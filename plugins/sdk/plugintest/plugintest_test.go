package plugintest_test

import (
	"context"
	"errors"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/plugins/sdk"
	"github.com/trellis-workflow/trellis/plugins/sdk/plugintest"
)

// poll goes wrong once, and then waits an hour for an answer.
type poll struct {
	Prefix string `json:"prefix"`
}

func (p poll) Run(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	switch {
	case p.Prefix == "signal":
		return sdk.Outcome{Signal: "go"}, nil
	case call.Attempt == 1:
		return sdk.Outcome{}, errors.New("busy")
	}
	return sdk.WaitUntil(call.Now.Add(time.Hour)), nil
}

func (p poll) Resume(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	if call.Event.Kind == sdk.TimerDue {
		return sdk.Fail("nobody answered"), nil
	}
	return sdk.Resolve([]any{p.Prefix, call.Event.Value}), nil
}

func pollType() sdk.Instruction {
	return sdk.Define(sdk.Description{Type: "poll", Callback: true}, poll{})
}

func start(t *testing.T, prefix string) *plugintest.Run {
	return plugintest.Start(t, pollType(), plugintest.Case{
		Workflow: `nodes: [{key: a, type: poll, retry: {attempts: 2, delay: 1m}, config: {prefix: <<env.PREFIX>>}}]`,
		Env:      map[string]any{"PREFIX": prefix},
	})
}

func TestAnswersAndTimersMoveARunOn(t *testing.T) {
	run := start(t, "said")
	require.Equal(t, jobs.WaitRetry, run.Execution().WaitingFor[0].Reason)
	run.Skip(2 * time.Minute)
	run.Answer("a", struct{ OK bool }{true})
	require.Equal(t, []any{"said", map[string]any{"OK": true}}, run.Result("a"))
	require.Equal(t, jobs.ExecutionCompleted, run.Execution().Status)

	run = start(t, "said")
	run.Skip(2 * time.Hour)
	require.Equal(t, "nobody answered", run.Job("a").Error)
}

func TestWhatAPluginCannotDoFailsHereToo(t *testing.T) {
	run := start(t, "signal")
	run.Skip(time.Hour)
	require.Contains(t, run.Job("a").Error, "a plugin cannot use Outcome.Signal")
}

func TestValidateChecksTheConfig(t *testing.T) {
	require.NoError(t, plugintest.Validate(pollType(), "key: mine\nnodes: [{key: a, type: poll, config: {prefix: x}}]"))
	require.ErrorContains(t, plugintest.Validate(pollType(), "nodes: [{key: a, type: poll}]"), "prefix")
}

func TestAuthorsDoNotBuildTheServer(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "google.golang.org/grpc")
	require.NotRegexp(t, `(?m)trellis/(engine|store|api|plugins)$|modernc\.org|jackc|uptrace|go-chi|testify`, string(packages))
}
