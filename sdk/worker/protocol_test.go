package worker_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// These tests play the worker themselves, call by call.

type object = map[string]any

func TestAStartIsPendingWithItsInputAndTagsAndDeliveryLeavesItSo(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		id := s.bare(client.StartRequest{Input: object{"n": 1}, Tags: map[string]string{"team": "a"}})
		require.Equal(t, jobs.ExecutionPending, s.get(id).Status)
		event := s.next(worker.Started)
		require.JSONEq(t, `{"n": 1}`, string(event.Input))
		require.Equal(t, map[string]string{"team": "a"}, event.Execution.Tags)
		require.Equal(t, jobs.ExecutionPending, event.Execution.Status)
		require.Equal(t, jobs.ExecutionPending, s.get(id).Status)
		s.requireNoEvent()
	})
}

func TestAcknowledgingSetsInProgressAndOnlyTheFirstWrites(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := s.next(worker.Started)
	require.Equal(t, 404, refused(s.Acknowledge(t.Context(), "no-such-event")))
	first := must(s.Acknowledge(t.Context(), event.ID))(t)
	require.Equal(t, jobs.ExecutionInProgress, first.Status)
	must(s.Acknowledge(t.Context(), event.ID))(t)
	require.Equal(t, first.UpdatedAt, s.get(id).UpdatedAt)
}

func TestAnEventIsDeliveredFourTimesAndThenTheExecutionFails(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		id := s.bare(client.StartRequest{})
		for delivery := 1; delivery <= 4; delivery++ {
			s.skip(id, 24*time.Hour) // time with no worker polling does not count
			require.Equal(t, delivery, s.next(worker.Started).Delivery)
		}
		s.skip(id, time.Minute)
		require.Contains(t, s.finish(id, jobs.ExecutionFailed).Error.Message, "4 times, and never acknowledged")
		s.requireNoEvent()
	})
}

func TestALateAcknowledgementCountsUntilTheEventGoesToAnother(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	first := s.next(worker.Started)
	s.skip(id, time.Minute)
	second := s.next(worker.Started)
	require.Equal(t, 409, refused(s.Acknowledge(t.Context(), first.ID)))
	s.skip(id, time.Minute)
	must(s.Acknowledge(t.Context(), second.ID))(t)
	s.requireNoEvent()
}

func TestASilentWorkerLosesItsClaimAndCannotWrite(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		ctx, id := t.Context(), s.bare(client.StartRequest{})
		old := s.take(worker.Started).ID
		for range 3 {
			s.skip(id, 30*time.Second)
			must(s.Heartbeat(ctx, old))(t)
		}
		s.requireNoEvent()
		s.skip(id, time.Minute)
		current := s.take(worker.Continued).ID
		for i, status := range []int{
			refused(s.Heartbeat(ctx, old)), refused(s.Release(ctx, old, client.ReleaseRequest{})), refused(s.CancelEvent(ctx, old)),
			refused(s.Complete(ctx, old, client.CompleteRequest{})), refused(s.Fail(ctx, old, "stale")),
			refused(s.UpdateEvent(ctx, old, client.EventUpdate{State: 1, UpdateRequest: client.UpdateRequest{User: "stale"}})),
			refused(s.StoreSteps(ctx, old, client.StepsRequest{Steps: []client.NewStep{{Name: "stale"}}})),
		} {
			require.Equal(t, 409, status, "call %d", i)
		}
		done := must(s.Complete(ctx, current, client.CompleteRequest{Output: "new"}))(t)
		require.Equal(t, `"new"`, string(done.Output))
		require.Empty(t, done.Tags)
		require.Empty(t, s.steps(id))
	})
}

func TestCompletingNeedsNoOutputAndAFinalStatusStaysFinal(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := s.next(worker.Started)
	require.Equal(t, jobs.ExecutionCompleted, must(s.Complete(t.Context(), event.ID, client.CompleteRequest{}))(t).Status)
	require.Equal(t, 409, refused(s.Fail(t.Context(), event.ID, "too late")))
	s.requireOutput(id, "null")
}

func TestAFinishedExecutionTakesNoAcknowledgementAndKeepsNoState(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{ID: "reused"})
	event := s.take(worker.Started)
	must(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{State: 1}))(t)
	done := must(s.Complete(t.Context(), event.ID, client.CompleteRequest{}))(t)
	require.Equal(t, 409, refused(s.Acknowledge(t.Context(), event.ID)))
	require.Equal(t, 409, refused(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{State: 2})))
	require.Equal(t, done.UpdatedAt, s.get(id).UpdatedAt)
	require.NoError(t, s.engine.Delete(t.Context(), id))
	s.bare(client.StartRequest{ID: id})
	require.Equal(t, "null", string(s.next(worker.Started).State))
}

