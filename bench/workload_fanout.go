package main

import (
	"context"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// fanout is eight parallel branches of two calculations, then one that sums them.
func fanout() workload {
	const branches = 8
	return workload{
		name:    "fanout",
		clients: defaultClients,
		target:  speedup{throughput: 35, latency: 10},
		want:    func(n int64) int64 { return branches*(n+1) + branches*(branches+1)/2 },

		// A DBOS branch of several steps would be a child workflow, which costs more commits than this.
		program: func(ctx dbos.Context, n int64) (int64, error) {
			firsts, err := together(ctx, branches, func(i int64) dbos.Step[int64] { return add(n, i+1) })
			if err != nil {
				return 0, err
			}
			seconds, err := together(ctx, branches, func(i int64) dbos.Step[int64] { return add(firsts[i], 1) })
			if err != nil {
				return 0, err
			}
			return dbos.RunAsStep(ctx, func(context.Context) (sum int64, _ error) {
				for _, second := range seconds {
					sum += second
				}
				return sum, nil
			})
		},
	}
}
