package main

import (
	"context"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// add is the DBOS counterpart of a calculation node.
func add(a, b int64) dbos.Step[int64] {
	return func(context.Context) (int64, error) { return a + b, nil }
}

// chain runs count steps in a row. Each is made from its index and the result before it, at first n.
func chain(ctx dbos.Context, count, n int64, step func(i, n int64) dbos.Step[int64]) (int64, error) {
	for i := range count {
		var err error
		if n, err = dbos.RunAsStep(ctx, step(i, n)); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// together runs count steps at once, and gives their results in order.
func together(ctx dbos.Context, count int64, step func(i int64) dbos.Step[int64]) ([]int64, error) {
	running := make([]<-chan dbos.StepOutcome[int64], count)
	for i := range count {
		var err error
		if running[i], err = dbos.Go(ctx, step(i)); err != nil {
			return nil, err
		}
	}
	results := make([]int64, count)
	for i, done := range running {
		outcome := <-done
		if outcome.Err != nil {
			return nil, outcome.Err
		}
		results[i] = outcome.Result
	}
	return results, nil
}
