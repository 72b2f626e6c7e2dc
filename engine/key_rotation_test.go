package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

const nextKey = "the key that comes next"

func TestARotatedKeyKeepsSecretsAndCallbackURLs(t *testing.T) {
	onEach(t, func(t *testing.T, h *enginetest.Harness, service *enginetest.Service) {
		ctx, old := t.Context(), h.Config
		_, err := h.SetEnv(ctx, "TOKEN", "hunter2hunter2", true)
		require.NoError(t, err)
		key := h.Apply(`
nodes:
  - {key: held, type: calculation, config: {expression: env.TOKEN}}
  - {key: wait, type: callback}
  - {key: call, type: request, config: {url: <<env.SERVICE>>, headers: {X-Token: <<jobsMapByNodeKey.held>>}}}`)
		before := h.URL(h.Begin(key, "").ID, "wait")

		wrong := old
		wrong.Key = "not the key"
		require.ErrorIs(t, engine.RotateKey(ctx, wrong, nextKey), store.ErrWrongKey)
		require.ErrorContains(t, engine.RotateKey(ctx, old, ""), "TRELLIS_NEW_KEY")
		require.ErrorContains(t, engine.RotateKey(ctx, old, "short"), "at least 16")
		for range 2 { // as after a call whose outcome was lost
			require.NoError(t, engine.RotateKey(ctx, old, nextKey))
		}
		after := h.URL(h.Begin(key, "").ID, "wait")

		h.Halt()
		_, err = engine.Open(ctx, old)
		require.ErrorIs(t, err, store.ErrWrongKey)
		h.Config.Key = nextKey
		h.Restart(0)
		for _, url := range []string{before, after} {
			require.NoError(t, h.Answer(ctx, url, nil))
			require.Equal(t, "hunter2hunter2", service.Next().Header.Get("X-Token"))
		}
	})
}

func TestARotationOfTheKeyFileCanBeCutOffAnywhere(t *testing.T) {
	t.Parallel()
	for name, reachedDatabase := range map[string]bool{"before the database changed": false, "after it did": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := enginetest.Open(t, engine.Config{DataDir: t.TempDir()})
			path := filepath.Join(h.Config.DataDir, engine.KeyFile)
			want, err := secrets.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, secrets.CreateFile(path+".next", nextKey))
			if reachedDatabase {
				database := store.Config{Path: filepath.Join(h.Config.DataDir, engine.DatabaseFile), Passphrase: want}
				require.NoError(t, store.ChangePassphrase(t.Context(), database, nextKey))
				want = nextKey
			}

			h.Restart(0)
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, want+"\n", string(content))
			require.NoFileExists(t, path+".next")
		})
	}
}
