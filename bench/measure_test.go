package main

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestMeasureRefusesOneWrongResultAmongRightOnes(t *testing.T) {
	var runs atomic.Int64
	_, err := measure(t.Context(), single(), func(n int64) (int64, error) {
		if runs.Add(1) == 100 {
			return -1, nil
		}
		return n + 1, nil
	}, time.Minute)
	require.ErrorContains(t, err, "gave -1")
}

func TestLoadCountsEveryRunAndAtLeastOneForEachClient(t *testing.T) {
	const clients = 8
	for _, period := range []time.Duration{0, 5 * time.Millisecond} {
		var runs atomic.Int64
		times, elapsed, err := load(t.Context(), func(int64) error { runs.Add(1); return nil }, clients, period)
		require.NoError(t, err)
		require.EqualValues(t, runs.Load(), len(times))
		require.GreaterOrEqual(t, len(times), clients)
		require.GreaterOrEqual(t, elapsed, period)
	}
}

func TestLoadStopsWhenInterruptedThoughARunHangs(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, _, err := load(ctx, func(int64) error {
		interrupt()
		<-t.Context().Done()
		return nil
	}, 1, time.Minute)
	require.ErrorIs(t, err, context.Canceled)
}

func TestMedian(t *testing.T) {
	require.Equal(t, 7*time.Second, median([]time.Duration{7 * time.Second}))
	require.InDelta(t, 2, median([]float64{9, 1, 2}), 0)
	require.InDelta(t, 3, median([]float64{9, 1, 4, 2}), 0)
}
