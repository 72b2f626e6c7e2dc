package worker_test

import (
	"context"
	stdjson "encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
	"github.com/trellis-workflow/trellis/sdk/workertest"
)

func TestAWorkerChangesOnlyTheTagsThatItsDefinitionDeclares(t *testing.T) {
	s := onSQLite(t)
	w := worker.Define[none, none](worker.Spec{Key: "test", Tags: []string{"stage"}})
	require.NoError(t, worker.New(s.Client, worker.Config{}, w).Register(t.Context()))
	id := must(s.Start(t.Context(), "test", client.StartRequest{Tags: map[string]string{"starters": "own"}}, 0))(t).ID
	event := s.take(worker.Started)
	update := func(name string) error {
		change := client.UpdateRequest{User: "u1", Tags: map[string]string{name: "packed"}}
		_, err := s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{UpdateRequest: change})
		return err
	}
	require.ErrorContains(t, update("stgae"), `"stgae" is not declared; the node declares ["stage"]`)
	require.NoError(t, update("stage"))
	require.Equal(t, map[string]string{"starters": "own", "stage": "packed", "user": "u1"}, s.get(id).Tags)
}

func TestANotificationMustHaveADeclaredNameAndFitItsSchema(t *testing.T) {
	t.Parallel()
	type news struct {
		Name  string `json:"name"`
		Value any    `json:"value"`
	}
	spec := worker.Spec{Key: "test", Notifications: map[string]any{"packed": order{}, "anything": nil}}
	w := worker.Steps(spec, func(run *worker.Run, in news) (none, error) {
		for i := range 2 {
			worker.NotifyAs(run, strconv.Itoa(i), in.Name, in.Value)
		}
		return none{}, nil
	})
	kit := workertest.New(t, w)
	for _, good := range []news{{"packed", order{Item: "tea"}}, {"anything", 1}} {
		told := kit.Notices(kit.Start(w, good))
		require.Equal(t, []any{good.Name, good.Name, jobs.ExecutionCompleted}, []any{told[0].Name, told[1].Name, told[2].Status})
	}
	for message, bad := range map[string]news{`"sent" is not declared`: {"sent", 1}, "notify.value.item": {"packed", object{"item": 1}}} {
		told := kit.Notices(kit.Start(w, bad))
		require.Len(t, told, 1, "only the callback")
		require.Contains(t, told[0].Error.Message, message)
	}
}

func TestATimeoutIsGivenInSecondsMinutesOrHours(t *testing.T) {
	s := onSQLite(t)
	for text, want := range map[string]time.Duration{"30s": 30 * time.Second, "15m": 15 * time.Minute, "24h": 24 * time.Hour} {
		s.engine.Apply(`{key: test, timeout: ` + text + `, nodes: [{key: work, type: worker}]}`)
		started := must(s.Start(t.Context(), "test", client.StartRequest{}, 0))(t)
		require.Equal(t, want, started.TimeoutAt.Sub(started.CreatedAt))
	}
}

func TestATimedOutEventNeverPassesTheExecutionsInputOffAsTheNodes(t *testing.T) {
	s := onSQLite(t)
	for config, want := range map[string]string{"{}": `{"n": 1}`, "{input: <<input.n>>}": "null"} {
		s.engine.Apply(`nodes: [{key: work, type: worker, timeout: 1h, config: ` + config + `}]`)
		id := must(s.Start(t.Context(), "test", client.StartRequest{Input: object{"n": 1}}, 0))(t).ID
		must(s.Release(t.Context(), s.take(worker.Started).ID, client.ReleaseRequest{After: "2h"}))(t)
		s.skip(id, time.Hour)
		event := s.next(worker.TimedOut)
		require.JSONEq(t, want, string(event.Input))
		must(s.Release(t.Context(), event.ID, client.ReleaseRequest{}))(t)
	}
}

func TestDurationsAndNumbersPassThroughInputStepsAndOutput(t *testing.T) {
	t.Parallel()
	type timing struct {
		Took  time.Duration  `json:"took"`
		Exact stdjson.Number `json:"exact"`
	}
	w := worker.Steps(worker.Spec{Key: "test"}, func(run *worker.Run, in timing) (timing, error) {
		out, err := worker.Step(run, "echo", func(context.Context) (timing, error) { return in, nil })
		worker.Sleep(run, "replay", 0)
		return out, err
	})
	kit, want := workertest.New(t, w), timing{90 * time.Second, "9007199254740993"}
	require.Equal(t, want, workertest.Output[timing](kit, kit.Start(w, want)))
}
