package faulttest_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/faulttest"
	"github.com/trellis-workflow/trellis/jobs"
)

// rig is an engine in this process behind a proxy, and a way to its database that goes round.
type rig struct {
	*enginetest.Harness
	t        *testing.T
	database string
	proxy    *faulttest.Proxy
	sql      *pgxpool.Pool
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, database: dbtest.Postgres(t)}
	r.proxy = faulttest.NewProxy(t, r.database)
	r.Harness = enginetest.On(t, r.proxy.URL)
	var err error
	r.sql, err = pgxpool.New(t.Context(), r.database)
	require.NoError(t, err)
	t.Cleanup(r.sql.Close)
	return r
}

func (r *rig) revision(id string) (revision int) {
	assert.NoError(r.t, r.sql.QueryRow(r.t.Context(), "SELECT COALESCE(MAX(revision), 0) FROM executions WHERE id = $1", id).Scan(&revision))
	return revision
}

// onceStored acts when the execution's next commit has been made, and before the engine hears of that.
func (r *rig) onceStored(id string, act func(*faulttest.Link)) {
	before := r.revision(id)
	var came atomic.Bool
	r.t.Cleanup(func() { assert.True(r.t, came.Load(), "the proxy saw no commit") })
	r.proxy.AtNextCommit(func(link *faulttest.Link) {
		came.Store(true)
		assert.Eventually(r.t, func() bool { return r.revision(id) > before }, enginetest.Patience, time.Millisecond)
		act(link)
	})
}

const twoWaits = `
nodes:
  - {key: first, type: callback}
  - {key: second, type: signal, config: {name: go}}
  - {key: out, type: output, config: {value: [<<jobsMapByNodeKey.first>>, <<jobsMapByNodeKey.second>>]}}`

func TestACommitWhoseReplyIsLostIsReportedAsMade(t *testing.T) {
	for name, lose := range map[string]func(*faulttest.Link){"cut": (*faulttest.Link).Cut, "silent": (*faulttest.Link).Silence} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			key := r.Apply(twoWaits)
			r.onceStored("x", (*faulttest.Link).Cut)
			started, err := r.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "x"})
			require.NoError(t, err)
			assert.True(t, started.Created)

			url := r.URL("x", "first")
			r.onceStored("x", lose)
			sent := time.Now()
			assert.NoError(t, r.Answer(t.Context(), url, 1))
			assert.Less(t, time.Since(sent), 15*time.Second)

			r.onceStored("x", (*faulttest.Link).Cut)
			_, err = r.Signal(t.Context(), "x", engine.Signal{Name: "go", Value: 2})
			assert.NoError(t, err)
			r.RequireOutput(r.Finish("x"), "[1, 2]")
		})
	}
}

func TestACommitToSeveralTablesWhoseReplyIsLostIsMadeWhole(t *testing.T) {
	r := newRig(t)
	key, tags := r.Apply(twoWaits), map[string]string{"a": "b"}
	r.onceStored("x", (*faulttest.Link).Cut)
	started, err := r.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "x", Tags: tags})
	require.NoError(t, err)
	assert.True(t, started.Created)
	listed, err := r.Executions(t.Context(), engine.ExecutionFilter{Tags: tags, Limit: 10})
	require.NoError(t, err)
	require.Len(t, listed, 1)
}

func TestAnAnswerThatMayHaveBeenStoredIsNotRefused(t *testing.T) {
	r := newRig(t)
	other, id := enginetest.On(t, r.database), r.Begin(r.Apply(twoWaits), "").ID
	url := r.URL(id, "first")
	r.onceStored(id, func(link *faulttest.Link) {
		_, err := other.Signal(t.Context(), id, engine.Signal{Name: "go", Value: 2})
		assert.NoError(t, err)
		link.Cut()
	})
	require.ErrorIs(t, r.Answer(t.Context(), url, 1), engine.ErrUnavailable)
	r.RequireOutput(r.Finish(id), "[1, 2]")
}

const waitThenCall = `
nodes:
  - {key: wait, type: callback}
  - {key: call, type: request, config: {url: <<env.SERVICE>>}}`

func (r *rig) service() *enginetest.Service {
	service := enginetest.NewService(r.t)
	_, err := r.SetEnv(r.t.Context(), "SERVICE", service.URL, false)
	require.NoError(r.t, err)
	return service
}

func TestAServerThatStalledInACommitLooksAgainBeforeItCalls(t *testing.T) {
	r := newRig(t)
	service, other, key := r.service(), enginetest.On(t, r.database), r.Apply(waitThenCall)
	id := r.Begin(key, "").ID
	url := r.URL(id, "wait")
	r.onceStored(id, func(*faulttest.Link) {
		r.Skip(time.Minute)
		_, err := other.Cancel(t.Context(), id)
		assert.NoError(t, err)
		_, err = r.Start(t.Context(), engine.StartRequest{Workflow: key}) // which renews the lease
		assert.NoError(t, err)
	})
	require.NotErrorIs(t, r.Answer(t.Context(), url, nil), engine.ErrAnswered)
	require.NoError(t, r.Close(t.Context()))
	require.Zero(t, service.Unseen())
}

