package engine_test

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

// hanging is a node type whose outside work lasts until it is cut off.
type hanging struct{ begun *atomic.Int64 }

func (h hanging) Run(ctx context.Context, _ *instructions.Call) (instructions.Outcome, error) {
	h.begun.Add(1)
	<-ctx.Done()
	return instructions.Outcome{}, ctx.Err()
}

// withHangers gives an engine, and a way to start executions with so many steps that hang.
func withHangers(t *testing.T) (h *enginetest.Harness, hang func(key string, steps int) string, begun *atomic.Int64) {
	t.Parallel()
	begun = new(atomic.Int64)
	h = enginetest.New(t, instructions.Define(instructions.Description{Type: "hanging"}, hanging{begun}))
	return h, func(key string, steps int) string {
		h.Apply("key: " + key + `
nodes: [{key: each, type: loop, config: {target: <<input.n>>, concurrency: 1000}, branches: [{name: body, nodes: [{key: hang, type: hanging}]}]}]`)
		id := h.Begin(key, fmt.Sprintf(`{"n": %d}`, steps)).ID
		h.Until(id, func(e jobs.Execution) bool { return e.Jobs > steps })
		return id
	}, begun
}

func TestWorkflowsThatHangLeaveRoomForOthers(t *testing.T) {
	h, hang, _ := withHangers(t)
	for i := range engine.MaxWork/1000 + 1 {
		hang(fmt.Sprint("stuck", i), 1000)
	}
	service := enginetest.NewService(t)
	id := h.Begin(h.Apply("nodes: [{key: call, type: request, config: {url: "+service.URL+"}}]"), "").ID
	service.Next().Reply(200, "{}")
	h.RequireOutput(h.Finish(id), "")
}

func TestWorkThatFoundNoRoomDoesNotWaitForItsSiblings(t *testing.T) {
	h, hang, begun := withHangers(t)
	first := hang("stuck", 1000)
	hang("stuck", 100)
	_, err := h.Cancel(t.Context(), first)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return begun.Load() == 1100 }, enginetest.Patience, 10*time.Millisecond)
}

func TestABacklogOfTimersDoesNotHoldUpALaterOne(t *testing.T) {
	t.Parallel()
	const backlog = 3000
	var fired, before atomic.Int64
	h := enginetest.On(t, "", script(instructions.Description{Pure: true}, func(call *instructions.Call) (instructions.Outcome, error) {
		if call.Node.Key == "flood" {
			fired.Add(1)
		} else {
			before.Store(fired.Load())
		}
		return instructions.Resolve(nil), nil
	}))
	flood := h.Apply("key: flood\nnodes: [{key: rest, type: delay, config: {duration: 1h}}, {key: flood, type: scripted}]")
	var starts errgroup.Group
	for range backlog {
		starts.Go(func() error {
			_, err := h.Start(t.Context(), engine.StartRequest{Workflow: flood})
			return err
		})
	}
	require.NoError(t, starts.Wait())
	id := h.Begin(h.Apply("nodes: [{key: rest, type: delay, config: {duration: 2h}}, {key: other, type: scripted}]"), "").ID
	h.Restart(3 * time.Hour)
	h.Finish(id)
	require.Less(t, before.Load(), int64(backlog/2))
}

func TestLongLoopsTakeTurns(t *testing.T) {
	t.Parallel()
	var running atomic.Int64
	var gate atomic.Bool
	h := enginetest.New(t, script(instructions.Description{Pure: true}, func(*instructions.Call) (instructions.Outcome, error) {
		if gate.Load() {
			running.Add(1)
			<-t.Context().Done()
		}
		time.Sleep(10 * time.Millisecond)
		return instructions.Resolve(nil), nil
	}))
	key := h.Apply("nodes: [{key: each, type: loop, config: {target: 100000}, branches: [{name: body, nodes: [{key: work, type: scripted}]}]}]")
	places := int64(runtime.GOMAXPROCS(0))
	for range places + 3 {
		h.Begin(key, "")
	}
	gate.Store(true)
	require.Eventually(t, func() bool { return running.Load() >= places }, enginetest.Patience, time.Millisecond)
	require.Never(t, func() bool { return running.Load() > places }, 200*time.Millisecond, 10*time.Millisecond)
}
