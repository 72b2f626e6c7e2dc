package table_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestEachCommittedChangeStartsOneExecution(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.Apply(watching("all", "table: orders", `'<<context.event>> <<input.total>> <<context.old.total ?? "-">> <<context.changed ?? "-">>'`))
		s.Apply(watching("paid", "table: orders, events: [update], changed: [status], condition: input.status == 'paid'", "<<input.total>>"))
		undone, err := s.db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = undone.ExecContext(t.Context(), "INSERT INTO orders (total) VALUES (99)")
		require.NoError(t, err)
		require.NoError(t, undone.Rollback())
		s.db.Do("INSERT INTO orders (status, total) VALUES ('new', 1)", "UPDATE orders SET status = 'held'",
			"UPDATE orders SET status = 'paid', total = 2", "UPDATE orders SET status = 'paid', total = 3", "DELETE FROM orders")

		require.Equal(t, []string{"insert 1 - -", `update 1 1 ["status"]`, `update 2 1 ["status","total"]`, `update 3 2 ["total"]`, "delete 3 - -"}, s.outputs("all"))
		require.Equal(t, []string{"2"}, s.outputs("paid"))
	})
}

func TestATransactionThatCommitsLateIsNeitherMissedNorWaitedFor(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		if s.db.Kind == "sqlite" {
			t.Skip("it has one writer at a time")
		}
		s.Apply(watching("all", "table: orders", "<<input.total>>"))
		slow, err := s.db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = slow.ExecContext(t.Context(), "INSERT INTO orders (total) VALUES (0)")
		require.NoError(t, err)
		s.db.Do("INSERT INTO orders (total) SELECT 1 FROM " + dbtest.Series(20))
		require.Len(t, s.outputs("all"), 20)
		require.NoError(t, slow.Commit())
		require.Equal(t, "0", s.outputs("all")[20])
	})
}

func TestARowIsGivenAsAQueryWouldGiveIt(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		definition, row := s.db.Samples()
		s.db.Do("CREATE TABLE samples " + definition)
		s.Apply(watching("all", "table: samples", "<<input>>"))
		require.Nil(t, s.Run("nodes: [{key: a, type: create, config: {source: shop, table: samples, values: <<input>>}}]", row).Error)
		s.db.SetMaxOpenConns(1)
		s.db.Do(s.db.Pick("SET TIME ZONE 'Asia/Kolkata'", "SET time_zone = '+05:30'", "SELECT 1"), "DELETE FROM samples")
		executions := s.executions("all")
		require.Len(t, executions, 2)
		for _, execution := range executions {
			s.RequireOutput(execution, row)
		}
	})
}

func TestABitIsABoolean(t *testing.T) {
	t.Parallel()
	s := openShop(t, "", dbtest.NewSource(t, "mysql"))
	s.db.Do("CREATE TABLE lamps (lit BIT(1))")
	s.Apply(watching("all", "table: lamps", "<<input.lit>>"))
	s.db.Do("INSERT INTO lamps VALUES (0)", "UPDATE lamps SET lit = 1")
	require.Equal(t, []string{"false", "true"}, s.outputs("all"))
}

func TestChangesWaitWhileTheEngineIsDownAndOutlastANewVersion(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.Apply(watching("all", "table: orders, events: [insert]", "<<input.total>>"))
		s.Halt()
		s.db.Do("INSERT INTO orders (total) SELECT n FROM " + dbtest.Series(100))
		s.Restart(0)
		s.Apply(watching("all", "table: orders, events: [insert, delete]", "<<input.total>>"))
		s.db.Do("DELETE FROM orders WHERE total <= 10")
		require.Len(t, s.outputs("all"), 110)
	})
}

func TestTriggersAndOutboxGoWhenNothingNeedsThem(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		installed := func(want int) {
			t.Helper()
			triggers, outboxes := own(s.db)
			require.Len(t, triggers, want)
			require.Len(t, outboxes, min(want, 1))
		}
		enable := func(key string, on bool) {
			_, err := s.SetEnabled(t.Context(), key, on)
			require.NoError(t, err)
		}
		s.Apply(watching("a", "table: orders", "<<input.total>>"))
		s.Apply(watching("b", "table: orders, events: [insert]", "<<input.total>>"))
		installed(4)
		enable("a", false)
		installed(1)
		s.db.Do("INSERT INTO orders (total) VALUES (1)")
		require.Equal(t, []string{"1"}, s.outputs("b"))
		require.NoError(t, s.DeleteWorkflow(t.Context(), "b"))
		installed(0)

		enable("a", true)
		s.db.Do("INSERT INTO orders (total) VALUES (2)")
		require.Equal(t, []string{"2"}, s.outputs("a"))

		moved := dbtest.NewSource(t, "sqlite")
		moved.Do(ordersTable)
		_, err := s.SetSource(t.Context(), "shop", moved.URL)
		require.NoError(t, err)
		installed(0)
		s.db = moved
		installed(3)
		require.NoError(t, s.DeleteSource(t.Context(), "shop"))
		installed(0)
		require.Contains(t, s.trouble("a"), `no source "shop"`)
	})
}

