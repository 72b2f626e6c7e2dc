package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
)

func TestChangesToARowKeepTheirOrderWhateverBecomesOfItsKey(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.db.Do("CREATE TABLE keyless (id INT)")
		for _, table := range []string{"orders", "keyless"} {
			s.Apply(watching(table, "table: "+table, "<<input.id>>"))
			s.Halt()
			s.db.Do("INSERT INTO " + table + " (id) VALUES (1)")
			for range 8 {
				s.db.Do("UPDATE " + table + " SET id = id + 1")
			}
			s.db.Do("DELETE FROM "+table, "INSERT INTO "+table+" (id) VALUES (9)", "UPDATE "+table+" SET id = 0")
			s.Restart(0)
			require.Equal(t, "1 2 3 4 5 6 7 8 9 9 9 0", strings.Join(s.outputs(table), " "), table)
		}
	})
}

func TestRetentionSparesAnExecutionWhileItsChangeIsInTheOutbox(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.Apply(watching("all", "table: orders", "1") + "\nretention: 1s")
		kept := func() int {
			_, err := s.Prune(t.Context())
			require.NoError(t, err)
			listed, err := s.Executions(t.Context(), engine.ExecutionFilter{Limit: 10})
			require.NoError(t, err)
			return len(listed)
		}
		s.Halt()
		s.db.Do("INSERT INTO orders (total) VALUES (1)")
		_, outboxes := own(s.db)
		lock, err := s.db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = lock.ExecContext(t.Context(), "UPDATE "+outboxes[0]+" SET chain = 'locked'")
		require.NoError(t, err)
		s.Restart(0)
		eventually(t, func() bool { return kept() == 1 })
		s.Skip(time.Hour)
		spared := kept()
		require.NoError(t, lock.Rollback())
		require.Equal(t, 1, spared)
		eventually(t, func() bool { return kept() == 0 })
	})
}

func TestATriggerLeftBesideItsReplacementCopiesNoChangeTwice(t *testing.T) {
	t.Parallel()
	s := openShop(t, "", dbtest.NewSource(t, "mysql"))
	workflow := watching("all", "table: orders, events: [insert]", "<<input.total>>")
	s.Apply(workflow)
	const trigger = " FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()"
	former := s.db.Texts("SELECT CONCAT('CREATE TRIGGER ', TRIGGER_NAME, ' AFTER INSERT ON orders FOR EACH ROW ', ACTION_STATEMENT)" + trigger)
	s.db.SetMaxOpenConns(1) // what a trigger leaves in the session must not stop the next
	s.db.Do("INSERT INTO orders (total) VALUES (1)", "ALTER TABLE orders ADD note TEXT")
	s.Restart(0)
	s.Apply(workflow)
	s.Halt()
	s.db.Do("INSERT INTO orders (total) VALUES (2)", former, "INSERT INTO orders (total) VALUES (3), (3)", "INSERT INTO orders (total) VALUES (4)")
	require.Equal(t, "2", s.db.Texts("SELECT count(*)"+trigger))
	s.Restart(0)
	s.Apply(workflow)
	require.Equal(t, "1", s.db.Texts("SELECT count(*)"+trigger))
	s.db.Do("INSERT INTO orders (total) VALUES (5)")
	require.ElementsMatch(t, []string{"1", "2", "3", "3", "4", "5"}, s.outputs("all"))
}