func TestTagNamesRefuseAHashAndAreKeptAsGiven(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{Tags: map[string]string{"name": "x"}})
	require.Equal(t, 422, refused(s.Start(t.Context(), "test", client.StartRequest{Tags: map[string]string{"plugin#name": "x"}}, 0)))
	require.Equal(t, map[string]string{"name": "x"}, s.get(id).Tags)
}

func TestAWorkflowThatNoWorkerHasRegisteredCannotBeStarted(t *testing.T) {
	s := onSQLite(t)
	w := steps(func(*worker.Run) (int, error) { return 1, nil })
	require.Equal(t, 404, refused(w.Start(t.Context(), s.Client, "", none{})))
	go func() { _ = worker.New(s.Client, worker.Config{}, w).Run(t.Context()) }()
	require.Eventually(t, func() bool { return refused(w.Start(t.Context(), s.Client, "first", none{})) == 0 }, patience, 5*time.Millisecond)
	s.requireOutput("first", "1")
}

func TestFailingRequiresAReason(t *testing.T) {
	s := onSQLite(t)
	s.bare(client.StartRequest{})
	event := s.take(worker.Started)
	require.Equal(t, 422, refused(s.Fail(t.Context(), event.ID, " ")))
	failed := must(s.Fail(t.Context(), event.ID, "no stock"))(t)
	require.Equal(t, &client.Failure{Status: jobs.Failed, Node: "work", Message: "no stock"}, failed.Error)
}

func TestCancellingDiscardsTheInterimOutput(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := s.take(worker.Started)
	require.Equal(t, "1", string(must(s.Update(t.Context(), id, client.UpdateRequest{Output: 1}))(t).Output))
	require.Equal(t, jobs.ExecutionCancelled, must(s.CancelEvent(t.Context(), event.ID))(t).Status)
	require.Equal(t, "null", string(s.get(id).Output))
}

func TestAnUpdateChangesWhatItNamesButNeverTheStatusAndOutlastsARestart(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		id := s.bare(client.StartRequest{Input: object{"n": 1}})
		event, deadline := s.next(worker.Started), time.Now().Add(time.Hour).Truncate(time.Second).UTC()
		updated := must(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{UpdateRequest: client.UpdateRequest{
			Tags: map[string]string{"a": "b"}, User: "u1", TimeoutAt: deadline, Output: object{"done": 2},
		}}))(t)
		s.restart(0)
		for _, execution := range []client.Execution{updated, s.get(id)} {
			require.Equal(t, jobs.ExecutionPending, execution.Status)
			require.Equal(t, map[string]string{"a": "b", "user": "u1"}, execution.Tags)
			require.Equal(t, deadline, *execution.TimeoutAt)
			require.JSONEq(t, `{"n": 1}`, string(execution.Input))
			require.JSONEq(t, `{"done": 2}`, string(execution.Output))
		}
		must(s.Complete(t.Context(), event.ID, client.CompleteRequest{}))(t)
		s.requireOutput(id, `{"done": 2}`)
	})
}

func TestAnUpdateNeedsAFieldAndValidTagsOrChangesNothing(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := s.take(worker.Started)
	require.Equal(t, 422, refused(s.Update(t.Context(), id, client.UpdateRequest{})))
	require.Equal(t, 422, refused(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{})))
	require.Equal(t, 422, refused(s.UpdateEvent(t.Context(), event.ID, client.EventUpdate{
		State: 1, UpdateRequest: client.UpdateRequest{Tags: map[string]string{"plugin#name": "x"}},
	})))
	must(s.Release(t.Context(), event.ID, client.ReleaseRequest{}))(t)
	require.Equal(t, "null", string(s.next(worker.Continued).State))
}

