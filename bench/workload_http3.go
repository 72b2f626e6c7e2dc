package main

import (
	"context"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// http3 is three requests in a row to the loopback service, each sending what the last one gave.
func http3(svc *service) workload {
	return workload{
		name:        "http3",
		clients:     defaultClients,
		target:      speedup{throughput: 4, latency: 2},
		likeForLike: true,
		want:        func(n int64) int64 { return n + 3 },
		program: func(ctx dbos.Context, n int64) (int64, error) {
			return chain(ctx, 3, n, func(_, n int64) dbos.Step[int64] {
				return func(ctx context.Context) (int64, error) { return svc.increment(ctx, n) }
			})
		},
	}
}
