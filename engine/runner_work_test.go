package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestRetryAndTheErrorBranchTogether(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		key := h.Apply(`
nodes:
  - key: safely
    type: try
    branches:
      - name: body
        nodes:
          - {key: call, type: request, retry: {attempts: 3, delay: 1ms}, config: {url: <<env.SERVICE>>, responseType: json}}
          - {key: fine, type: output, config: {value: <<jobsMapByNodeKey.call.body>>}}
      - name: catch
        nodes: [{key: sorry, type: output, config: {value: [<<scopes.safely.error.result.status>>, <<jobsMapByNodeKey.call.body>>]}}]`)
		type reply struct {
			status            int
			body, contentType string
		}
		down, page := reply{503, `"down"`, "application/json"}, reply{200, "<html>", "text/html"}
		for _, c := range []struct {
			replies       []reply
			trace, output string
		}{
			{[]reply{down, {200, "7", "application/json"}}, "safely call fine", `7`},
			{[]reply{down, down, down}, "safely call:failed sorry", `[503, "down"]`},
			{[]reply{page, page, page}, "safely call:failed sorry", `[200, "<html>"]`},
		} {
			id := h.Begin(key, "").ID
			keys := map[string]bool{}
			for _, r := range c.replies {
				call := service.Next()
				keys[call.Key()] = true
				call.Reply(r.status, r.body, "Content-Type", r.contentType)
			}
			h.RequireOutput(h.Finish(id), c.output)
			require.Equal(t, c.trace, h.Trace(id))
			require.Equal(t, len(c.replies), h.AllJobs(id)[1].Attempts)
			require.Len(t, keys, 1)
			require.Zero(t, service.Unseen())
		}
	})
}

func TestBackoffHonoursRetryAfterAndOutlastsARestart(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		started := h.Begin(h.Apply("nodes: [{key: call, type: request, retry: {attempts: 2}, config: {url: <<env.SERVICE>>, body: <<system.now>>}}]"), "")
		first := service.Next()
		first.Reply(429, "{}", "Retry-After", "3600")
		wait := h.WaitAt(started.ID, "call", jobs.WaitRetry)
		require.WithinDuration(t, started.CreatedAt.Add(time.Hour), wait.Until, time.Minute)

		h.Restart(2 * time.Hour)
		second := service.Next()
		second.Reply(200, "{}")
		require.Equal(t, first.Text, second.Text)
		require.Equal(t, first.Key(), second.Key())
		h.RequireOutput(h.Finish(started.ID), "")
	})
}

func TestWorkThatWasCutOffIsRepeatedUnlessAtMostOnce(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - {key: a, type: request, config: {url: <<env.SERVICE>>/a}}
  - {key: b, type: request, config: {url: <<env.SERVICE>>/b}}
  - {key: c, type: request, atMostOnce: true, retry: {attempts: 3, delay: 0s}, config: {url: <<env.SERVICE>>/c}}`), "").ID
		a := service.Next()
		a.Reply(200, "{}")
		b := service.Next()
		require.NotEqual(t, a.Key(), b.Key())

		h.Restart(0)
		again := service.Next()
		require.Equal(t, "/b", again.URL.Path)
		require.Equal(t, b.Key(), again.Key())
		again.Reply(200, "{}")
		require.Equal(t, "/c", service.Next().URL.Path)

		h.Restart(0)
		require.Contains(t, h.Finish(id).Error.Message, "atMostOnce")
		require.Equal(t, "a b c:error", h.Trace(id))
		require.Zero(t, service.Unseen())
	})
}

func TestAHostThatNeverRepliesHoldsUpNothingElse(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		stuck := h.Apply("key: stuck\nnodes: [{key: call, type: request, config: {url: <<env.SERVICE>>}}]")
		var id string
		for range 50 {
			id = h.Begin(stuck, "").ID
			service.Next()
		}
		h.WaitAt(id, "call", jobs.WaitWork)

		other := h.Begin(h.Apply("nodes: [{key: call, type: request, config: {url: <<env.SERVICE>>}}]"), "").ID
		service.Next().Reply(200, "{}")
		h.RequireOutput(h.Finish(other), "")

		impatient := h.Run("nodes: [{key: call, type: request, timeout: 20ms, config: {url: <<env.SERVICE>>}}]", "")
		require.Equal(t, &jobs.Failure{Status: jobs.Aborted, Node: "call", Message: "timed out after 20ms"}, impatient.Error)
	})
}

func TestParallelWorkOverlapsAndTheLosersIsCutOff(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - key: first
    type: parallel
    config: {mode: race}
    branches:
      - {name: a, nodes: [{key: a, type: request, config: {url: <<env.SERVICE>>}}]}
      - {name: b, nodes: [{key: b, type: request, config: {url: <<env.SERVICE>>}}]}
  - {key: later, type: callback}`), "").ID
		winner, loser := service.Next(), service.Next()
		winner.Reply(200, "{}")
		<-loser.Context().Done()
		require.Equal(t, jobs.ExecutionListening, h.Get(id).Status)
	})
}

