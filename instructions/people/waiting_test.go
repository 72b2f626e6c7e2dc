package people_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// together has each task approved ten times at once, spread over the servers,
// and counts the approvals that were taken.
func together(t *testing.T, tasks []engine.Task, servers ...*office) int {
	var taken atomic.Int64
	var all sync.WaitGroup
	for i := range 10 * len(tasks) {
		all.Go(func() {
			if err := servers[i%len(servers)].try(tasks[i%len(tasks)], "approve", ""); err == nil {
				taken.Add(1)
			} else {
				assert.True(t, errors.Is(err, engine.ErrAnswered) || errors.Is(err, engine.ErrWithdrawn), err)
			}
		})
	}
	all.Wait()
	return int(taken.Load())
}

func TestDecisionsAtOnceCountOnceEach(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		servers := []*office{o}
		if o.Config.Database != "" {
			servers = append(servers, &office{enginetest.On(t, o.Config.Database), t})
		}
		for mode, want := range map[string]int{"all": 3, "share": 2, "any": 1} {
			id := o.ask("approval", `config: {assignees: group:team, mode: `+mode+`}`, "")
			require.Equal(t, want, together(t, o.tasks(id), servers...), mode)
			require.Len(t, o.result(id)["records"], want)
			require.Equal(t, "ask after", o.Trace(id))
		}
	})
}

func TestOneYesPassesOneGate(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.Begin(o.Apply(`nodes:
  - {key: lead, type: approval, config: {assignees: a}}
  - key: items
    type: loop
    config: {target: 2}
    branches: [{name: body, nodes: [{key: item, type: approval, config: {assignees: a, deadline: 1h}}]}]
  - {key: pay, type: output, config: {value: paid}}`), "").ID
		for range 2 {
			task := o.task(id, "a")
			require.NoError(t, o.try(task, "approve", ""))
			require.ErrorIs(t, o.try(task, "approve", ""), engine.ErrAnswered)
		}
		o.rest(id)
		o.Restart(2 * time.Hour)
		require.Equal(t, jobs.Aborted, o.failure(id).Status)
		require.Equal(t, "lead items:aborted item[0] item[1]:aborted", o.Trace(id))
		require.Equal(t, "a:decided a:decided a:expired", o.standing(id))
	})
}

func TestAnotherAttemptAsksAfresh(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("approval", `timeout: 1h, retry: {attempts: 2, delay: 1ms}, config: {assignees: [a, b]}`, "")
		o.vote(id, "a:approve")
		old := o.task(id, "b")
		require.WithinDuration(t, old.CreatedAt.Add(time.Hour), old.DueAt, time.Microsecond)
		o.Restart(90 * time.Minute)
		o.Until(id, func(jobs.Execution) bool { return len(o.tasks(id)) == 4 })
		require.ErrorIs(t, o.try(old, "approve", ""), engine.ErrWithdrawn)
		o.vote(id, "b:approve")
		require.Equal(t, "a:decided b:expired a:open b:decided", o.standing(id))
	})
}

func sideBySide(mode string) string {
	return `nodes:
  - key: both
    type: parallel
    config: {mode: ` + mode + `}
    branches:
      - {name: one, nodes: [{key: first, type: approval, config: {assignees: a, deadline: 9d}}]}
      - {name: two, nodes: [{key: second, type: manual, config: {assignees: b, deadline: 9d}}, {key: note, type: cc, config: {to: c}}]}
  - {key: after, type: output, config: {value: {}}}`
}

func TestTasksInParallelBranches(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		for _, votes := range [][2]string{{"a:approve", "b:submit"}, {"b:submit", "a:approve"}} {
			id := o.Begin(o.Apply(sideBySide("all")), "").ID
			require.Equal(t, "a:open b:open", o.standing(id))
			o.vote(id, votes[0])
			require.Len(t, o.Get(id).WaitingFor, 1)
			o.vote(id, votes[1])
			require.Equal(t, "both first second note after", o.Trace(id))
		}

		id := o.Begin(o.Apply(sideBySide("race")), "").ID
		loser := o.task(id, "b")
		o.vote(id, "a:approve")
		require.Equal(t, "both first second:cancelled after", o.Trace(id))
		require.Equal(t, "a:decided b:withdrawn", o.standing(id))
		require.ErrorIs(t, o.try(loser, "submit", ""), engine.ErrWithdrawn)
	})
}

