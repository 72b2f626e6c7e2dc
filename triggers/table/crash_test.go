package table_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestKillsBeforeAndAfterTheStartNeitherLoseNorRepeatAChange(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		db.Do(ordersTable)
		server := servertest.Start(t, servertest.Options{})
		_, err := server.Client.SetSource(t.Context(), "shop", db.URL)
		require.NoError(t, err)
		server.Publish(watching("all", "table: orders", "<<input.id>>"))
		started := func() int {
			list, err := server.Client.Executions(t.Context(), client.ExecutionFilter{Page: client.Page{Limit: 1000}})
			require.NoError(t, err)
			return len(list.Items)
		}
		server.Kill()
		db.Do("INSERT INTO orders (total) SELECT n FROM " + dbtest.Series(50))

		// With its rows locked, the outbox can be read but not emptied.
		_, outboxes := own(db)
		lock, err := db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = lock.ExecContext(t.Context(), "UPDATE "+outboxes[0]+" SET chain = 'locked'")
		require.NoError(t, err)
		server.Restart()
		eventually(t, func() bool { return started() == 50 })
		server.Kill()
		require.Equal(t, "50", db.Texts("SELECT count(*) FROM "+outboxes[0]))
		require.NoError(t, lock.Rollback())

		db.Do("INSERT INTO orders (total) VALUES (51)")
		server.Restart()
		drain(t, db)
		require.Equal(t, 51, started())
	})
}
