package data_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/faulttest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const charge = "{key: %s, type: sql, config: {source: shop, withCount: true, sql: 'UPDATE accounts SET balance = balance - 10 WHERE balance >= 10'}}"

// hold runs a statement in a transaction, and gives the function that ends that.
func hold(t *testing.T, db *sql.DB, statement string) (release func()) {
	tx, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.ExecContext(t.Context(), statement)
	require.NoError(t, err)
	return func() { require.NoError(t, tx.Rollback()) }
}

func TestAKillBetweenTheSourcesCommitAndOursRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		db.Do("CREATE TABLE accounts (id {id}, balance INT)", "INSERT INTO accounts (balance) VALUES (20)", "CREATE TABLE entries (id {id}, amount INT)")
		server := servertest.Start(t, servertest.Options{})
		_, err := server.Client.SetSource(t.Context(), "shop", db.URL)
		require.NoError(t, err)
		server.Publish("key: alone\nnodes: [" + fmt.Sprintf(charge, "it") + ", {key: done, type: output, config: {value: <<jobsMapByNodeKey.it.count>>}}]")
		server.Publish(`
key: together
nodes:
  - key: all
    type: transaction
    config: {source: shop}
    branches: [{name: body, nodes: [` + fmt.Sprintf(charge, "it") + `, {key: entry, type: create, config: {source: shop, table: entries, values: {amount: 10}}}]}]
  - {key: done, type: output, config: {value: [<<jobsMapByNodeKey.it.count>>, <<jobsMapByNodeKey.entry>>]}}`)
		ours, err := sql.Open("sqlite", "file:"+filepath.Join(server.Options.DataDir, engine.DatabaseFile)+"?_pragma=busy_timeout(30000)")
		require.NoError(t, err)
		defer ours.Close()

		// The writes wait for the test, and then their results wait for it too.
		releaseSource := hold(t, db.DB, "UPDATE accounts SET balance = balance")
		alone, together := server.Begin("alone", nil), server.Begin("together", nil)
		releaseOurs := hold(t, ours, "UPDATE installation SET catalog = catalog")
		releaseSource()
		require.Eventually(t, func() bool { return db.Texts("SELECT balance FROM accounts") == "0" }, enginetest.Patience, 5*time.Millisecond)
		server.Kill()
		releaseOurs()
		db.Do("UPDATE accounts SET balance = 100")
		server.Restart()

		for id, output := range map[string]string{alone: `1`, together: `[1, {"id": 1, "amount": 10}]`} {
			execution := server.Finished(id)
			require.Equal(t, jobs.ExecutionCompleted, execution.Status)
			require.JSONEq(t, output, string(execution.Output))
			list, err := server.Client.Jobs(t.Context(), id, client.Page{})
			require.NoError(t, err)
			require.Contains(t, fmt.Sprint(list.Items[0].Log), "interrupted")
		}
		require.Equal(t, "100", db.Texts("SELECT balance FROM accounts"))
		require.Equal(t, "1", db.Texts("SELECT count(*) FROM entries"))
	})
}

func TestACommitWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t), dbtest.NewSource(t, "postgres"))
	proxy := faulttest.NewProxy(t, s.db.URL)
	_, err := s.SetSource(t.Context(), "shop", proxy.URL)
	require.NoError(t, err)
	var cut atomic.Bool
	proxy.AtNextCommit(func(link *faulttest.Link) {
		cut.Store(true)
		link.Cut()
	})
	// The proxy knows the connection to watch by the word unnest.
	s.gives("sql", "sql: 'INSERT INTO orders (total) SELECT unnest(ARRAY[7]) RETURNING id'", "", `[{"id": 5}]`)
	require.True(t, cut.Load())
	require.Equal(t, "5", s.db.Texts("SELECT id FROM orders WHERE total = 7"))
}