func TestATaskThatLosesWithinItsOwnPassIsNeverOpen(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		done := o.Run(`nodes: [{key: race, type: parallel, config: {mode: race}, branches: [
      {name: slow, nodes: [{key: ask, type: approval, config: {assignees: a}}]},
      {name: quick, nodes: [{key: one, type: calculation, config: {expression: 1}}]}]}]`, "")
		require.Equal(t, "a:withdrawn", o.standing(done.ID))
	})
}

func TestAParentGetsItsChildsRejectionAndCancelReachesTheChildsTasks(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		o.Apply(`{key: child, nodes: [{key: gate, type: approval, config: {assignees: a}}]}`)
		begin := func() (parent, child string) {
			parent = o.ask("subflow", `config: {workflow: child}`, "")
			child = o.WaitAt(parent, "ask", jobs.WaitChild).Name
			o.WaitAt(child, "gate", jobs.WaitPerson)
			o.Restart(time.Minute)
			return parent, child
		}
		parent, child := begin()
		o.vote(child, "a:reject")
		require.Equal(t, jobs.Rejected, o.failure(parent).Status)
		require.Contains(t, o.failure(parent).Message, "rejected by a@example.com")

		parent, child = begin()
		_, err := o.Cancel(t.Context(), parent)
		require.NoError(t, err)
		o.Finish(child)
		require.Equal(t, "a:withdrawn", o.standing(child))
	})
}

func TestARetriedExecutionDoesNotAskAgain(t *testing.T) {
	o := open(t)
	id := o.ask("approval", `config: {assignees: a}, branches: [{name: approved, nodes: [
      {key: pay, type: calculation, config: {expression: 'jobsMapByNodeKey.ask.action + upper(env.BANK)'}}]}]`, "")
	o.vote(id, "a:approve")
	require.Equal(t, "pay", o.failure(id).Node)
	_, err := o.SetEnv(t.Context(), "BANK", "d", false)
	require.NoError(t, err)
	again, err := o.Retry(t.Context(), id, engine.RetryRequest{})
	require.NoError(t, err)
	require.Equal(t, "approved", o.result(again.ID)["outcome"])
	require.Empty(t, o.standing(again.ID))
}

func TestTasksGoWithTheirExecution(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("manual", `config: {assignees: a}`, "")
		task := o.task(id, "a")
		o.vote(id, "a:submit")
		require.NoError(t, o.Delete(t.Context(), id))
		_, err := o.Task(t.Context(), task.ID)
		require.ErrorIs(t, err, engine.ErrNotFound)
		require.ErrorIs(t, o.try(task, "submit", ""), engine.ErrNotFound)
	})
}

// fitfulDirectory stands for a database that is away at the first look.
type fitfulDirectory struct{ looks atomic.Int64 }

func (d *fitfulDirectory) CanMail() bool { return false }

func (d *fitfulDirectory) People(context.Context, []string) ([]jobs.Person, error) {
	if d.looks.Add(1) == 1 {
		return nil, &processor.PostponedError{Cause: engine.ErrUnavailable}
	}
	return []jobs.Person{{ID: "a"}}, nil
}

type renamed struct{ instructions.Instruction }

func (r renamed) Describe() instructions.Description {
	description := r.Instruction.Describe()
	description.Type = "fitful"
	return description
}

func TestAnOutageWhileFindingPeopleDoesNotFailTheJob(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		o := staff(t, enginetest.On(t, url, renamed{people.Approval(&fitfulDirectory{})}))
		id := o.ask("fitful", `config: {assignees: a}`, "")
		require.Equal(t, "a:open", o.standing(id))
	})
}
