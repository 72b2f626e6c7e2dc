package worker_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// BenchmarkSteps runs one workflow of many steps, and then replays it once. The
// time for each step should not grow with their number.
func BenchmarkSteps(b *testing.B) {
	long := worker.Steps(worker.Spec{Key: "long"}, func(run *worker.Run, count int) (n int, err error) {
		for i := 0; i < count && err == nil; i++ {
			n, err = worker.Step(run, strconv.Itoa(i), func(context.Context) (int, error) { return n + 1, nil })
		}
		worker.Sleep(run, "replay", 0)
		return n, err
	})
	for _, database := range []string{"sqlite", "postgres"} {
		for _, count := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(database, "/", count), func(b *testing.B) {
				var url string
				if database == "postgres" {
					url = dbtest.Postgres(b)
				}
				s := serve(b, url)
				s.work(long)
				for b.Loop() {
					require.Equal(b, count, must(long.Result(b.Context(), s.Client, s.begin(long, count)))(b))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/step")
			})
		}
	}
}