func TestAStallInACommitDoesNotTurnAnAnswerIntoAConflict(t *testing.T) {
	r := newRig(t)
	service := r.service()
	id := r.Begin(r.Apply(waitThenCall), "").ID
	url := r.URL(id, "wait")
	r.onceStored(id, func(*faulttest.Link) { r.Skip(time.Minute) })
	require.NoError(t, r.Answer(t.Context(), url, nil))
	service.Next().Reply(200, "{}")
	r.RequireOutput(r.Finish(id), "")
}

func TestAResultThatIsRefusedForNowIsNotProducedAgain(t *testing.T) {
	r := newRig(t)
	service := r.service()
	id := r.Begin(r.Apply("nodes: [{key: call, type: request, atMostOnce: true, config: {url: <<env.SERVICE>>}}]"), "").ID
	call := service.Next()
	// The sequence counts the refusals, which a rollback does not undo.
	_, err := r.sql.Exec(t.Context(), `CREATE SEQUENCE tries; ALTER TABLE executions ADD CHECK (revision = 1 OR nextval('tries') > 4)`)
	require.NoError(t, err)
	call.Reply(200, "{}")
	r.RequireOutput(r.Finish(id), "")
	require.Zero(t, service.Unseen())
}

func TestTimersOutliveSilentConnections(t *testing.T) {
	r := newRig(t)
	service := r.service()
	id := r.Begin(r.Apply(`
nodes:
  - {key: rest, type: delay, config: {duration: 1s}}
  - {key: call, type: request, config: {url: <<env.SERVICE>>}}`), "").ID
	r.proxy.Silence()
	service.Next().Reply(200, "{}")
	r.RequireOutput(r.Finish(id), "")
}

func TestSlowQueriesAreNeitherCutNorCostTheLease(t *testing.T) {
	r := newRig(t)
	id := r.Begin(r.Apply(twoWaits), "").ID
	var locked int64
	tx, err := r.sql.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), "LOCK TABLE workflows")
	require.NoError(t, err)
	require.NoError(t, tx.QueryRow(t.Context(), "SELECT seen_at FROM servers").Scan(&locked))

	var readers errgroup.Group
	for range 30 { // more than there are connections
		readers.Go(func() error {
			_, _, err := r.Workflow(t.Context(), "test", 0)
			return err
		})
	}
	assert.Eventually(t, func() bool {
		var seen int64
		return tx.QueryRow(t.Context(), "SELECT seen_at FROM servers").Scan(&seen) == nil && seen > locked+(4*time.Second).Microseconds()
	}, enginetest.Patience, 100*time.Millisecond, "the heartbeat has stopped")
	require.NoError(t, tx.Rollback(t.Context()))
	require.NoError(t, readers.Wait())
	require.Equal(t, jobs.ExecutionListening, r.Get(id).Status)
}

func TestAStaleCopyCannotOverwriteANewExecutionOfTheSameID(t *testing.T) {
	r := newRig(t)
	other, key := enginetest.On(t, r.database), r.Apply("nodes: [{key: wait, type: signal, config: {name: go}}, {key: out, type: output, config: {value: <<input>>}}]")
	_, err := r.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "x", Input: "old"})
	require.NoError(t, err)
	_, err = r.sql.Exec(t.Context(), "DELETE FROM executions")
	require.NoError(t, err)
	_, err = other.Start(t.Context(), engine.StartRequest{Workflow: key, ID: "x", Input: "new"})
	require.NoError(t, err)
	_, err = r.Signal(t.Context(), "x", engine.Signal{Name: "go"})
	require.NoError(t, err)
	r.RequireOutput(r.Get("x"), `"new"`)
}

func TestACancelGetsInAgainstAnOwnerThatKeepsCommitting(t *testing.T) {
	r := newRig(t)
	owner := enginetest.On(t, r.database)
	id := owner.Begin(owner.Apply(`
nodes:
  - key: each
    type: loop
    config: {target: 1000000}
    branches: [{name: body, nodes: [{key: work, type: calculation, config: {expression: "sum(1..5000)"}}]}]`), "").ID
	r.proxy.Delay(200 * time.Millisecond) // longer than one of the owner's passes
	defer r.proxy.Delay(0)
	sent := time.Now()
	cancelled, err := r.Cancel(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionCancelled, cancelled.Status)
	require.Less(t, time.Since(sent), 15*time.Second)
}

func TestCommitsAreFlushedWhateverTheDatabasesDefault(t *testing.T) {
	r := newRig(t)
	_, err := r.sql.Exec(t.Context(), `ALTER DATABASE `+r.sql.Config().ConnConfig.Database+` SET synchronous_commit = off;
		ALTER DATABASE `+r.sql.Config().ConnConfig.Database+` SET default_transaction_isolation = 'repeatable read';
		ALTER TABLE executions ADD CHECK (current_setting('synchronous_commit') = 'on' AND current_setting('transaction_isolation') = 'read committed')`)
	require.NoError(t, err)
	r.Restart(0)
	r.RequireOutput(r.Run("nodes: []", ""), "")
}