func TestPassingTheDeadlineGivesATimedOutEventWhoseFailOnlyRecordsItsReason(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		id := s.bare(client.StartRequest{TimeoutAt: time.Now().Add(time.Hour)})
		must(s.Release(t.Context(), s.take(worker.Started).ID, client.ReleaseRequest{After: "2h", State: 1}))(t)
		s.skip(id, time.Hour)
		before := s.finish(id, jobs.ExecutionTimedOut)
		unheard := s.next(worker.TimedOut)
		s.requireNoEvent()
		s.restart(time.Minute)
		event := s.take(worker.TimedOut)
		require.Equal(t, "null", string(event.State), "state ends with the job")
		require.Equal(t, 409, refused(s.Fail(t.Context(), unheard.ID, "stale")))
		require.Equal(t, 409, refused(s.Complete(t.Context(), event.ID, client.CompleteRequest{})))
		after := must(s.Fail(t.Context(), event.ID, "gave up at page 3"+strings.Repeat("\x01", 7000)))(t)
		require.Equal(t, jobs.ExecutionTimedOut, after.Status)
		require.Contains(t, after.Error.Message, "gave up at page 3")
		require.Equal(t, before.FinishedAt, after.FinishedAt)
		s.engine.Skip(time.Hour)
		s.requireNoEvent()
	})
}

func TestExtendingTheDeadlinePostponesItAndOneStartPrecedesManyContinuations(t *testing.T) {
	s := onSQLite(t)
	began := time.Now()
	id := s.bare(client.StartRequest{TimeoutAt: began.Add(time.Hour)})
	event := s.take(worker.Started)
	for slice := range time.Duration(3) {
		must(s.Update(t.Context(), id, client.UpdateRequest{TimeoutAt: began.Add((slice + 2) * time.Hour)}))(t)
		require.Equal(t, jobs.ExecutionListening, must(s.Release(t.Context(), event.ID, client.ReleaseRequest{After: "1h"}))(t).Status)
		s.requireNoEvent()
		s.skip(id, time.Hour)
		event = s.take(worker.Continued)
	}
	require.Equal(t, jobs.ExecutionInProgress, s.get(id).Status)
}

func TestExecutionsAreListedByWorkflowAndStatus(t *testing.T) {
	s := onSQLite(t)
	taken := s.bare(client.StartRequest{})
	s.take(worker.Started)
	waiting := s.bare(client.StartRequest{})
	for status, id := range map[jobs.ExecutionStatus]string{jobs.ExecutionInProgress: taken, jobs.ExecutionPending: waiting} {
		list := must(s.Executions(t.Context(), client.ExecutionFilter{Workflow: "test", Statuses: []jobs.ExecutionStatus{status}}))(t)
		require.Len(t, list.Items, 1)
		require.Equal(t, id, list.Items[0].ID)
	}
}

func TestAPausedExecutionIsNotDelivered(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.requireNoEvent()
		id := s.bare(client.StartRequest{})
		require.Equal(t, jobs.ExecutionPaused, must(s.Pause(t.Context(), id))(t).Status)
		s.requireNoEvent()
		require.Equal(t, jobs.ExecutionPending, must(s.Continue(t.Context(), id))(t).Status)
		s.next(worker.Started)
	})
}

func TestASuccessorStartsInTheSameCommitOrNothingHappens(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		id := s.bare(client.StartRequest{TimeoutAt: time.Now().Add(time.Hour)})
		event, deadline := s.take(worker.Started), time.Now().Add(48*time.Hour).Truncate(time.Second).UTC()
		require.Equal(t, 422, refused(s.Complete(t.Context(), event.ID, client.CompleteRequest{Next: &client.Successor{Workflow: "missing"}})))
		require.Equal(t, jobs.ExecutionInProgress, s.get(id).Status)
		done := must(s.Complete(t.Context(), event.ID, client.CompleteRequest{Next: &client.Successor{Workflow: "test", Input: 2, TimeoutAt: deadline}}))(t)
		s.restart(time.Second)
		next := s.next(worker.Started)
		require.Equal(t, done.Next, next.Execution.ID)
		require.Equal(t, "2", string(next.Input))
		require.Equal(t, deadline, *next.Execution.TimeoutAt)
		require.Empty(t, next.Execution.Parent)
	})
}

func TestStepsThatAreSentAgainAreStoredOnce(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := s.take(worker.Started)
	for range 2 {
		must(s.StoreSteps(t.Context(), event.ID, client.StepsRequest{Sequence: 1, Steps: []client.NewStep{{Name: "a", Result: 1}}}))(t)
	}
	for range 2 {
		must(s.StoreSteps(t.Context(), event.ID, client.StepsRequest{Steps: []client.NewStep{{Name: "nap", Sleep: "15m"}}}))(t)
	}
	require.Equal(t, "a nap:pending", s.steps(id))
	must(s.Release(t.Context(), event.ID, client.ReleaseRequest{Idle: true}))(t)
	s.skip(id, 14*time.Minute)
	s.requireNoEvent()
	s.skip(id, time.Minute)
	require.True(t, s.next(worker.Continued).HasSteps)
}

