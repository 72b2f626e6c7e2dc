package schedule_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/variables"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func byColumn(key, config string) string {
	return "key: " + key + "\ntriggers: [{type: schedule, config: {source: shop, table: tasks, " + config + "}}]\ninput: {required: [id]}\n" +
		"nodes: [{key: done, type: output, config: {value: '<<input.id>> <<context.date>>'}}]"
}

func openTasks(tb testing.TB, db *dbtest.Source) *enginetest.Harness {
	h := enginetest.On(tb, "")
	db.Do("CREATE TABLE tasks (team INT, id INT, due {datetime}, day DATE, done INT DEFAULT 0, PRIMARY KEY (team, id))")
	_, err := h.SetSource(tb.Context(), "shop", db.URL)
	require.NoError(tb, err)
	return h
}

// scanned waits until a workflow's schedule has run the row of a time, and all before it.
func scanned(tb testing.TB, h *enginetest.Harness, key string, at time.Time) {
	tb.Helper()
	require.Eventually(tb, func() bool {
		list, err := h.Schedules(tb.Context(), "", 10)
		return err == nil && slices.ContainsFunc(list, func(s engine.Schedule) bool { return s.Workflow == key && s.Last.Equal(at) })
	}, enginetest.Patience, 5*time.Millisecond)
}

func outputs(t *testing.T, h *enginetest.Harness, key string) (texts []string) {
	listed, err := h.Executions(t.Context(), engine.ExecutionFilter{Workflow: key, Limit: 5000})
	require.NoError(t, err)
	for _, execution := range listed {
		texts = append(texts, variables.Text(h.Finish(execution.ID).Output))
	}
	return texts
}

func run(id int, at time.Time) string {
	return fmt.Sprint(id, " ", at.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func TestEachRowRunsOnceAtItsTime(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		h := openTasks(t, db)
		now := time.Now().UTC().Truncate(time.Second)
		in := func(hours time.Duration) time.Time { return now.Add(hours * time.Hour) }
		add := func(id int, due time.Time) {
			db.Do(fmt.Sprintf("INSERT INTO tasks (team, id, due) VALUES (1, %d, '%s')", id, due.Format(time.DateTime)))
		}
		h.Apply(byColumn("remind", "column: due, offset: -1d, filter: {done: 0}"))
		h.Apply(byColumn("punctual", "column: due, offset: -1d, missed: skip"))
		for id, hours := range []time.Duration{23, 25, 26, 27, 40} {
			add(id, in(hours))
		}
		db.Do("UPDATE tasks SET done = 1 WHERE id = 2", "INSERT INTO tasks (team, id) VALUES (1, 9)")
		h.Restart(4 * time.Hour)
		scanned(t, h, "remind", in(3))
		require.ElementsMatch(t, []string{run(1, in(1)), run(3, in(3))}, outputs(t, h, "remind"))

		late := in(4).Add(-time.Second)
		add(5, late.AddDate(0, 0, 1))
		scanned(t, h, "remind", late)
		scanned(t, h, "punctual", late)
		require.Equal(t, []string{run(5, late)}, outputs(t, h, "punctual"))

		db.Do(fmt.Sprintf("UPDATE tasks SET due = '%s' WHERE id = 1", in(29).Format(time.DateTime)))
		h.Restart(2 * time.Hour)
		scanned(t, h, "remind", in(5))
		require.ElementsMatch(t, []string{run(1, in(1)), run(3, in(3)), run(5, late), run(1, in(5))}, outputs(t, h, "remind"))
	})
}

func TestADateBeginsInTheSchedulesZoneForAnyNumberOfRows(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		h := openTasks(t, db)
		h.Apply(byColumn("morning", "column: day, offset: 9h, timezone: Asia/Tokyo"))
		day := time.Now().UTC().AddDate(0, 0, 2).Truncate(24 * time.Hour) // nine in the morning in Tokyo
		db.Do(fmt.Sprintf("INSERT INTO tasks (team, id, day) SELECT n %% 3, n, '%s' FROM %s", day.Format(time.DateOnly), dbtest.Series(1100)),
			fmt.Sprintf("INSERT INTO tasks (team, id, day) VALUES (0, 0, '%s')", day.AddDate(0, 0, 1).Format(time.DateOnly)))
		h.Restart(time.Until(day) + 23*time.Hour)
		scanned(t, h, "morning", day)
		ran := outputs(t, h, "morning")
		require.Len(t, ran, 1100)
		require.Contains(t, ran, run(1100, day))
	})
}

func TestAScheduleByColumnIsCheckedOnSave(t *testing.T) {
	t.Parallel()
	db := dbtest.NewSource(t, "sqlite")
	h := openTasks(t, db)
	for config, problem := range map[string]string{
		"offset: 1h": "needs source, table and column", "column: due, every: 1h": "takes no cron",
		"column: due, offset: soon": "not a duration", "column: due, filter: {done: {$is: 1}}": "unknown operator",
	} {
		require.Contains(t, h.Problems(byColumn("test", config)), problem)
	}
	save := func(config string) error {
		_, _, err := h.Publish(t.Context(), []byte(byColumn("test", config)))
		return err
	}
	require.ErrorContains(t, save("column: dew"), `no column "dew"`)
	require.ErrorContains(t, save("column: due, filter: {dome: 0}"), `no column "dome"`)
	db.Do("DROP TABLE tasks", "CREATE TABLE tasks (due DATE)")
	require.ErrorContains(t, save("column: due"), "no primary key")
}

// BenchmarkRows times an engine from its start until it has run the rows that are due.
func BenchmarkRows(b *testing.B) {
	for _, rows := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			db := dbtest.NewSource(b, "postgres")
			h := openTasks(b, db)
			h.Apply(byColumn("all", "column: due"))
			for due := time.Now().UTC().Truncate(time.Second); b.Loop(); {
				b.StopTimer()
				due = due.Add(time.Hour)
				db.Do("DELETE FROM tasks", fmt.Sprintf("INSERT INTO tasks (team, id, due) SELECT 1, n, '%s' FROM %s", due.Format(time.DateTime), dbtest.Series(rows)))
				b.StartTimer()
				h.Restart(time.Hour)
				scanned(b, h, "all", due)
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func TestRetentionSparesARowsExecutionWhileTheRowMayBeReadAgain(t *testing.T) {
	t.Parallel()
	db := dbtest.NewSource(t, "sqlite")
	h := openTasks(t, db)
	h.Apply(byColumn("remind", "column: due") + "\nretention: 1s")
	kept := func() int {
		_, err := h.Prune(t.Context())
		require.NoError(t, err)
		listed, err := h.Executions(t.Context(), engine.ExecutionFilter{Limit: 10})
		require.NoError(t, err)
		return len(listed)
	}
	due := time.Now().UTC().Truncate(time.Second).Add(time.Hour)
	db.Do(fmt.Sprintf("INSERT INTO tasks (team, id, due) VALUES (1, 1, '%s')", due.Format(time.DateTime)))
	h.Restart(time.Hour)
	scanned(t, h, "remind", due)
	db.Do("ALTER TABLE tasks RENAME TO away")
	h.Restart(time.Hour)
	require.Equal(t, 1, kept())

	db.Do("ALTER TABLE away RENAME TO tasks")
	for deadline := time.Now().Add(enginetest.Patience); kept() > 0; time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the execution was never deleted")
	}
}
