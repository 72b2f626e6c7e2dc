package people_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestModesDecideWithTheLastVoteThatMatters(t *testing.T) {
	o := open(t)
	for _, test := range []struct{ config, votes, outcome string }{
		{"", "a:approve b:approve c:approve d:approve", "approved"},
		{"", "a:approve b:reject", "rejected"},
		{"mode: any", "a:reject b:reject c:reject d:approve", "approved"},
		{"mode: any", "a:reject b:reject c:reject d:reject", "rejected"},
		{"mode: one", "c:approve", "approved"},
		{"mode: one", "c:reject", "rejected"},
		{"mode: share", "a:approve b:approve c:reject d:approve", "approved"},
		{"mode: share", "a:approve b:reject c:reject", "rejected"},
		{"mode: share, share: 0.25", "a:approve b:approve", "approved"},
		{"mode: share, share: 1", "a:approve b:approve c:approve d:approve", "approved"},
		{"mode: any, returnable: true", "a:reject b:return", "returned"},
		{"mode: any, inOrder: true", "a:reject b:approve", "approved"},
	} {
		id := o.ask("approval", `config: {assignees: [group:team, d, A@example.com], continueOn: [rejected, returned], `+test.config+`}`, "")
		votes := strings.Fields(test.votes)
		for _, vote := range votes {
			require.Equal(t, jobs.ExecutionListening, o.Get(id).Status, "%v, before %s", test, vote)
			o.vote(id, vote)
		}
		result := o.result(id)
		require.Equal(t, test.outcome, result["outcome"], test)
		require.Len(t, result["records"], len(votes))
		require.NotContains(t, o.standing(id), "open")
	}
}

func TestAShareCountsAsItIsWritten(t *testing.T) {
	o := open(t)
	for i := range 50 {
		o.hire(fmt.Sprint("u", i), "many")
	}
	// As floats, 0.58 × 50 is just under 29.
	id := o.ask("approval", `config: {assignees: group:many, mode: share, share: 0.58}`, "")
	for _, task := range o.tasks(id)[:30] {
		require.Equal(t, jobs.ExecutionListening, o.Get(id).Status)
		require.NoError(t, o.try(task, "approve", ""))
	}
	require.Equal(t, "approved", o.result(id)["outcome"])
}

func TestInOrderAsksOneAtATimeAndPassesEditsOn(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("approval", `config: {assignees: [c, a, b], inOrder: true, values: {amount: <<input.amount>>},
      schema: {type: object, properties: {amount: {type: integer}}}}`, `{"amount": 9007199254740993}`)
		require.Equal(t, "c:open", o.standing(id))
		require.Equal(t, o.Value(`{"amount": 9007199254740993}`), o.task(id, "c").Form.Values)
		require.NoError(t, o.try(o.task(id, "c"), "approve", `{"amount": 9007199254740991}`))

		o.Restart(time.Hour)
		require.Equal(t, "c:decided a:open", o.standing(id))
		require.Equal(t, o.Value(`{"amount": 9007199254740991}`), o.task(id, "a").Form.Values)
		o.vote(id, "a:approve b:approve")
		require.Equal(t, o.Value(`{"amount": 9007199254740991}`), o.result(id)["values"])
	})
}

const branched = `config: {assignees: [a, b], deadline: 1h %s}, branches: [
    {name: approved, nodes: [{key: ifApproved, type: calculation, config: {expression: jobsMapByNodeKey.ask.outcome}}]},
    {name: rejected, nodes: [{key: ifRejected, type: calculation, config: {expression: jobsMapByNodeKey.ask.outcome}}]},
    {name: returned, nodes: [{key: ifReturned, type: calculation, config: {expression: jobsMapByNodeKey.ask.outcome}}]},
    {name: expired, nodes: [{key: ifExpired, type: calculation, config: {expression: jobsMapByNodeKey.ask.outcome}}]}]`

func TestOnlyAnApprovalGoesOnAfterItsBranch(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		for _, test := range []struct{ config, votes, trace, standing string }{
			{"", "a:approve b:approve", "ask ifApproved after", "a:decided b:decided"},
			{"", "a:reject", "ask:rejected ifRejected", "a:decided b:withdrawn"},
			{"", "b:return", "ask:rejected ifReturned", "a:withdrawn b:decided"},
			{"", "a:approve", "ask:aborted ifExpired", "a:decided b:expired"},
			{", continueOn: [rejected]", "a:reject", "ask ifRejected after", "a:decided b:withdrawn"},
			{", continueOn: [rejected]", "", "ask:aborted ifExpired", "a:expired b:expired"},
			{", continueOn: [expired]", "", "ask ifExpired after", "a:expired b:expired"},
		} {
			id := o.ask("approval", fmt.Sprintf(branched, test.config), "")
			o.vote(id, test.votes)
			if strings.Contains(test.trace, "Expired") {
				o.Restart(2 * time.Hour)
			}
			o.Finish(id)
			require.Equal(t, test.trace, o.Trace(id))
			require.Equal(t, test.standing, o.standing(id))
			inBranch := o.AllJobs(id)[1]
			require.Equal(t, strings.ToLower(strings.TrimPrefix(inBranch.Node, "if")), inBranch.Result)
		}
	})
}

