package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
)

// BenchmarkNodes times one execution of each type on an engine in memory. The size counts
// the rows that it reads or changes, the tens of bytes that create writes, and the
// tenths of a write in a transaction.
func BenchmarkNodes(b *testing.B) {
	const some = "table: items, filter: {id: {$lte: <<input.size>>}}"
	for _, kind := range dbtest.SourceKinds {
		b.Run(kind, func(b *testing.B) {
			s := openShop(b, enginetest.New(b), dbtest.NewSource(b, kind))
			s.db.Do("CREATE TABLE items (id {id}, amount INT, note TEXT)", "CREATE TABLE doomed (id INT PRIMARY KEY)",
				"INSERT INTO items (amount, note) SELECT n, 'a note of some length' FROM "+dbtest.Series(10_000))
			for _, test := range [][2]string{
				{"query", single("query", some+", multiple: true")},
				{"aggregate", single("aggregate", some+", function: sum, column: amount")},
				{"create", single("create", "table: items, values: {note: <<input.text>>}")},
				{"update", single("update", some+", values: {note: <<system.executionId>>}")},
				{"destroy", single("destroy", "table: doomed, filter: {id: {$gt: 0}}")},
				{"sql", single("sql", "sql: 'SELECT * FROM items WHERE id <= :size', params: {size: <<input.size>>}")},
				{"transaction", `nodes: [{key: all, type: transaction, config: {source: shop}, branches: [{name: body, nodes: [
  {key: each, type: loop, config: {target: <<input.size / 10>>}, branches: [{name: body, nodes: [
    {key: add, type: create, config: {source: shop, table: items, values: {amount: <<scopes.each.index>>}}}]}]}]}]}]`},
			} {
				for _, size := range []int{100, 1000} {
					b.Run(fmt.Sprintf("%s/%d", test[0], size), func(b *testing.B) {
						input := map[string]any{"size": size}
						if test[0] == "create" {
							input["text"] = strings.Repeat("x", 10*size)
						}
						request := engine.StartRequest{Workflow: s.Apply(test[1]), Input: input, Wait: enginetest.Patience}
						for b.Loop() {
							if test[0] == "destroy" {
								b.StopTimer()
								s.db.Do(fmt.Sprint("INSERT INTO doomed SELECT id FROM items WHERE id <= ", size))
								b.StartTimer()
							}
							started, err := s.Start(b.Context(), request)
							require.NoError(b, err)
							require.Equal(b, "completed", string(started.Status))
						}
					})
				}
			}
		})
	}
}
