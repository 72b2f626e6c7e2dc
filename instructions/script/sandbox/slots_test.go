package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
)

func TestWorkThatWillNotStopKeepsOnlyItsSlot(t *testing.T) {
	slots, stuck := make(sandbox.Slots, 1), make(chan struct{})
	quick := func(context.Context) (any, error) { return 1, nil }

	_, err := slots.Do(t.Context(), time.Millisecond, func(context.Context) (any, error) { <-stuck; return nil, nil })
	require.ErrorIs(t, err, context.DeadlineExceeded)

	waiting, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = slots.Do(waiting, 0, quick)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	close(stuck)
	result, err := slots.Do(t.Context(), 0, quick)
	require.NoError(t, err)
	require.Equal(t, 1, result)
}

func TestAPanicFailsOneCall(t *testing.T) {
	slots := make(sandbox.Slots, 1)
	_, err := slots.Do(t.Context(), 0, func(context.Context) (any, error) { panic("broken") })
	require.ErrorContains(t, err, "broken")
	require.Empty(t, slots)
}
