package engine_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store"
)

func TestWhatWasDeliveredIsNotRepeatedAfterAStop(t *testing.T) {
	t.Parallel()
	h := enginetest.On(t, "")
	h.Apply("key: slow\nnodes: [{key: wait, type: callback}]")
	parent := h.Begin(h.Apply(caller), `{"child": "slow"}`).ID
	child := h.WaitAt(parent, "call", jobs.WaitChild).Name
	require.NoError(t, h.Answer(t.Context(), h.URL(child, "wait"), nil))
	h.Finish(parent)
	h.Halt()

	stored, err := store.Open(t.Context(), store.Config{Path: filepath.Join(h.Config.DataDir, engine.DatabaseFile), Passphrase: h.Config.Key})
	require.NoError(t, err)
	defer stored.Close()
	later := time.Now().Add(time.Hour)
	left, err := stored.DueMessages(t.Context(), later, later, 1)
	require.NoError(t, err)
	require.Empty(t, left)
}