func TestBadCallsNameTheFieldAndStoreNothing(t *testing.T) {
	s := onSQLite(t)
	id := s.bare(client.StartRequest{})
	event := "events/" + s.take(worker.Started).ID
	for _, test := range []struct{ path, body, field string }{
		{"poll", `{}`, "workflows"},
		{"poll", `{"workflows": ["test"], "wait": 5}`, "wait"},
		{"poll", `{"workflows": ["test"], "wait": "1h"}`, "wait"},
		{"poll", `{"workflows": ["test"], "limit": 101}`, "limit"},
		{event + "/release", `{"after": "-1s"}`, "after"},
		{event + "/complete", `{"result": 1}`, "result"},
		{event + "/complete", `{"next": {"workflow": "test", "id": "a"}}`, "next.id"},
		{event + "/steps", `{"steps": []}`, "steps"},
		{event + "/steps", `{"steps": [{"name": "a"}, null]}`, "steps[1].name"},
		{event + "/steps", `{"steps": [{"name": "a", "sleep": "1s", "result": 1}]}`, "steps[0].sleep"},
		{event + "/steps", `{"steps": [{"name": "a", "child": {}}]}`, "steps[0].child.workflow"},
		{event + "/steps", `{"steps": [{"name": "a", "request": {"name": "a", "schema": {"type": 1}}}]}`, "steps[0].request.schema"},
	} {
		request := must(http.NewRequestWithContext(t.Context(), "POST", s.url+"/v1/workers/"+test.path, strings.NewReader(test.body)))(t)
		request.Header.Set("Authorization", "Bearer "+token)
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var problem client.Problem
		require.NoError(t, errors.Join(json.UnmarshalRead(reply.Body, &problem), reply.Body.Close()))
		require.Equal(t, 422, problem.Status, test.body)
		require.Equal(t, test.field, problem.Errors[0].Path, test.body)
	}
	require.Equal(t, jobs.ExecutionInProgress, s.get(id).Status)
	require.Empty(t, s.steps(id))
}

func TestWorkersNeedTheOperatorRoleAndKeepToTheirTokensWorkflows(t *testing.T) {
	s := onSQLite(t)
	ctx := t.Context()
	s.bare(client.StartRequest{})
	s.engine.Apply(`{key: other, nodes: [{key: work, type: worker}]}`)
	as := func(role string, workflows ...string) *client.Client {
		made := must(s.CreateToken(ctx, client.CreateTokenRequest{Name: role + strings.Join(workflows, ""), Role: role, Workflows: workflows}))(t)
		return client.New(s.url, made.Token)
	}
	viewer, stranger, owner := as("viewer"), as("operator", "other"), as("operator", "test")
	poll := client.PollRequest{Workflows: []string{"test"}}
	event := must(owner.Poll(ctx, poll))(t)[0].ID
	for _, other := range []*client.Client{viewer, stranger} {
		require.Equal(t, 403, refused(other.Poll(ctx, poll)))
		require.Equal(t, 403, refused(other.Steps(ctx, event, 0, client.Page{})))
		require.Equal(t, 403, refused(other.Complete(ctx, event, client.CompleteRequest{})))
	}
	require.Equal(t, 403, refused(owner.Complete(ctx, event, client.CompleteRequest{Next: &client.Successor{Workflow: "other"}})))
	require.Equal(t, 403, refused(owner.StoreSteps(ctx, event, client.StepsRequest{Steps: []client.NewStep{{Name: "a", Child: &client.StepChild{Workflow: "other"}}}})))
	step := client.StepsRequest{Steps: []client.NewStep{{Name: "a"}}}
	many := []client.EventSteps{{Event: "no-such-event", StepsRequest: step}, {Event: event}, {Event: event, StepsRequest: step}}
	require.Equal(t, 403, must(stranger.StoreStepsOfMany(ctx, many))(t)[2].Problem.Status)
	outcomes := must(owner.StoreStepsOfMany(ctx, many))(t)
	require.Equal(t, []any{404, 422, jobs.ExecutionInProgress}, []any{outcomes[0].Problem.Status, outcomes[1].Problem.Status, outcomes[2].Status})
	require.Equal(t, "a", s.steps(must(owner.Complete(ctx, event, client.CompleteRequest{}))(t).ID))
}
