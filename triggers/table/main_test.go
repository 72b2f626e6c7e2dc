package table_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const ordersTable = "CREATE TABLE orders (id {id}, status VARCHAR(20), total INT)"

// shop is an engine whose source "shop" has a table of orders.
type shop struct {
	*enginetest.Harness
	db *dbtest.Source
	tb testing.TB
}

func openShop(tb testing.TB, database string, db *dbtest.Source) *shop {
	s := &shop{enginetest.On(tb, database), db, tb}
	db.Do(ordersTable)
	_, err := s.SetSource(tb.Context(), "shop", db.URL)
	require.NoError(tb, err)
	return s
}

func onEach(t *testing.T, test func(t *testing.T, s *shop)) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) { test(t, openShop(t, "", db)) })
}

// watching is a workflow with a table trigger on the shop, which gives a value.
func watching(key, config, value string) string {
	return "key: " + key + "\ntriggers: [{type: table, config: {source: shop, " + config + "}}]\n" +
		"nodes: [{key: done, type: output, config: {value: " + value + "}}]"
}

func eventually(tb testing.TB, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(enginetest.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.False(tb, time.Now().After(deadline), "it never came about")
	}
}

// own lists the triggers and outboxes in a database.
func own(db *dbtest.Source) (triggers, outboxes []string) {
	triggers = strings.Fields(db.Texts(db.Pick("SELECT tgname FROM pg_trigger",
		"SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()", "SELECT name FROM sqlite_master WHERE type = 'trigger'")))
	return triggers, strings.Fields(db.Texts(db.Pick("SELECT tablename FROM pg_tables WHERE tablename LIKE 'trellis_changes%'",
		"SHOW TABLES LIKE 'trellis_changes%'", "SELECT name FROM sqlite_master WHERE name LIKE 'trellis_changes%'")))
}

func drain(tb testing.TB, db *dbtest.Source) {
	tb.Helper()
	_, outboxes := own(db)
	for _, outbox := range outboxes {
		eventually(tb, func() bool { return db.Texts("SELECT 1 FROM "+outbox+" LIMIT 1") == "" })
	}
}

// executions waits for the outbox to empty, and gives a workflow's executions, oldest first, once they have finished.
func (s *shop) executions(key string) (list []jobs.Execution) {
	s.tb.Helper()
	drain(s.tb, s.db)
	listed, err := s.Executions(s.tb.Context(), engine.ExecutionFilter{Workflow: key, Limit: 1000})
	require.NoError(s.tb, err)
	for _, execution := range slices.Backward(listed) {
		list = append(list, s.Finish(execution.ID))
	}
	return list
}

func (s *shop) outputs(key string) (texts []string) {
	s.tb.Helper()
	for _, execution := range s.executions(key) {
		require.Nil(s.tb, execution.Error)
		texts = append(texts, variables.Text(execution.Output))
	}
	return texts
}

func (s *shop) trouble(key string) string {
	states, err := s.TriggerStates(s.tb.Context(), key)
	require.NoError(s.tb, err)
	return states[0].Trouble
}
