package people_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

// office is an engine with the users a, b, c and d. The first three are the group team.
type office struct {
	*enginetest.Harness
	t testing.TB
}

func staff(t testing.TB, h *enginetest.Harness) *office {
	o := &office{h, t}
	for _, id := range []string{"a", "b", "c"} {
		o.hire(id, "team")
	}
	o.hire("d")
	return o
}

func open(t *testing.T) *office {
	t.Parallel()
	return staff(t, enginetest.New(t))
}

func onEach(t *testing.T, test func(*testing.T, *office)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) { test(t, staff(t, enginetest.On(t, url))) })
}

func (o *office) hire(id string, groups ...string) {
	_, err := o.Accounts().CreateUser(context.Background(), id, accounts.UserChange{Email: new(id + "@example.com"), Role: new(access.TaskOnly), Groups: &groups})
	require.NoError(o.t, err)
}

// ask starts a workflow whose first node, ask, has the type and the further
// fields. Its output is that node's result.
func (o *office) ask(kind, fields, input string) string {
	o.t.Helper()
	return o.Begin(o.Apply(`nodes:
  - {key: ask, type: `+kind+`, `+fields+`}
  - {key: after, type: output, config: {value: <<jobsMapByNodeKey.ask>>}}`), input).ID
}

// rest waits until an execution has gone as far as it can: on a busy machine a
// pass stops early, and the rest follows after its caller has been answered.
func (o *office) rest(id string) {
	o.t.Helper()
	resting := func(execution jobs.Execution) bool { return execution.Status != jobs.ExecutionInProgress }
	if !resting(o.Get(id)) {
		o.Until(id, resting)
	}
}

// tasks gives an execution's tasks, the oldest first.
func (o *office) tasks(execution string) []engine.Task {
	o.t.Helper()
	o.rest(execution)
	tasks, err := o.Tasks(context.Background(), engine.TaskFilter{Execution: execution, Limit: 2000})
	require.NoError(o.t, err)
	slices.Reverse(tasks)
	return tasks
}

// standing gives an execution's tasks in short, as "a:decided b:open".
func (o *office) standing(execution string) string {
	o.t.Helper()
	var words []string
	for _, task := range o.tasks(execution) {
		words = append(words, task.Assignee.ID+":"+string(task.Status))
	}
	return strings.Join(words, " ")
}

// task gives a user's latest task in an execution, whole.
func (o *office) task(execution, user string) engine.Task {
	o.t.Helper()
	o.rest(execution)
	tasks, err := o.Tasks(context.Background(), engine.TaskFilter{Execution: execution, Assignee: user, Limit: 1})
	require.NoError(o.t, err)
	require.Len(o.t, tasks, 1, "%s has no task", user)
	task, err := o.Task(context.Background(), tasks[0].ID)
	require.NoError(o.t, err)
	return task
}

func (o *office) try(task engine.Task, action, values string) error {
	filled, _ := o.Value(values).(map[string]any)
	_, err := o.Decide(context.Background(), task, action, engine.TaskDraft{Values: filled})
	return err
}

// vote takes actions, given as "a:approve b:reject".
func (o *office) vote(execution, votes string) {
	o.t.Helper()
	for vote := range strings.FieldsSeq(votes) {
		user, action, _ := strings.Cut(vote, ":")
		require.NoError(o.t, o.try(o.task(execution, user), action, ""), vote)
		o.rest(execution)
	}
}

// result gives the result of an execution that completes.
func (o *office) result(id string) map[string]any {
	o.t.Helper()
	execution := o.Finish(id)
	require.Equal(o.t, jobs.ExecutionCompleted, execution.Status, "%+v", execution.Error)
	return execution.Output.(map[string]any)
}

func (o *office) failure(id string) jobs.Failure {
	o.t.Helper()
	execution := o.Finish(id)
	require.NotNil(o.t, execution.Error, "it ended as %s", execution.Status)
	return *execution.Error
}
