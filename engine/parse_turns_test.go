package engine

import (
	"context"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
)

func TestLargeFilesAreParsedOneAtATime(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClock()
	e, err := Open(t.Context(), Config{Clock: clock})
	require.NoError(t, err)
	defer e.Close(context.Background())
	small := "key: a\nnodes: []\n"
	large := []byte(small + "#" + strings.Repeat(" ", largeFileSize))

	done, err := e.parseTurn(len(large))
	require.NoError(t, err)
	_, err = e.Validate([]byte(small))
	require.NoError(t, err)
	refused := make(chan error, 1)
	go func() {
		_, err := e.Validate(large)
		refused <- err
	}()
	for len(refused) == 0 {
		clock.Advance(parsePatience)
	}
	require.ErrorIs(t, <-refused, ErrOverloaded)

	done()
	_, err = e.Validate(large)
	require.NoError(t, err)
}
