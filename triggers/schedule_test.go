package triggers_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/triggers"
	"github.com/trellis-workflow/trellis/triggers/schedule"
)

func scheduled(key, config string) string {
	return fmt.Sprintf("key: %s\ntriggers: [{type: schedule, config: {%s}}]", key, config) + echo
}

func stateOf(t *testing.T, h *enginetest.Harness, key string) schedule.State {
	t.Helper()
	states, err := h.TriggerStates(t.Context(), key)
	require.NoError(t, err)
	return states[0].State.(schedule.State)
}

// settled waits until a schedule has dealt with a number of slots.
func settled(t *testing.T, h *enginetest.Harness, key string, slots int) (state schedule.State) {
	t.Helper()
	eventually(t, func() bool {
		state = stateOf(t, h, key)
		return state.Runs+state.Missed >= slots
	})
	return state
}

func onEachEngine(t *testing.T, test func(t *testing.T, h *enginetest.Harness)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) { test(t, enginetest.On(t, url)) })
}

func TestAScheduleKeepsItsRhythmThroughDelaysSavesAndRestarts(t *testing.T) {
	onEachEngine(t, func(t *testing.T, h *enginetest.Harness) {
		h.Apply(scheduled("test", "every: 1h, count: 2"))
		first := stateOf(t, h, "test").Next
		h.Restart(20 * time.Minute)
		h.Apply("title: Saved again\n" + scheduled("test", "count: 2, every: 1h"))
		require.Equal(t, first, stateOf(t, h, "test").Next)

		h.Skip(40*time.Minute + 20*time.Second)
		state := settled(t, h, "test", 1)
		require.Equal(t, first, state.Last)
		require.Equal(t, []time.Time{first.Add(time.Hour)}, state.Upcoming)
		execution := h.Finish(state.LastExecution)
		h.RequireOutput(execution, "{}")
		require.Equal(t, first.Format("2006-01-02T15:04:05.000Z"), execution.Context["date"])

		h.Restart(time.Hour)
		require.Zero(t, settled(t, h, "test", 2).Next)
		require.Len(t, executions(t, h, "test"), 2)
	})
}

func TestMissedTimesFollowThePolicyAndAreRecorded(t *testing.T) {
	onEachEngine(t, func(t *testing.T, h *enginetest.Harness) {
		first := time.Now().Add(time.Hour).Truncate(time.Second).UTC()
		hourly := "every: 1h, start: " + first.Format(time.RFC3339)
		tests := map[string]struct {
			config       string
			runs, missed int
		}{
			"once":   {hourly, 1, 9},
			"skip":   {hourly + ", missed: skip", 0, 10},
			"all":    {hourly + ", missed: all", 10, 0},
			"some":   {hourly + ", missed: all, catchUpLimit: 3", 3, 7},
			"ended":  {hourly + ", end: " + first.Add(2*time.Hour).Format(time.RFC3339), 1, 2},
			"single": {"start: " + first.Format(time.RFC3339), 1, 0},
		}
		for key, test := range tests {
			h.Apply(scheduled(key, test.config))
		}
		h.Restart(10*time.Hour + 30*time.Minute)
		for key, test := range tests {
			state := settled(t, h, key, test.runs+test.missed)
			require.Len(t, executions(t, h, key), test.runs, key)
			require.Equal(t, test.missed, state.Missed, key)
			require.False(t, state.Overdue, key)
		}
		state := stateOf(t, h, "once")
		require.Equal(t, []schedule.Gap{{From: first, Until: first.Add(8 * time.Hour), Count: 9}}, state.Gaps)
		require.Equal(t, first.Add(10*time.Hour), state.Next)
	})
}

func TestEnablingOrAddingAScheduleAgainReplaysNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, h *enginetest.Harness) {
		for _, key := range []string{"disabled", "removed", "witness"} {
			h.Apply(scheduled(key, "every: 1h, missed: all"))
		}
		h.Restart(90 * time.Minute)
		settled(t, h, "disabled", 1)
		settled(t, h, "removed", 1)
		enable(t, h, "disabled", false)
		h.Apply("key: removed" + echo)
		require.Zero(t, stateOf(t, h, "disabled").Next)

		h.Restart(24 * time.Hour)
		enable(t, h, "disabled", true)
		h.Apply(scheduled("removed", "every: 1h, missed: all"))
		settled(t, h, "witness", 25)
		for _, key := range []string{"disabled", "removed"} {
			require.Len(t, executions(t, h, key), 1, key)
			state := stateOf(t, h, key)
			require.True(t, state.Next.After(h.Config.Clock.Now()), key)
			require.Zero(t, state.Missed, key)
		}
	})
}

