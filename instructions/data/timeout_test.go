package data_test

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

// hastyClock makes the minutes before a callback pass as a moment.
type hastyClock struct{ clockwork.Clock }

func (c hastyClock) AfterFunc(after time.Duration, call func()) clockwork.Timer {
	if after == 5*time.Minute {
		after = time.Second
	}
	return c.Clock.AfterFunc(after, call)
}

func TestAStatementThatNeverEndsAbortsItsJob(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		s := openShop(t, enginetest.Open(t, engine.Config{Clock: hastyClock{clockwork.NewRealClock()}}), db)
		endless := db.Pick("SELECT pg_sleep(600)", "SELECT SLEEP(600)", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
		for _, file := range []string{
			single("sql", "sql: '"+endless+"'"),
			"nodes: [{key: all, type: transaction, config: {source: shop}, branches: [{name: body, nodes: [" +
				"{key: it, type: sql, config: {source: shop, sql: 'DELETE FROM orders; " + endless + "'}}]}]}]",
		} {
			failure := s.Run(file, "").Error
			require.Equal(t, jobs.Aborted, failure.Status)
			require.Contains(t, failure.Message, "give the node a timeout")
		}
		require.Equal(t, "apple Pear 50%_off", s.names())
	})
}
