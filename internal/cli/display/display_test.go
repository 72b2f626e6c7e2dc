package display

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	controls = "\x1b\a\t\r\x7f\u009b\u202e\u2028"
	unruly   = "Zoë\n" + controls
)

func TestUsersTextStaysText(t *testing.T) {
	value, err := json.Marshal(unruly)
	require.NoError(t, err)
	execution := client.Execution{
		ID: unruly, Input: value, Output: value, Tags: map[string]string{unruly: unruly}, Error: &client.Failure{Message: unruly + "\xff"},
	}
	var out strings.Builder
	require.NoError(t, Executions(&out, []client.Execution{execution}))
	require.NoError(t, Jobs(&out, []client.Job{{Result: value}}))
	require.NoError(t, Workflows(&out, []client.Workflow{{Title: unruly}}))
	require.NoError(t, Variables(&out, []client.Variable{{Value: value}}))
	require.Equal(t, 8, strings.Count(out.String(), "\n"), "four headings and four rows")

	require.NoError(t, Execution(&out, execution))
	require.NoError(t, Line(&out, "%s", unruly))
	require.False(t, strings.ContainsAny(out.String(), controls), out.String())
	require.Contains(t, out.String(), `Zoë\n\u001b`)
}

func TestJSONEscapesControlsAndKeepsTheValue(t *testing.T) {
	var out strings.Builder
	require.NoError(t, JSON(&out, []string{unruly}))
	require.False(t, strings.ContainsAny(out.String(), controls), out.String())
	var back []string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	require.Equal(t, []string{unruly}, back)
}

func TestJobsLineUpAndLongValuesAreCut(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Jobs(&out, []client.Job{
		{ID: "1", Node: "each", Status: jobs.Pending},
		{ID: "2", Node: "call", Rounds: []int{3}, Status: jobs.Failed, Attempts: 2, Error: strings.Repeat("é", 61), FinishedAt: new(time.Time{}.Add(time.Second))},
	}))
	require.Equal(t, `JOB  NODE     STATUS              TOOK  DETAIL
1    each     pending
2    call[3]  failed (attempt 2)  1s    `+strings.Repeat("é", 59)+"…\n", out.String())
}

// writes hands over each write as it is made.
type writes chan string

func (w writes) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func TestProgressIsDrawnLateAndErased(t *testing.T) {
	clock, written := clockwork.NewFakeClock(), make(writes, 10)
	progress := startProgress(written, 48, clock)
	progress.Update(client.Execution{
		Workflow: "refund", Status: jobs.ExecutionListening, Jobs: 3, WaitingFor: []client.Wait{{Node: "paid", Reason: jobs.WaitCallback}},
	})
	require.Empty(t, written)

	clock.Advance(2 * time.Second)
	require.Equal(t, eraseLine+wrapOff+"2s  refund  listening  jobs: 3  callback at …"+wrapOn, <-written)
	_, err := io.WriteString(progress, "a line\n")
	require.NoError(t, err)
	require.Equal(t, eraseLine+"a line\n", <-written+<-written)

	clock.Advance(time.Second)
	require.Contains(t, <-written, "3s")
	progress.Stop()
	require.Equal(t, eraseLine, <-written)
	require.False(t, progress.Live())
}

func TestProgressIsOnlyForATerminal(t *testing.T) {
	require.False(t, StartProgress(io.Discard).Live())
}
