package batch_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/batch"
)

func TestWhatQueuesUpSharesBatchesAndOutlivesTheFirstCaller(t *testing.T) {
	begun, finish := make(chan struct{}), make(chan struct{})
	var batches [][]int
	group := batch.Group[int]{Lanes: 1, Fit: batch.UpTo[int](3), Run: func(ctx context.Context, items []int) {
		if batches = append(batches, items); items[0] == 0 {
			close(begun)
			<-finish
		}
		assert.Equal(t, items[0] == 0, ctx.Err() != nil)
	}}
	first, cancel := context.WithCancel(t.Context())
	go group.Add(first, 0)
	<-begun
	for item := 1; item <= 4; item++ {
		require.True(t, group.Add(first, item))
	}
	cancel()
	close(finish)
	group.Close()

	require.Equal(t, [][]int{{0}, {1, 2, 3}, {4}}, batches)
	require.False(t, group.Add(t.Context(), 5))
}

func TestAPanicInACallersRunFreesItsLane(t *testing.T) {
	group := batch.Group[int]{Lanes: 1, Fit: batch.UpTo[int](1), Run: func(context.Context, []int) { panic("broken") }}
	for range 2 {
		require.Panics(t, func() { group.Add(t.Context(), 1) })
	}
}