func TestARejectedApprovalWaitsOnlyForItsBranch(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("approval", `config: {assignees: [a, b], deadline: 1h}, branches: [{name: rejected, nodes: [
      {key: hold, type: callback}, {key: why, type: calculation, config: {expression: jobsMapByNodeKey.ask.comment}}]}]`, "")
		late := o.task(id, "b")
		_, err := o.Decide(t.Context(), o.task(id, "a"), "reject", engine.TaskDraft{Comment: "too dear"})
		require.NoError(t, err)

		o.rest(id)
		o.Restart(2 * time.Hour)
		require.ErrorIs(t, o.try(late, "approve", ""), engine.ErrWithdrawn)
		require.Len(t, o.Get(id).WaitingFor, 1)
		require.NoError(t, o.Answer(t.Context(), o.URL(id, "hold"), nil))
		failure := o.failure(id)
		require.Equal(t, jobs.Rejected, failure.Status)
		require.Equal(t, "rejected by a@example.com: too dear", failure.Message)
		require.Equal(t, "too dear", o.AllJobs(id)[2].Result)
	})
}

func TestADeadlineThatHasPassedAsksNobody(t *testing.T) {
	o := open(t)
	id := o.ask("approval", `config: {assignees: a, deadline: <<input.by>>}`, `{"by": "2001-01-01T00:00:00Z"}`)
	require.Equal(t, jobs.Aborted, o.failure(id).Status)
	require.Empty(t, o.standing(id))
}

func TestDelegationMovesOneVote(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("approval", `config: {assignees: [a, b], delegable: true}`, "")
		hand := func(task engine.Task, to string) error {
			_, err := o.Delegate(t.Context(), task, engine.Delegation{To: to, Comment: "away"})
			return err
		}
		o.vote(id, "b:approve")
		first := o.task(id, "a")
		require.ErrorContains(t, hand(first, "b"), "each person counts once")
		require.ErrorContains(t, hand(first, "a"), "each person counts once")
		require.ErrorContains(t, hand(first, "nobody"), `there is no user "nobody"`)
		require.NoError(t, hand(first, "c@example.com"))
		require.ErrorIs(t, o.try(first, "approve", ""), engine.ErrConflict)
		require.Equal(t, "a:delegated b:decided c:open", o.standing(id))

		o.vote(id, "c:approve")
		record := o.result(id)["records"].([]any)[1].(map[string]any)
		require.Equal(t, "delegate", record["action"])
		require.Equal(t, "c", record["delegatedTo"].(map[string]any)["id"])
	})
}

func TestDelegationKeepsAPlaceInTheOrder(t *testing.T) {
	o := open(t)
	id := o.ask("approval", `config: {assignees: [a, b], inOrder: true, delegable: true}`, "")
	hand := func(from, to string) error {
		_, err := o.Delegate(t.Context(), o.task(id, from), engine.Delegation{To: to})
		return err
	}
	require.ErrorContains(t, hand("a", "b"), "each person counts once")
	require.NoError(t, hand("a", "c"))
	require.NoError(t, hand("c", "a"))
	require.Equal(t, "a:delegated c:delegated a:open", o.standing(id))
	o.vote(id, "a:approve")
	for range people.MaxDelegations / 2 {
		require.NoError(t, errors.Join(hand("b", "d"), hand("d", "b")))
	}
	require.ErrorContains(t, hand("b", "d"), "handed on too often")
	o.vote(id, "b:approve")
	require.Equal(t, "approved", o.result(id)["outcome"])
}

func TestMistakesInTheConfigAreFoundOnSave(t *testing.T) {
	o := open(t)
	for node, problem := range map[string]string{
		`approval, config: {assignees: []}`:                             "assignees: the list is empty",
		`approval, config: {assignees: null}`:                           "assignees: a name is missing",
		`approval, config: {assignees: [{id: a}]}`:                      "got an object",
		`approval, config: {assignees: a, share: 0.6}`:                  "goes with mode: share",
		`approval, config: {assignees: a, deadline: soon}`:              "want a duration",
		`approval, config: {assignees: a, continueOn: [late]}`:          "want rejected, returned or expired",
		`manual, config: {assignees: a, actions: [{key: x}, {key: x}]}`: "a key of its own",
		`cc, config: {to: []}`:                                          "to: the list is empty",
		`notification, config: {channel: slack, text: hello}`:           "needs the webhook's address",
		`notification, config: {to: a, url: "http://localhost"}`:        "goes with the channel slack",
	} {
		require.Contains(t, o.Problems(`nodes: [{key: ask, type: `+node+`}]`), problem)
	}
	require.Contains(t, o.Problems("sync: true\nnodes: [{key: ask, type: manual, config: {assignees: a}}]"), "a sync workflow cannot")
}
