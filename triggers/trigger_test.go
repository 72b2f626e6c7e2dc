package triggers_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/triggers"
)

type inbox struct {
	Folder string `json:"folder"`
}

func TestAProgramsOwnTriggerStartsOnceAndKeepsItsCursor(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		ctx, hosts := t.Context(), make(chan triggers.Host, 2)
		trigger := triggers.DefineWatcher(triggers.Description{Type: "inbox"}, inbox{}, func(ctx context.Context, host triggers.Host) {
			hosts <- host
			<-ctx.Done()
		})
		h := enginetest.Open(t, engine.Config{Database: url, DataDir: t.TempDir(), Key: "a key for tests", Triggers: []triggers.Trigger{trigger}})
		host := <-hosts
		before := host.Subscriptions()
		h.Apply("triggers: [{type: inbox, config: {folder: a}}]" + echo)
		<-before.Changed
		set := host.Subscriptions()
		subscription := set.Subscriptions[0]
		require.Equal(t, &inbox{"a"}, subscription.Config)

		for _, n := range []int{1, 2} {
			require.NoError(t, host.Start(ctx, subscription, triggers.Firing{ID: subscription.ID("mail"), Input: n}))
		}
		execution := h.Finish(subscription.ID("mail"))
		h.RequireOutput(execution, "1")
		require.Equal(t, "inbox", execution.Trigger)

		cursor, rival := triggers.Cursor{Key: "k", Value: []byte("\x00?1")}, triggers.Cursor{Key: "k", Value: []byte("2")}
		require.ErrorIs(t, host.SaveCursors(ctx, before, &cursor), triggers.ErrStale)
		require.NoError(t, host.SaveCursors(ctx, set, &cursor))
		require.ErrorIs(t, host.SaveCursors(ctx, set, &triggers.Cursor{Key: "a", Value: []byte("3")}, &rival), triggers.ErrStale)

		host.Report(ctx, subscription, errors.New("no such folder"))
		states, err := h.TriggerStates(ctx, "test")
		require.NoError(t, err)
		require.Equal(t, []engine.TriggerState{{Type: "inbox", Trouble: "no such folder"}}, states)

		h.Apply("triggers: [{type: inbox, config: {folder: b}}]" + echo)
		require.ErrorIs(t, host.Start(ctx, subscription, triggers.Firing{}), triggers.ErrStale)
		h.Restart(0)
		cursors, err := (<-hosts).Cursors(ctx)
		require.NoError(t, err)
		require.Equal(t, map[string]triggers.Cursor{"k": cursor}, cursors)
	})
}

func TestAllProblemsOfTriggersAreToldAtOnce(t *testing.T) {
	t.Parallel()
	problems := enginetest.New(t).Problems(`
input: {type: object, required: [day]}
triggers:
  - {type: webhok}
  - {type: webhook, config: {auth: {type: github, secret: hunter2, password: <<env.P>>}}}
  - {type: webhook, config: {auth: {type: stripe, secret: 'hunter2<<env.S>>'}}}
  - {type: event, config: {name: a b}}
  - {type: event, config: {name: <<env.NAME>>, filter: jobsMapByNodeKey.done}}
  - {type: schedule, config: {cron: 0 0 30 2 *, timezone: Berlin, start: soon}}
  - {type: schedule, config: {every: 10ms}}
  - {type: schedule, config: {every: 1h}}
  - {type: schedule}
  - {type: schedule, config: {cron: TZ=UTC}}
  - {type: schedule, config: {cron: TZ=UTC}}` + echo)
	for _, want := range []string{
		"line 4: triggers[0].type: unknown trigger webhok; did you mean webhook?",
		"triggers[1].config.auth.secret: a secret cannot be written in a workflow",
		"triggers[1].config.auth.password: auth of the type github has no password",
		"triggers[2].config.auth.secret: a secret cannot be written in a workflow",
		"triggers[2]: a workflow can have only one webhook trigger",
		"triggers[3].config.name: an event's name is",
		"triggers[4].config.name: this setting of a trigger cannot hold a placeholder",
		"triggers[4].config.filter: there is no jobsMapByNodeKey yet",
		"triggers[5].config.cron: the expression names a day that never comes",
		`triggers[5].config.timezone: unknown time zone "Berlin"`,
		`triggers[5].config.start: "soon" is not a time`,
		"triggers[6].config.every: the shortest interval is 1s",
		"triggers[7]: a schedule starts the workflow with empty input",
		"triggers[8].config: a schedule needs cron, every or start",
		"triggers[9].config.cron: give the time zone as timezone",
		"triggers[10]: the workflow has this same trigger already",
	} {
		require.Contains(t, problems, want)
	}
	require.NotContains(t, problems, "hunter2")
}

