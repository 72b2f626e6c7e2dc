package worker_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

func scheduled(cron string) *worker.Workflow[object, object] {
	return worker.Steps(worker.Spec{Key: "test", Schedule: cron}, func(run *worker.Run, input object) (object, error) {
		worker.Sleep(run, "outlast the first event", time.Millisecond)
		return input, nil
	})
}

func (s *server) schedules() []client.Schedule {
	return must(s.Schedules(s.t.Context(), client.Page{}))(s.t).Items
}

func (s *server) nextSlot() time.Time {
	var next *time.Time
	require.Eventually(s.t, func() bool { next = s.schedules()[0].Next; return next != nil }, patience, 5*time.Millisecond)
	return *next
}

// daily is far from the present hour, so that no slot comes by itself.
func daily() string { return fmt.Sprintf("0 %d * * *", (time.Now().UTC().Hour()+12)%24) }

func TestEverySlotThatPassedWhileNoServerRanIsRun(t *testing.T) {
	s := onSQLite(t)
	require.NoError(t, worker.New(s.Client, worker.Config{}, scheduled(daily())).Register(t.Context()))
	s.nextSlot()
	s.restart(3 * 24 * time.Hour)
	require.Eventually(t, func() bool { return s.schedules()[0].Runs == 3 }, patience, 5*time.Millisecond)
	require.Len(t, must(s.Executions(t.Context(), client.ExecutionFilter{}))(t).Items, 3)
}

func TestRegisteringCreatesChangesAndRemovesOneScheduleInUTC(t *testing.T) {
	s := onSQLite(t)
	for _, cron := range []string{"0 3 * * *", "0 3 * * *", "30 4 * * *"} {
		require.NoError(t, worker.New(s.Client, worker.Config{}, scheduled(cron)).Register(t.Context()))
		list := s.schedules()
		require.Len(t, list, 1)
		require.Equal(t, []string{cron, "UTC"}, []string{list[0].Cron, list[0].Timezone})
	}
	require.NoError(t, worker.New(s.Client, worker.Config{}, scheduled("")).Register(t.Context()))
	require.Empty(t, s.schedules())
}

func TestAScheduleNeedsValidCronAndAnInputWithNoRequiredField(t *testing.T) {
	s := onSQLite(t)
	require.ErrorContains(t, worker.New(s.Client, worker.Config{}, scheduled("often")).Run(t.Context()), "cron")
	needy := worker.Define[order, none](worker.Spec{Key: "test", Schedule: "0 3 * * *"})
	require.ErrorContains(t, worker.New(s.Client, worker.Config{}, needy).Run(t.Context()), "empty input")
}

func TestEachSlotRunsWithEmptyInputAcrossRestartsAndWithoutDrift(t *testing.T) {
	s := onSQLite(t)
	stop := s.work(scheduled(daily()))
	first := s.nextSlot()
	stop()
	for day := range 2 {
		s.restart(24*time.Hour + 7*time.Minute)
		var schedule client.Schedule
		require.Eventually(t, func() bool { schedule = s.schedules()[0]; return schedule.Runs > day }, patience, 5*time.Millisecond)
		require.Equal(t, first.AddDate(0, 0, day+1), *schedule.Next)
	}
	// No worker was there at either time.
	s.work(scheduled(s.schedules()[0].Cron))
	list := must(s.Executions(t.Context(), client.ExecutionFilter{}))(t).Items
	require.Len(t, list, 2)
	for _, execution := range list {
		require.Equal(t, "{}", string(s.finish(execution.ID, jobs.ExecutionCompleted).Output))
	}
}