func TestServersThatShareADatabaseRunEachTimeOnce(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	a, b := enginetest.On(t, url), enginetest.On(t, url)
	keys := []string{"stays", "disabled", "removed", "deleted"}
	for _, key := range keys {
		a.Apply(scheduled(key, "cron: '* * * * * *', missed: all"))
	}
	settled(t, b, "stays", 2)
	a.Restart(0)
	b.Restart(0)
	enable(t, a, "disabled", false)
	a.Apply("key: removed" + echo)
	require.NoError(t, a.DeleteWorkflow(t.Context(), "deleted"))
	stopped := time.Now()
	a.Halt()
	eventually(t, func() bool { return stateOf(t, b, "stays").Last.After(stopped.Add(time.Second)) })

	for _, key := range keys {
		var slots []time.Time
		for _, execution := range executions(t, b, key) {
			slot, err := time.Parse(time.RFC3339, b.Get(execution.ID).Context["date"].(string))
			require.NoError(t, err)
			require.True(t, key == "stays" || slot.Before(stopped), key)
			slots = append(slots, slot)
		}
		for i := 1; i < len(slots); i++ {
			require.Equal(t, time.Second, slots[i-1].Sub(slots[i]), key)
		}
	}
}

// faulty is the schedule trigger on a host whose starts go wrong, before or after they are stored.
type faulty struct {
	triggers.Watcher
	triggers.Host
	stores          bool
	broken, reached *atomic.Bool
}

func (f faulty) Describe() triggers.Description {
	description := f.Watcher.Describe()
	description.Type = "faulty"
	return description
}

func (f faulty) Watch(ctx context.Context, host triggers.Host) {
	f.Host = host
	f.Watcher.Watch(ctx, f)
}

func (f faulty) Start(ctx context.Context, subscription *triggers.Subscription, firing triggers.Firing) (err error) {
	if !f.broken.Load() || f.stores {
		err = f.Host.Start(ctx, subscription, firing)
	}
	if f.broken.Load() {
		f.reached.Store(true)
		return errors.New("the server went down")
	}
	return err
}

func TestATimeRunsOnceWhereverItsServerGoesDown(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		for _, stores := range []bool{false, true} {
			trigger := faulty{Watcher: schedule.New(nil), stores: stores, broken: new(atomic.Bool), reached: new(atomic.Bool)}
			trigger.broken.Store(true)
			h := enginetest.Open(t, engine.Config{Database: url, DataDir: t.TempDir(), Key: "a key for tests", Triggers: []triggers.Trigger{trigger}})
			key := h.Apply(fmt.Sprintf("key: w%t\ntriggers: [{type: faulty, config: {every: 1h, count: 1}}]", stores) + echo)
			slot := stateOf(t, h, key).Next
			h.Restart(90 * time.Minute)
			eventually(t, trigger.reached.Load)
			require.True(t, stateOf(t, h, key).Overdue)

			h.Halt()
			trigger.broken.Store(false)
			h.Restart(5 * time.Hour)
			require.Equal(t, slot, settled(t, h, key, 1).Last)
			require.Len(t, executions(t, h, key), 1)
			h.Halt()
		}
	})
}

func (f faulty) Unsettled(ctx context.Context, host triggers.Host) (triggers.Unsettled, error) {
	return f.Watcher.(triggers.Repeater).Unsettled(ctx, host)
}

func TestRetentionSparesAnExecutionUntilItsTimeIsCrossedOff(t *testing.T) {
	t.Parallel()
	trigger := faulty{Watcher: schedule.New(nil), stores: true, broken: new(atomic.Bool), reached: new(atomic.Bool)}
	trigger.broken.Store(true)
	h := enginetest.Open(t, engine.Config{DataDir: t.TempDir(), Key: "a key for tests", Triggers: []triggers.Trigger{trigger}})
	key := h.Apply("key: brief\nretention: 1s\ntriggers: [{type: faulty, config: {every: 1h, count: 1}}]" + echo)
	h.Restart(90 * time.Minute)
	eventually(t, trigger.reached.Load)
	h.Skip(time.Hour)
	deleted, err := h.Prune(t.Context())
	require.NoError(t, err)
	require.Zero(t, deleted)

	trigger.broken.Store(false)
	settled(t, h, key, 1)
	_, err = h.Prune(t.Context())
	require.NoError(t, err)
	require.Empty(t, executions(t, h, key))
}
