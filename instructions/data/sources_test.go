package data_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/sources"
)

func TestTheEnginesOwnDatabaseIsNoSource(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		h := enginetest.On(t, database)
		addresses := []string{database, database + "&application_name=other"}
		if database == "" {
			file, link := filepath.Join(h.Config.DataDir, engine.DatabaseFile), filepath.Join(t.TempDir(), "link.db")
			require.NoError(t, os.Symlink(file, link))
			addresses = []string{"sqlite://" + file, "file:" + link, "sqlite://" + file + "-wal", "sqlite://" + filepath.Join(h.Config.DataDir, engine.KeyFile)}
		}
		for _, address := range addresses {
			_, err := h.SetSource(t.Context(), "own", address)
			require.ErrorContains(t, err, "Trellis server's own", address)
		}
	})
}

func TestAnAddressIsSecretAndOutlastsAChangeOfKey(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		s := openShop(t, enginetest.On(t, ""), db)
		address, err := url.Parse(db.URL)
		require.NoError(t, err)
		if address.User != nil {
			address.User = url.UserPassword(address.User.Username(), "a-wrong-password")
			_, err := s.SetSource(t.Context(), "shop", address.String())
			require.ErrorContains(t, err, "cannot connect")
			require.NotContains(t, err.Error(), "a-wrong-password")
		}
		s.Halt()
		stored, err := os.ReadFile(filepath.Join(s.Config.DataDir, engine.DatabaseFile))
		require.NoError(t, err)
		require.False(t, strings.Contains(string(stored), address.Path))

		require.NoError(t, engine.RotateKey(t.Context(), s.Config, "another key for tests"))
		s.Config.Key = "another key for tests"
		s.Restart(0)
		s.gives("aggregate", "table: orders", "", "4")
	})
}

func TestReceiptsGoOnceNothingCanRepeatTheirWrites(t *testing.T) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) {
		s := openShop(t, enginetest.On(t, ""), db)
		const write = "nodes: [{key: a, type: create, config: {source: shop, table: orders, values: {}}}"
		s.Run(write+"]", "")
		waiting := s.Begin(s.Apply(write+", {key: b, type: callback}]"), "").ID
		s.URL(waiting, "b")
		s.Restart(2 * sources.KeepReceipts)
		latest := s.Run(write+"]", "").ID
		require.Eventually(t, func() bool {
			return db.Texts("SELECT execution FROM trellis_receipts ORDER BY execution") == waiting+" "+latest
		}, enginetest.Patience, 5*time.Millisecond)
	})
}

func TestAMissingFileIsMadeOnlyIfAsked(t *testing.T) {
	t.Parallel()
	h, file := enginetest.New(t), filepath.Join(t.TempDir(), "shop.db")
	_, err := h.SetSource(t.Context(), "shop", "sqlite://"+file)
	require.ErrorContains(t, err, "does not exist")
	require.NoFileExists(t, file)
	_, err = h.SetSource(t.Context(), "shop", "sqlite://"+file+"?mode=rwc")
	require.NoError(t, err)
	require.FileExists(t, file)
}