func TestCancelReachesWorkAndIsFinal(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply("nodes: [{key: a, type: request, config: {url: <<env.SERVICE>>}}, {key: b, type: output}]"), "").ID
		call := service.Next()
		for range 2 {
			cancelled, err := h.Cancel(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, jobs.ExecutionCancelled, cancelled.Status)
		}
		<-call.Context().Done()
		require.Equal(t, "a:cancelled", h.Trace(id))

		_, err := h.Cancel(t.Context(), h.Run("nodes: []", "").ID)
		require.ErrorIs(t, err, engine.ErrConflict)
	})
}

func TestCloseLetsWorkFinishAndBeginsNoMore(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		id := h.Begin(h.Apply(`
nodes:
  - {key: a, type: request, atMostOnce: true, config: {url: <<env.SERVICE>>/a}}
  - {key: b, type: request, atMostOnce: true, config: {url: <<env.SERVICE>>/b}}`), "").ID
		call := service.Next()
		closed := make(chan error)
		go func() { closed <- h.Close(context.Background()) }()
		h.Until(id, func(jobs.Execution) bool { return h.Ready(t.Context()) != nil })
		call.Reply(200, "{}")
		require.NoError(t, <-closed)
		require.Zero(t, service.Unseen())

		h.Restart(0)
		service.Next().Reply(200, "{}")
		h.RequireOutput(h.Finish(id), "")
	})
}

// scripted is a node type that does whatever a test tells it to.
type scripted struct {
	step func(*instructions.Call) (instructions.Outcome, error)
}

func (s scripted) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	return s.step(call)
}

func (s scripted) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	return s.step(call)
}

func script(description instructions.Description, step func(*instructions.Call) (instructions.Outcome, error)) instructions.Instruction {
	description.Type = "scripted"
	return instructions.Define(description, scripted{step})
}

func TestAMisbehavingNodeFailsOnlyItsJob(t *testing.T) {
	outcome := func(o instructions.Outcome) func(*instructions.Call) (instructions.Outcome, error) {
		return func(*instructions.Call) (instructions.Outcome, error) { return o, nil }
	}
	for message, step := range map[string]func(*instructions.Call) (instructions.Outcome, error){
		"panicked: oops": func(*instructions.Call) (instructions.Outcome, error) { panic("oops") },
		"a\x00b\\xff": func(*instructions.Call) (instructions.Outcome, error) {
			return instructions.Wait(), errors.New("a\x00b\xff")
		},
		"UTF-8":            outcome(instructions.Resolve("\xff")),
		"cannot be stored": outcome(instructions.Resolve(func() {})),
		"unknown status":   outcome(instructions.Outcome{Status: "done"}),
		"nothing to wait":  outcome(instructions.Wait()),
		"set a timer":      outcome(instructions.WaitUntil(time.Now().Add(time.Hour))),
	} {
		for _, pure := range []bool{true, false} {
			h := enginetest.New(t, script(instructions.Description{Pure: pure}, step))
			failure := h.Run("nodes: [{key: a, type: scripted}]", "").Error
			require.Equal(t, jobs.Error, failure.Status)
			require.Contains(t, failure.Message, message)
		}
	}
}

func TestAnAnswerDuringAnOutsideRunWinsOverItsFailure(t *testing.T) {
	var h *enginetest.Harness
	h = enginetest.New(t, script(instructions.Description{Callback: true}, func(call *instructions.Call) (instructions.Outcome, error) {
		if call.Event.Kind == instructions.Answered {
			return instructions.Outcome{Status: jobs.Resolved, Result: call.Event.Value, Output: true}, nil
		}
		return instructions.Wait(), errors.Join(h.Answer(t.Context(), call.CallbackURL(), "paid"), errors.New("connection lost"))
	}))
	h.RequireOutput(h.Run("nodes: [{key: a, type: scripted}]", ""), `"paid"`)
}
