package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
)

// The engines, as flags and the report name them.
const (
	engineDBOS    = "dbos"
	engineTrellis = "trellis" // on PostgreSQL
	engineSQLite  = "sqlite"  // Trellis on SQLite
)

func engineNames() []string { return []string{engineDBOS, engineTrellis, engineSQLite} }

// An engine runs workloads.
type engine interface {
	runner(w workload) runFunc
	Close() error
}

type namedEngine struct {
	engine
	name string
}

// bench owns all that one invocation starts.
type bench struct {
	options   options
	dir       string
	binary    string
	service   *service
	postgres  postgresServer
	settings  string // PostgreSQL's, for the report
	workloads []workload
	engines   []namedEngine
	cleanups  []func() error
}

// start readies what the engines need. Call Close even if it fails.
func (b *bench) start(ctx context.Context) (err error) {
	if b.service, err = startService(ctx); err != nil {
		return err
	}
	b.cleanups = append(b.cleanups, b.service.Close)
	if b.workloads, err = chooseWorkloads(allWorkloads(b.service), b.options.workloads); err != nil {
		return err
	}

	if b.dir, err = os.MkdirTemp("", "trellis-bench-"); err != nil {
		return err
	}
	b.cleanups = append(b.cleanups, func() error { return os.RemoveAll(b.dir) })

	if b.binary = b.options.binary; b.binary == "" && b.options.uses(engineTrellis, engineSQLite) {
		fmt.Fprintln(os.Stderr, "building ../cmd/trellis")
		if b.binary, err = buildTrellis(ctx, b.dir); err != nil {
			return err
		}
	}
	if b.options.uses(engineDBOS, engineTrellis) {
		if b.postgres, err = openPostgres(ctx, b.options.databaseURL); err != nil {
			return err
		}
		b.cleanups = append(b.cleanups, b.postgres.Close)
	}
	return nil
}

func (b *bench) startEngines(ctx context.Context) error {
	for _, name := range engineNames() {
		if !b.options.uses(name) {
			continue
		}
		e, err := b.startEngine(ctx, name)
		if err != nil {
			return fmt.Errorf("start %s: %w", name, err)
		}
		b.cleanups = append(b.cleanups, e.Close)
		b.engines = append(b.engines, namedEngine{e, name})
	}
	return nil
}

func (b *bench) startEngine(ctx context.Context, name string) (engine, error) {
	if name == engineSQLite {
		return startTrellis(ctx, b, "")
	}
	databaseURL, err := b.postgres.NewDatabase(ctx)
	if err != nil {
		return nil, err
	}
	if b.settings, err = describePostgres(ctx, databaseURL); err != nil {
		return nil, err
	}
	if name == engineDBOS {
		return startDBOS(ctx, databaseURL, b.workloads)
	}
	return startTrellis(ctx, b, databaseURL)
}

// measureAll stops at the first run that fails, and gives the workloads finished before it.
func (b *bench) measureAll(ctx context.Context) ([]result, error) {
	var results []result
	for _, w := range b.workloads {
		r, err := b.measureWorkload(ctx, w)
		if err != nil {
			return results, err
		}
		results = append(results, r)
	}
	return results, nil
}

// measureWorkload has the engines take turns, so that a slow spell of the machine falls on all of them.
func (b *bench) measureWorkload(ctx context.Context, w workload) (result, error) {
	samples := map[string][]sample{}
	for round := range b.options.rounds {
		for turn := range b.engines {
			// The order rotates, since each is left with the background writes of the one before.
			e := b.engines[(turn+round)%len(b.engines)]
			s, err := measure(ctx, w, e.runner(w), b.options.period)
			if err != nil {
				return result{}, fmt.Errorf("%s on %s: %w", w.name, e.name, err)
			}
			fmt.Fprintf(os.Stderr, "%-9s round %d  %-7s %9.1f/s %9.2f ms\n", w.name, round+1, e.name, s.throughput, s.latency.Seconds()*1000)
			samples[e.name] = append(samples[e.name], s)
		}
	}
	r := result{workload: w, figures: map[string]sample{}}
	for name, taken := range samples {
		r.figures[name] = medianSample(taken)
	}
	return r, nil
}

// conditions describes what the figures depend on.
func (b *bench) conditions() string {
	text := fmt.Sprintf("%s %s/%s, %d cores; median of %d x %s", runtime.Version(), runtime.GOOS, runtime.GOARCH,
		runtime.NumCPU(), b.options.rounds, b.options.period)
	if b.settings != "" {
		text += "\n" + b.settings
	}
	return text
}

// Close stops all that was started, latest first.
func (b *bench) Close() error {
	var errs []error
	for _, cleanup := range slices.Backward(b.cleanups) {
		errs = append(errs, cleanup())
	}
	return errors.Join(errs...)
}
