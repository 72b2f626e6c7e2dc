package main

import "github.com/dbos-inc/dbos-transact-golang/dbos"

// loop1000 is 1,000 rounds of one calculation, which adds the round's index to a sum.
func loop1000() workload {
	const rounds = 1000
	return workload{
		name:    "loop1000",
		clients: 8,
		target:  speedup{throughput: 100, latency: 50},
		want:    func(n int64) int64 { return n + rounds*(rounds-1)/2 },
		program: func(ctx dbos.Context, n int64) (int64, error) {
			return chain(ctx, rounds, n, add)
		},
	}
}
