package jobs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
)

func TestAJobSettlesOnce(t *testing.T) {
	require.True(t, jobs.Pending.CanBecome(jobs.Resolved))
	require.True(t, jobs.Pending.CanBecome(jobs.Cancelled))
	require.False(t, jobs.Pending.CanBecome("done"))
	for _, settled := range jobs.Statuses()[1:] {
		for _, next := range jobs.Statuses() {
			require.False(t, settled.CanBecome(next), "%s to %s", settled, next)
		}
	}
}

func TestAFinalStatusIsFinal(t *testing.T) {
	statuses := jobs.ExecutionStatuses()
	require.Equal(t, []jobs.ExecutionStatus{
		"pending", "in_progress", "listening", "paused", "completed", "failed", "cancelled", "timedout",
	}, statuses)
	for _, next := range statuses {
		require.True(t, jobs.ExecutionPending.CanBecome(next))
		require.Equal(t, next != jobs.ExecutionPending, jobs.ExecutionListening.CanBecome(next))
		for _, final := range statuses[4:] {
			require.False(t, final.CanBecome(next), "%s to %s", final, next)
		}
	}
}
