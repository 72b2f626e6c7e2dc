package worker_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

type order struct {
	Item  string `json:"item"`
	Count int    `json:"count,omitzero"`
}

type plain = worker.Instance[none, string]

func TestRegisteringSavesADefinitionWithItsSchemasOnce(t *testing.T) {
	s := onSQLite(t)
	orders := worker.Define[order, int](worker.Spec{Key: "test", Title: "Orders", Timeout: 15 * time.Minute, State: order{}})
	for range 2 {
		require.NoError(t, worker.New(s.Client, worker.Config{}, orders).Register(t.Context()))
	}
	saved := must(s.Workflow(t.Context(), "test"))(t)
	require.Equal(t, "Orders", saved.Title)
	require.Equal(t, 1, saved.Version)
	require.Equal(t, 422, refused(s.Start(t.Context(), "test", client.StartRequest{Input: object{"count": 1}}, 0)))

	started := must(orders.Start(t.Context(), s.Client, "", order{Item: "tea"}))(t)
	require.Equal(t, 15*time.Minute, started.TimeoutAt.Sub(started.CreatedAt))
	event := s.take(worker.Started)
	require.Equal(t, 422, refused(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{State: 1})))
	done := must(s.Complete(t.Context(), event.ID, client.CompleteRequest{Output: "no number", Next: new(orders.Next(order{}))}))(t)
	require.Contains(t, done.Error.Message, "the output does not match")
	require.Empty(t, done.Next)
	require.ErrorContains(t, worker.New(s.Client, worker.Config{}, orders, orders).Register(t.Context()), "defined twice")
}

func TestHandlersRunInOrderByWorkflowAndEventAndSeeEarlierUpdates(t *testing.T) {
	s := onSQLite(t)
	note := func(mark string) worker.Handler[none, string] {
		return func(ctx context.Context, i *plain) error {
			return i.Update(ctx, client.EventUpdate{UpdateRequest: client.UpdateRequest{User: i.Execution().Tags["user"] + mark}})
		}
	}
	afterClosing := make(chan jobs.ExecutionStatus, 2)
	define := func(key string) worker.Definition {
		return worker.Define[none, string](worker.Spec{Key: key}).
			On(note(key), worker.Started).On(note("+"), worker.Started, worker.Continued).On(note("c"), worker.Continued).
			On(func(ctx context.Context, i *plain) error { return i.Release(ctx, 0) }, worker.Started).
			On(func(ctx context.Context, i *plain) error { return i.Complete(ctx, i.Execution().Tags["user"]) }, worker.Continued).
			On(func(_ context.Context, i *plain) error { afterClosing <- i.Execution().Status; return nil }, worker.Continued)
	}
	a, b := define("a"), define("b")
	s.work(a, b)
	s.requireOutput(s.begin(a, nil), `"a++c"`)
	s.requireOutput(s.begin(b, nil), `"b++c"`)
	require.Equal(t, jobs.ExecutionCompleted, <-afterClosing)
	require.NotContains(t, s.log.String(), "WARN")
}

func TestReturningOrFailingLeavesAnExecutionOpenAndIsLogged(t *testing.T) {
	s := onSQLite(t)
	var calls, later atomic.Int64
	w := worker.Define[none, string](worker.Spec{Key: "test"}).On(func(ctx context.Context, i *plain) error {
		switch calls.Add(1) {
		case 1:
			return nil
		case 2:
			return errors.New("a passing trouble")
		case 3:
			panic("a mistake")
		}
		return i.Complete(ctx, "done")
	}, worker.Started, worker.Continued).On(func(context.Context, *plain) error { later.Add(1); return nil }, worker.Started, worker.Continued)
	stop := s.work(w)
	s.requireOutput(s.begin(w, nil), `"done"`)
	stop()
	require.EqualValues(t, 2, later.Load(), "an error stops the chain")
	for _, logged := range []string{"without completing, failing or releasing", "a passing trouble", "panic: a mistake"} {
		require.Contains(t, s.log.String(), logged)
	}
}

func TestAnExecutionThatIsLeftPendingIsWarnedOf(t *testing.T) {
	s := onSQLite(t)
	w := worker.Define[none, string](worker.Spec{Key: "test", AcknowledgeByHand: true}).On(func(context.Context, *plain) error { return nil }, worker.Started)
	s.work(w)
	id := s.begin(w, nil)
	s.awaitLog("without acknowledging")
	require.Equal(t, jobs.ExecutionPending, s.get(id).Status)
}

func TestStateIsEachExecutionsOwnAndItsDefaultIsWrittenOnlyOnce(t *testing.T) {
	s := onSQLite(t)
	w := worker.Define[order, string](worker.Spec{Key: "test"}).On(func(ctx context.Context, i *worker.Instance[order, string]) error {
		text, err := worker.State(ctx, i.Job, i.Input.Item+string(i.Event()))
		if err != nil || len(text) > 10 {
			return errors.Join(err, i.Complete(ctx, text))
		}
		if i.Event() == worker.Continued {
			err = i.SetState(ctx, text+".")
		}
		return errors.Join(err, i.Release(ctx, 0))
	}, worker.Started, worker.Continued)
	s.work(w)
	a, b := s.begin(w, order{Item: "a"}), s.begin(w, order{Item: "b"})
	s.requireOutput(a, `"astarted..."`)
	s.requireOutput(b, `"bstarted..."`)
}

