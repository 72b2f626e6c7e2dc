package table_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

// BenchmarkDrain times an engine on a SQLite file, from its start until it has
// stored an execution for each row of a backlog and emptied the outbox.
func BenchmarkDrain(b *testing.B) {
	for _, kind := range dbtest.SourceKinds {
		for _, rows := range []int{5000, 50_000} {
			b.Run(fmt.Sprintf("%s/%d", kind, rows), func(b *testing.B) {
				s := openShop(b, "", dbtest.NewSource(b, kind))
				s.Apply(watching("all", "table: orders", "<<input.total>>"))
				for b.Loop() {
					b.StopTimer()
					s.Halt()
					s.db.Do("INSERT INTO orders (status, total) SELECT 'new', n FROM " + dbtest.Series(rows))
					b.StartTimer()
					s.Restart(0)
					drain(b, s.db)
				}
				b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
				require.Empty(b, s.trouble("all"))
			})
		}
	}
}
