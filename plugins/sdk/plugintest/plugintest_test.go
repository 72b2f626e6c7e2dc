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

// ask goes wrong once, and then waits an hour for an answer.
type ask struct {
	Prefix string `json:"prefix"`
}

func (a ask) Run(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	switch {
	case a.Prefix == "signal":
		return sdk.Outcome{Signal: "go"}, nil
	case call.Attempt == 1:
		return sdk.Outcome{}, errors.New("busy")
	}
	return sdk.WaitUntil(call.Now.Add(time.Hour)), nil
}

func (a ask) Resume(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	if call.Event.Kind == sdk.TimerDue {
		return sdk.Fail("nobody answered"), nil
	}
	return sdk.Resolve([]any{a.Prefix, call.Event.Value}), nil
}

func askType() sdk.Instruction {
	return sdk.Define(sdk.Description{Type: "ask", Callback: true}, ask{})
}

func start(t *testing.T, prefix string) *plugintest.Run {
	return plugintest.Start(t, askType(), plugintest.Case{
		Workflow: `nodes: [{key: a, type: ask, retry: {attempts: 2, delay: 1m}, config: {prefix: <<env.PREFIX>>}}]`,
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
	require.NoError(t, plugintest.Validate(askType(), "key: mine\nnodes: [{key: a, type: ask, config: {prefix: x}}]"))
	require.ErrorContains(t, plugintest.Validate(askType(), "nodes: [{key: a, type: ask}]"), "prefix")
}

func TestAuthorsDoNotBuildTheServer(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "google.golang.org/grpc")
	require.NotRegexp(t, `(?m)trellis/(engine|store|api|plugins)$|modernc\.org|jackc|uptrace|go-chi|testify`, string(packages))
}