func TestAListeningExecutionContinuesUponASignal(t *testing.T) {
	s := onSQLite(t)
	w := worker.Define[none, string](worker.Spec{Key: "test"}).On(func(ctx context.Context, i *plain) error {
		word, received, err := worker.Signal[string](ctx, i.Job, "go")
		if received {
			return i.Complete(ctx, word)
		}
		return errors.Join(err, i.AwaitSignal(ctx, "go"))
	}, worker.Started, worker.Continued)
	s.work(w)
	id := s.begin(w, nil)
	s.resting(id, jobs.WaitSignal)
	must(s.Signal(t.Context(), id, client.Signal{Name: "go", Value: "now"}))(t)
	s.requireOutput(id, `"now"`)
}

func TestHeartbeatsKeepALongHandlersClaimAndTellItOfACancel(t *testing.T) {
	s := onSQLite(t)
	began, ended := make(chan none, 2), make(chan error, 2)
	w := worker.Define[none, string](worker.Spec{Key: "test", HeartbeatTimeout: 3 * time.Second}).On(func(ctx context.Context, _ *plain) error {
		began <- none{}
		<-ctx.Done()
		ended <- context.Cause(ctx)
		return ctx.Err()
	}, worker.Started, worker.Continued)
	s.work(w)
	id := s.begin(w, nil)
	<-began
	acknowledged := s.get(id).UpdatedAt
	s.engine.Until(id, func(e jobs.Execution) bool { return e.UpdatedAt.Sub(acknowledged) > 3500*time.Millisecond })
	require.Empty(t, ended)
	require.Empty(t, began)
	must(s.Cancel(t.Context(), id))(t)
	require.ErrorIs(t, <-ended, worker.ErrClaimLost)
}

func TestGetOrCreateGivesTheActiveMatchAndOtherwiseStartsOne(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.bare(client.StartRequest{Tags: map[string]string{"key": "other"}})
		request, seen := client.GetOrCreateRequest{Tags: map[string]string{"key": "k"}}, map[string]bool{}
		for round := range 3 {
			found := make([]client.Found, 8)
			var callers sync.WaitGroup
			for i := range found {
				callers.Go(func() {
					var err error
					found[i], err = s.GetOrCreate(t.Context(), "test", request)
					assert.NoError(t, err)
				})
			}
			callers.Wait()
			id, created := found[0].ID, 0
			for _, one := range found {
				if require.Equal(t, id, one.ID); one.Created {
					created++
				}
			}
			require.Equal(t, 1, created)
			require.False(t, seen[id])
			seen[id] = true
			tags := map[string]string{"key": "k", "round": fmt.Sprint(round)}
			again := must(s.GetOrCreate(t.Context(), "test", client.GetOrCreateRequest{Tags: tags, Match: []string{"key"}}))(t)
			require.Equal(t, id, again.ID)
			require.Equal(t, tags, again.Tags)
			must(s.Cancel(t.Context(), id))(t)
		}
		require.Equal(t, 422, refused(s.GetOrCreate(t.Context(), "test", client.GetOrCreateRequest{})))
	})
}

func TestAWorkerNodeStandsAnywhereInAGraphAndEachRoundHasItsOwnSteps(t *testing.T) {
	s := onSQLite(t)
	s.engine.Apply(`
nodes:
  - key: each
    type: loop
    config: {target: [1, 2, 3], concurrency: 3, collect: <<jobsMapByNodeKey.double>>}
    branches: [{name: body, nodes: [{key: double, type: worker, config: {input: <<scopes.each.item>>}}]}]
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.each.results>>}}`)
	w := worker.Steps(worker.Spec{Key: "test", Node: "double"}, func(run *worker.Run, n int) (int, error) {
		doubled, err := worker.Step(run, "double", func(context.Context) (int, error) { return 2 * n, nil })
		worker.Sleep(run, "replay", 0)
		return doubled, err
	})
	s.work(w)
	s.requireOutput(s.begin(w, nil), `[2, 4, 6]`)
}

func TestServersOnOneDatabaseShareABacklogAndDeliverEachEventOnce(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	first, second := serve(t, database), serve(t, database)
	var calls atomic.Int64
	w := worker.Steps(worker.Spec{Key: "test"}, func(run *worker.Run, _ none) (int64, error) { return worker.Step(run, "a", counted(&calls)) })
	require.NoError(t, worker.New(first.Client, worker.Config{}, w).Register(t.Context()))
	ids := make([]string, 300) // more than a server holds in memory
	for i := range ids {
		ids[i] = first.begin(w, nil)
	}
	first.work(w)
	second.work(w)
	for _, id := range ids {
		first.finish(id, jobs.ExecutionCompleted)
	}
	require.EqualValues(t, len(ids), calls.Load())
}