func TestTriggersFollowTheirTable(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		for config, problem := range map[string]string{"table: orders, changed: [totl]": `no column "totl"`, "table: notes": `no table "notes"`} {
			_, _, err := s.Publish(t.Context(), []byte(watching("typo", config, "1")))
			require.ErrorContains(t, err, problem)
		}
		require.NoError(t, s.DeleteSource(t.Context(), "shop"))
		s.Apply(watching("all", "table: notes, events: [insert]", "<<input>>"))
		_, err := s.SetSource(t.Context(), "shop", s.db.URL)
		require.NoError(t, err)
		require.Contains(t, s.trouble("all"), `no table "notes"`)
		s.db.Do("CREATE TABLE notes (id {id}, old TEXT)")
		eventually(t, func() bool { return s.trouble("all") == "" })

		s.Halt()
		s.db.Do("ALTER TABLE notes RENAME COLUMN old TO fresh", "INSERT INTO notes (fresh) VALUES ('a')", "ALTER TABLE notes ADD more INT")
		s.Restart(0)
		require.Len(t, s.outputs("all"), 1)
		s.db.Do("INSERT INTO notes (fresh, more) VALUES ('b', 7)")
		s.RequireOutput(s.executions("all")[1], `{"id": 2, "fresh": "b", "more": 7}`)

		s.Halt()
		s.db.Do("ALTER TABLE notes RENAME TO former", "CREATE TABLE notes (id {id})")
		s.Restart(0)
		s.Apply(watching("all", "table: notes, events: [insert]", "<<input>>")) // which waits for the triggers
		s.db.Do("INSERT INTO former (more) VALUES (1)", "INSERT INTO notes (id) VALUES (9)")
		require.Equal(t, []string{`{"id":9}`}, s.outputs("all")[2:])
	})
}

func TestAChangeThatCannotStartIsKeptAsAFailedExecution(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.Apply(watching("all", "table: orders, condition: 10 / input.total > 0", "1") + "\ninput: {properties: {status: {type: string}}}\nconcurrency: {limit: 1}")
		s.db.Do("INSERT INTO orders (status, total) VALUES ('a', 0)", "UPDATE orders SET status = NULL, total = 1", "UPDATE orders SET status = 'b'")
		executions := s.executions("all")
		require.Len(t, executions, 3)
		require.Contains(t, executions[0].Error.Message, "condition cannot be decided")
		require.Equal(t, s.Value(`{"id": 1, "status": "a", "total": 0}`), executions[0].Input)
		require.Contains(t, executions[1].Error.Message, "input.status")
		require.Empty(t, s.AllJobs(executions[1].ID))
		s.RequireOutput(executions[2], "1")
	})
}

func TestWorkflowsThatWriteToEachOthersTablesAreStopped(t *testing.T) {
	const relay = "key: %s\ntriggers: [{type: table, config: {source: shop, table: %s, condition: input.total > 0}}]\n" +
		"nodes: [{key: pass, type: sql, config: {source: shop, sql: 'INSERT INTO %s (total) VALUES (:n)', params: {n: <<input.total - 1>>}}}]"
	onEach(t, func(t *testing.T, s *shop) {
		s.db.Do("CREATE TABLE echoes (id {id}, total INT)")
		s.Apply(fmt.Sprintf(relay, "ping", "orders", "echoes"))
		s.Apply(fmt.Sprintf(relay, "pong", "echoes", "orders"))
		s.db.Do("INSERT INTO orders (total) VALUES (1000)")
		eventually(t, func() bool { return len(s.executions("")) > engine.MaxDepth })
		last := s.executions("")[engine.MaxDepth]
		require.Equal(t, jobs.ExecutionFailed, last.Status)
		require.Contains(t, last.Error.Message, "more than 20 deep: ping > pong > ping")

		s.db.Do("INSERT INTO orders (total) VALUES (3)")
		eventually(t, func() bool { return s.db.Texts("SELECT count(*) FROM echoes WHERE total = 0") == "1" })
		require.Len(t, s.outputs("pong"), engine.MaxDepth/2+1, "another program's write begins a new chain")
	})
}

func TestTwoServersStartEachChangeOnce(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		s := openShop(t, dbtest.Postgres(t), db)
		other := enginetest.On(t, s.Config.Database)
		s.Apply(watching("all", "table: orders, events: [insert]", "<<input.id>>"))
		for range 5 {
			db.Do("INSERT INTO orders (total) SELECT n FROM " + dbtest.Series(20))
			drain(t, db)
		}
		other.Apply(watching("all", "table: orders", "<<input.id>>"))
		db.Do("UPDATE orders SET total = 0")
		require.Len(t, s.outputs("all"), 200)
	})
}

func TestAWriterNeedsNoRightToTheOutbox(t *testing.T) {
	t.Parallel()
	s := openShop(t, "", dbtest.NewSource(t, "postgres"))
	s.Apply(watching("all", "table: orders", "<<input.id>>"))
	s.db.Do("GRANT INSERT ON orders TO pg_monitor; SET LOCAL ROLE pg_monitor; SET LOCAL search_path = ''; INSERT INTO public.orders (id) VALUES (7)")
	require.Equal(t, []string{"7"}, s.outputs("all"))
}

func TestAnEngineInMemoryLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	h, db := enginetest.New(t), dbtest.NewSource(t, "sqlite")
	db.Do(ordersTable)
	h.Apply(watching("all", "table: orders", "1"))
	_, err := h.SetSource(t.Context(), "shop", db.URL)
	require.NoError(t, err)
	triggers, _ := own(db)
	require.Len(t, triggers, 3)
	h.Halt()
	require.Empty(t, slices.Concat(own(db)))
}
