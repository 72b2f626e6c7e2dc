package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestSourcesAreStoredDescribedAndRemoved(t *testing.T) {
	t.Parallel()
	f, db := setup(t), dbtest.NewSource(t, "sqlite")
	db.Do("CREATE TABLE `my/orders` (id {id}, day DATE)", "CREATE VIEW days AS SELECT day FROM `my/orders`")
	require.NotContains(t, f.asAdmin(t, "PUT", "/v1/sources/shop", `{"url": "`+db.URL+`"}`).object(t, 200), "url")
	list, err := f.Sources(t.Context())
	require.NoError(t, err)
	source, err := f.Source(t.Context(), "shop")
	require.NoError(t, err)
	require.Equal(t, []client.Source{source}, list.Items)
	require.Equal(t, "sqlite", source.Kind)

	tables, err := f.Tables(t.Context(), "shop")
	require.NoError(t, err)
	require.Equal(t, []client.Table{{Name: "days"}, {Name: "my/orders"}}, tables.Items)
	table, err := f.Table(t.Context(), "shop", "my/orders")
	require.NoError(t, err)
	require.Equal(t, []client.Column{{Name: "id", Type: "number", Key: true}, {Name: "day", Type: "date"}}, table.Columns)
	_, err = f.Table(t.Context(), "shop", "day")
	require.Contains(t, requireRefused(t, 404, err).Detail, "did you mean")

	for _, body := range []string{`{}`, `{"url": 1}`, `{"url": "redis://somewhere"}`, `{"url": "sqlite://:memory:"}`, `{"url": "` + db.URL + `/no/such"}`} {
		f.asAdmin(t, "PUT", "/v1/sources/shop", body).problem(t, 422)
	}
	require.NoError(t, f.DeleteSource(t.Context(), "shop"))
	requireRefused(t, 404, f.DeleteSource(t.Context(), "shop"))
}