func TestADisabledWorkflowIgnoresOnlyItsTriggers(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		const file = "triggers: [{type: webhook}, {type: event, config: {name: e}}]" + echo
		s.Apply(file)
		_, err := s.api.DisableWorkflow(t.Context(), "test")
		require.NoError(t, err)
		s.Apply("title: Saved again\n" + file)

		require.Equal(t, 409, s.hook("test", "", asAdmin...).status)
		result, err := s.api.PostEvent(t.Context(), "e", client.Event{})
		require.NoError(t, err)
		require.Empty(t, result.Deliveries)
		s.RequireOutput(s.Finish(s.Begin("test", "1").ID), "1")
		s.RequireOutput(s.Run("key: caller\nnodes: [{key: a, type: subflow, config: {workflow: test}}]", ""), "null")

		workflow, err := s.api.EnableWorkflow(t.Context(), "test")
		require.NoError(t, err)
		require.True(t, workflow.Enabled)
		s.started(s.hook("test", "", asAdmin...))
	})
}

func TestEveryTriggerStartsTheVersionJustPublished(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		const file = "triggers: [{type: webhook}, {type: event, config: {name: e}}, {type: schedule, config: {every: 1h}}]" + echo
		for i := range 2 {
			s.Apply(fmt.Sprintf("title: Version %d\n%s", i+1, file))
			s.started(s.hook("test", "", asAdmin...))
			_, err := s.api.PostEvent(t.Context(), "e", client.Event{})
			require.NoError(t, err)
			s.Skip(time.Hour)
			eventually(t, func() bool { return len(executions(t, s.Harness, "test")) == 3*(i+1) })
		}
		var versions []int
		for _, execution := range executions(t, s.Harness, "test") {
			versions = append(versions, execution.Version)
		}
		require.Equal(t, []int{2, 2, 2, 1, 1, 1}, versions)
	})
}

func TestADeletedWorkflowsTriggersStop(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		const file = "triggers: [{type: webhook}]\nnodes: []"
		s.Apply(file)
		require.NoError(t, s.api.DeleteWorkflow(t.Context(), "test"))

		require.Equal(t, 404, s.hook("test", "", asAdmin...).status)
		_, err := s.Start(t.Context(), engine.StartRequest{Workflow: "test"})
		require.ErrorIs(t, err, engine.ErrNotFound)
		list, err := s.Workflows(t.Context(), "", 10)
		require.NoError(t, err)
		require.Empty(t, list)
		require.Equal(t, 2, s.Begin(s.Apply(file), "").Version)
		s.started(s.hook("test", "", asAdmin...))
	})
}

func TestTheAPIDescribesTriggers(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	list, err := s.api.Triggers(t.Context())
	require.NoError(t, err)
	schemas := map[string]string{}
	for _, trigger := range list.Items {
		schemas[trigger.Type] = string(trigger.ConfigSchema)
	}
	require.Contains(t, schemas["webhook"], "standard-webhooks")

	s.Apply("triggers: [{type: schedule, config: {cron: 0 9 * * *, timezone: Asia/Tokyo, start: 2200-01-01, count: 2}}]" + echo)
	schedules, err := s.api.Schedules(t.Context(), client.Page{})
	require.NoError(t, err)
	require.Len(t, schedules.Items, 1)
	require.Equal(t, 2200, schedules.Items[0].Next.Year())
	workflow, err := s.api.Workflow(t.Context(), "test")
	require.NoError(t, err)
	require.JSONEq(t, `{"cron": "0 9 * * *", "timezone": "Asia/Tokyo", "next": "2200-01-01T00:00:00Z",
		"upcoming": ["2200-01-01T00:00:00Z", "2200-01-02T00:00:00Z"], "overdue": false, "runs": 0, "missed": 0}`, string(workflow.Triggers[0].State))
}
