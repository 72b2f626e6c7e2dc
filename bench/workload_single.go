package main

import "github.com/dbos-inc/dbos-transact-golang/dbos"

// single is one calculation.
func single() workload {
	return workload{
		name:    "single",
		clients: defaultClients,
		target:  speedup{throughput: 8, latency: 2},
		want:    func(n int64) int64 { return n + 1 },
		program: func(ctx dbos.Context, n int64) (int64, error) {
			return dbos.RunAsStep(ctx, add(n, 1))
		},
	}
}
