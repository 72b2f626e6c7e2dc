package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestSourcesAreSetListedAndDeleted(t *testing.T) {
	t.Parallel()
	server, db := servertest.Start(t, servertest.Options{}), dbtest.NewSource(t, "sqlite")
	db.Do("CREATE TABLE orders (id {id})")
	succeed(t, withStdin(server.Command("sources", "set", "shop"), db.URL+"\n"))
	require.Regexp(t, `shop +sqlite`, succeed(t, server.Command("sources")))
	require.Contains(t, succeed(t, server.Command("sources", "tables", "shop")), "orders")
	require.Regexp(t, `id +number +yes`, succeed(t, server.Command("sources", "columns", "shop", "orders")))
	succeed(t, server.Command("sources", "delete", "shop"))
	require.Contains(t, refuse(t, server.Command("sources", "tables", "shop")), "no source")

	file := write(t, t.TempDir(), "watch.yaml", "key: watch\ntriggers: [{type: table, config: {source: shop, table: orders}}]\nnodes: [{key: a, type: output, config: {value: 1}}]")
	require.Contains(t, succeed(t, server.Command("apply", file)), `its table trigger cannot fire: there is no source "shop"`)
}

func TestRunUsesASourceAndInstallsNoTrigger(t *testing.T) {
	t.Parallel()
	db := dbtest.NewSource(t, "sqlite")
	db.Do("CREATE TABLE orders (id {id})")
	file := write(t, t.TempDir(), "add.yaml", `
key: add
triggers: [{type: table, config: {source: shop, table: orders}}]
nodes: [{key: add, type: create, config: {source: shop, table: orders, values: {id: 7}}}]`)
	succeed(t, servertest.Command(t, "run", file, "--source", "shop="+db.URL))
	require.Equal(t, "7", db.Texts("SELECT id FROM orders"))
	require.Equal(t, "orders trellis_receipts", db.Texts("SELECT name FROM sqlite_master WHERE type <> 'index' ORDER BY name"))
}
