package worker

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
)

// Map makes a [Step] of each item, named name/0, name/1 and so on, and runs up to
// concurrency of them at once. It gives the results in the items' order.
//
// Every item is tried, whichever fail, and the error joins theirs. Items are known
// by position, so a list that could change must itself come from a step.
func Map[T, R any](run *Run, name string, items []T, concurrency int, function func(context.Context, T) (R, error), options ...StepOption) ([]R, error) {
	return fork(run, name, items, concurrency, "", func(branch *Run, item T) (R, error) {
		return Step(branch, "", func(ctx context.Context) (R, error) { return function(ctx, item) }, options...)
	})
}

// Fork is [Map] for items that take several steps or wait. Each gets a run of its
// own, whose steps are named name/0/STEP, and keeps its place while it waits.
func Fork[T, R any](run *Run, name string, items []T, concurrency int, function func(branch *Run, item T) (R, error)) ([]R, error) {
	return fork(run, name, items, concurrency, "/", function)
}

func fork[T, R any](run *Run, name string, items []T, concurrency int, separator string, function func(*Run, T) (R, error)) ([]R, error) {
	name, _ = run.enter(name)
	results, errs := make([]R, len(items)), make([]error, len(items))
	var next atomic.Int64
	var halted atomic.Bool
	var lanes sync.WaitGroup
	for range min(max(concurrency, 1), len(items)) {
		lanes.Go(func() {
			for i := int(next.Add(1) - 1); i < len(items); i = int(next.Add(1) - 1) {
				branch := &Run{Job: run.Job, replay: run.replay, prefix: name + "/" + strconv.Itoa(i) + separator}
				if !branch.isolate(func() { results[i], errs[i] = function(branch, items[i]) }) {
					halted.Store(true)
					return
				}
			}
		})
	}
	if lanes.Wait(); halted.Load() {
		run.halt()
	}
	return results, errors.Join(errs...)
}
