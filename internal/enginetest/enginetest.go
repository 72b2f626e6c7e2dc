// Package enginetest runs workflows on a real engine, for tests.
package enginetest

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// Patience is how long a test waits for what should happen at once.
const Patience = 30 * time.Second

// Harness is an engine that belongs to one test.
type Harness struct {
	*engine.Engine
	Config engine.Config

	tb    testing.TB
	clock *skippingClock
}

// New gives an engine in memory, with extra node types.
func New(tb testing.TB, extra ...instructions.Instruction) *Harness {
	return Open(tb, engine.Config{Instructions: extra})
}

// On gives an engine that can be restarted: on the PostgreSQL database, or on a
// SQLite file if the URL is empty.
func On(tb testing.TB, database string, extra ...instructions.Instruction) *Harness {
	return Open(tb, engine.Config{Database: database, DataDir: tb.TempDir(), Key: "a key for tests", Instructions: extra})
}

// Open gives an engine with the config. It is closed when the test ends.
func Open(tb testing.TB, config engine.Config) *Harness {
	h := &Harness{Config: config, tb: tb}
	if config.Clock == nil {
		h.clock = &skippingClock{Clock: clockwork.NewRealClock()}
		h.Config.Clock = h.clock
	}
	if config.Logger == nil {
		h.Config.Logger = slog.New(slog.NewTextHandler(tb.Output(), nil))
	}
	h.open()
	tb.Cleanup(h.Halt)
	return h
}

func (h *Harness) open() {
	var err error
	h.Engine, err = engine.Open(context.Background(), h.Config)
	require.NoError(h.tb, err)
}

// Halt closes the engine without waiting for outside work.
func (h *Harness) Halt() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = h.Close(ctx) // a test may have taken the database away
}

// Restart halts the engine, and opens it again as if after the given time.
func (h *Harness) Restart(after time.Duration) {
	h.Halt()
	h.Skip(after)
	h.open()
}

// Skip moves the engine's clock on. A running engine notices at its next poll.
func (h *Harness) Skip(by time.Duration) { h.clock.skipped.Add(int64(by)) }

// Apply publishes a workflow file and gives its key. A file without a key gets one.
func (h *Harness) Apply(file string) string {
	h.tb.Helper()
	workflow, _, err := h.Publish(h.tb.Context(), keyed(file))
	require.NoError(h.tb, err)
	return workflow.Key
}

// Problems gives what is wrong with a workflow file, which must not be valid.
func (h *Harness) Problems(file string) string {
	h.tb.Helper()
	_, err := h.Validate(keyed(file))
	require.Error(h.tb, err)
	return err.Error()
}

func keyed(file string) []byte {
	if !strings.HasPrefix(file, "{") && !strings.Contains("\n"+file, "\nkey:") {
		file += "\nkey: test\n"
	}
	return []byte(file)
}

// Begin starts a workflow with JSON input, which may be empty, and does not wait.
func (h *Harness) Begin(key, input string) jobs.Execution {
	h.tb.Helper()
	started, err := h.Start(h.tb.Context(), engine.StartRequest{Workflow: key, Input: h.Value(input)})
	require.NoError(h.tb, err)
	return started.Execution
}

// Finish waits for an execution to end.
func (h *Harness) Finish(id string) jobs.Execution {
	h.tb.Helper()
	execution, err := h.Wait(h.tb.Context(), id, Patience)
	require.NoError(h.tb, err)
	require.True(h.tb, execution.Status.Final(), "still %s, waiting for %+v", execution.Status, execution.WaitingFor)
	return execution
}

// Run publishes a workflow file, and runs it to its end.
func (h *Harness) Run(file, input string) jobs.Execution {
	h.tb.Helper()
	return h.Finish(h.Begin(h.Apply(file), input).ID)
}

// Get reads an execution.
func (h *Harness) Get(id string) jobs.Execution {
	h.tb.Helper()
	execution, err := h.Execution(h.tb.Context(), id)
	require.NoError(h.tb, err)
	return execution
}

// Until reads an execution until it is as wanted. Only its end is signalled, so this polls.
func (h *Harness) Until(id string, wanted func(jobs.Execution) bool) jobs.Execution {
	h.tb.Helper()
	for deadline := time.Now().Add(Patience); ; {
		execution, err := h.Wait(h.tb.Context(), id, 2*time.Millisecond)
		require.NoError(h.tb, err)
		if wanted(execution) {
			return execution
		}
		require.False(h.tb, execution.Status.Final() || time.Now().After(deadline), "never as wanted: %+v, %+v", execution, execution.Error)
	}
}

// WaitAt waits until a node is waiting for the reason, and gives that wait.
func (h *Harness) WaitAt(id, node string, reason jobs.WaitReason) (found jobs.Wait) {
	h.tb.Helper()
	h.Until(id, func(execution jobs.Execution) bool {
		for _, found = range execution.WaitingFor {
			if found.Node == node && found.Reason == reason {
				return true
			}
		}
		return false
	})
	return found
}

// URL waits until a node is waiting for a callback, and gives its URL.
func (h *Harness) URL(id, node string) string {
	h.tb.Helper()
	wait := h.WaitAt(id, node, jobs.WaitCallback)
	return h.CallbackURL(new(h.Get(id)), &wait)
}

// AllJobs reads all of an execution's jobs.
func (h *Harness) AllJobs(id string) (all []jobs.Job) {
	h.tb.Helper()
	for {
		page, err := h.Jobs(h.tb.Context(), id, len(all), 1000)
		require.NoError(h.tb, err)
		if all = append(all, page.Jobs...); !page.More() {
			return all
		}
	}
}

// Trace gives an execution's jobs in short, as "a b[0] c:failed": each node's key
// with its rounds, and its status unless that is resolved.
func (h *Harness) Trace(id string) string {
	h.tb.Helper()
	var words []string
	for _, job := range h.AllJobs(id) {
		word := []byte(job.Node)
		for _, round := range job.Rounds {
			word = fmt.Appendf(word, "[%d]", round)
		}
		if job.Status != jobs.Resolved {
			word = fmt.Appendf(word, ":%s", job.Status)
		}
		words = append(words, string(word))
	}
	return strings.Join(words, " ")
}

// Value decodes JSON; no text is nil.
func (h *Harness) Value(text string) any {
	h.tb.Helper()
	if text == "" {
		return nil
	}
	value, err := variables.Decode([]byte(text))
	require.NoError(h.tb, err)
	return value
}

// RequireOutput checks that an execution completed with the output, given as JSON.
func (h *Harness) RequireOutput(execution jobs.Execution, output string) {
	h.tb.Helper()
	require.Equal(h.tb, jobs.ExecutionCompleted, execution.Status, "%+v", execution.Error)
	require.Equal(h.tb, h.Value(output), execution.Output)
}

// skippingClock is the real clock, but for the time that a test has skipped.
type skippingClock struct {
	clockwork.Clock
	skipped atomic.Int64
}

func (c *skippingClock) Now() time.Time                  { return c.Clock.Now().Add(time.Duration(c.skipped.Load())) }
func (c *skippingClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *skippingClock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }
