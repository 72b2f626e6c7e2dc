package main

import (
	"context"
	"strconv"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/trellis-workflow/trellis/sdk/worker"
)

// steps10 is ten steps in a Go worker, each stored before the next begins. For DBOS that is chain10.
func steps10() workload {
	return workload{
		name:        "steps10",
		clients:     defaultClients,
		target:      speedup{throughput: 2, latency: 1},
		likeForLike: true,
		want:        func(n int64) int64 { return n + 10 },
		program: func(ctx dbos.Context, n int64) (int64, error) {
			return chain(ctx, 10, n, func(_, n int64) dbos.Step[int64] { return add(n, 1) })
		},
		code: worker.Steps(worker.Spec{Key: "steps10"}, func(run *worker.Run, input number) (n int64, err error) {
			n = input.N
			for i := 0; i < 10 && err == nil; i++ {
				n, err = worker.Step(run, strconv.Itoa(i), func(context.Context) (int64, error) { return n + 1, nil })
			}
			return n, err
		}),
	}
}
