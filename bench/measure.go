package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A runFunc makes one run with the input n, and gives its result once it has finished.
type runFunc func(n int64) (int64, error)

// A sample is what one round measured of one workload on one engine.
type sample struct {
	throughput float64 // finished runs a second
	latency    time.Duration
}

// measure warms up, then times the workload with all of its clients, and then with one.
func measure(ctx context.Context, w workload, run runFunc, period time.Duration) (sample, error) {
	checked := w.check(run)
	if _, _, err := load(ctx, checked, w.clients, period/3); err != nil {
		return sample{}, err
	}
	finished, elapsed, err := load(ctx, checked, w.clients, period)
	if err != nil {
		return sample{}, err
	}
	alone, _, err := load(ctx, checked, 1, period)
	if err != nil {
		return sample{}, err
	}
	return sample{throughput: float64(len(finished)) / elapsed.Seconds(), latency: median(alone)}, nil
}

// load has each client make one run after another, at least one, until the period is over.
// It gives the time that each run took, and the time until the last had finished.
func load(ctx context.Context, run func(n int64) error, clients int, period time.Duration) ([]time.Duration, time.Duration, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, period+runLimit, fmt.Errorf("a run took more than %s", runLimit))
	defer cancel()

	group, groupCtx := errgroup.WithContext(ctx)
	times := make([][]time.Duration, clients)
	began := time.Now()
	for client := range clients {
		group.Go(func() error {
			for groupCtx.Err() == nil {
				start := time.Now()
				if err := run(1 + rand.Int64N(1e9)); err != nil {
					return err
				}
				times[client] = append(times[client], time.Since(start))
				if time.Since(began) >= period {
					return nil
				}
			}
			return context.Cause(groupCtx)
		})
	}

	// A run that hangs is left behind, and ends when its engine is stopped.
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()
	select {
	case <-ctx.Done():
		return nil, 0, context.Cause(ctx)
	case err := <-done:
		elapsed := time.Since(began)
		return slices.Concat(times...), elapsed, err
	}
}

// medianSample takes the median of each figure on its own.
func medianSample(samples []sample) sample {
	var throughputs []float64
	var latencies []time.Duration
	for _, s := range samples {
		throughputs = append(throughputs, s.throughput)
		latencies = append(latencies, s.latency)
	}
	return sample{throughput: median(throughputs), latency: median(latencies)}
}

// median sorts values in place. There must be at least one.
func median[T float64 | time.Duration](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
