package data_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

// shop is an engine whose source "shop" has a table of orders.
type shop struct {
	*enginetest.Harness
	db *dbtest.Source
	tb testing.TB
}

func openShop(tb testing.TB, h *enginetest.Harness, db *dbtest.Source) *shop {
	db.Do(
		"CREATE TABLE orders (id {id}, name VARCHAR(100) UNIQUE, total DECIMAL(12, 2), paid BOOLEAN, placed {instant}, tags JSON)",
		`INSERT INTO orders (name, total, paid, tags) VALUES ('apple', 0.1, true, '["red", "fruit"]'), ('Pear', 0.2, false, '["fruit"]'), ('50%_off', 30, NULL, '[]'), (NULL, NULL, NULL, NULL)`,
	)
	_, err := h.SetSource(tb.Context(), "shop", db.URL)
	require.NoError(tb, err)
	return &shop{h, db, tb}
}

func onEach(t *testing.T, test func(t *testing.T, s *shop)) {
	t.Parallel()
	dbtest.EachSource(t, func(t *testing.T, db *dbtest.Source) { test(t, openShop(t, enginetest.New(t), db)) })
}

// single is a workflow that gives the result of one node on the shop.
func single(kind, config string) string {
	return "nodes:\n  - {key: it, type: " + kind + ", config: {source: shop, " + config + "}}\n" +
		"  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.it>>}}"
}

func (s *shop) gives(kind, config, input, result string) {
	s.tb.Helper()
	s.RequireOutput(s.Run(single(kind, config), input), result)
}

func (s *shop) refuses(kind, config, input, message string) {
	s.tb.Helper()
	execution := s.Run(single(kind, config), input)
	require.Equal(s.tb, jobs.ExecutionFailed, execution.Status, config)
	require.Contains(s.tb, execution.Error.Message, message)
}

func (s *shop) names() string {
	return s.db.Texts("SELECT name FROM orders WHERE name IS NOT NULL ORDER BY id")
}
