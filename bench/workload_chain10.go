package main

import "github.com/dbos-inc/dbos-transact-golang/dbos"

// chain10 is ten calculations in a row.
func chain10() workload {
	return workload{
		name:    "chain10",
		clients: defaultClients,
		target:  speedup{throughput: 30, latency: 10},
		want:    func(n int64) int64 { return n + 10 },
		program: func(ctx dbos.Context, n int64) (int64, error) {
			return chain(ctx, 10, n, func(_, n int64) dbos.Step[int64] { return add(n, 1) })
		},
	}
}
