package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A size is one measurement of Trellis by itself, on servers of its own.
type size struct {
	name    string
	measure func(context.Context, *site) error
}

func allSizes() []size {
	return []size{
		{"shapes", measureShapes}, {"run", measureRun}, {"idle", measureIdle}, {"unawaited", measureUnawaited}, {"servers", measureServers},
		{"value", measureValue}, {"loop", measureLoop}, {"timers", measureTimers}, {"waiting", measureWaiting},
		{"waitingloop", measureWaitingLoop}, {"history", measureHistory},
	}
}

func sizeNames() (names []string) {
	for _, s := range allSizes() {
		names = append(names, s.name)
	}
	return names
}

func (b *bench) measureSizes(ctx context.Context, out io.Writer) error {
	b.workloads = []workload{chain10(), http3(b.service), resume()}
	for _, s := range allSizes() {
		for _, engine := range []string{engineTrellis, engineSQLite} {
			if !slices.Contains(b.options.sizes, s.name) || !b.options.uses(engine) {
				continue
			}
			at := &site{bench: b, engine: engine, size: s.name, out: out}
			if err := errors.Join(s.measure(ctx, at), at.Close()); err != nil {
				return fmt.Errorf("%s on %s: %w", s.name, engine, err)
			}
		}
	}
	_, err := fmt.Fprintf(out, "\n%s\n", b.conditions())
	return err
}

// site is where one size is measured on one database.
type site struct {
	*bench
	engine, size string
	out          io.Writer
	servers      []*trellisEngine
}

// server starts one on an empty database.
func (s *site) server(ctx context.Context) (*trellisEngine, error) {
	started, err := s.startEngine(ctx, s.engine)
	if err != nil {
		return nil, err
	}
	s.servers = append(s.servers, started.(*trellisEngine))
	return started.(*trellisEngine), nil
}

// join starts another server on the same database.
func (s *site) join(ctx context.Context, e *trellisEngine) (*trellisEngine, error) {
	server, err := e.start(ctx)
	if err != nil {
		return nil, err
	}
	s.servers = append(s.servers, &trellisEngine{server, func() error { return nil }})
	return s.servers[len(s.servers)-1], nil
}

func (s *site) scaled(count int) int { return max(int(float64(count)*s.options.scale), 1) }

func (s *site) report(format string, args ...any) {
	fmt.Fprintf(s.out, "%-12s %-8s %s\n", s.size, s.engine, fmt.Sprintf(format, args...))
}

// Close stops the site's servers.
func (s *site) Close() (err error) {
	for _, server := range s.servers {
		err = errors.Join(err, server.Close())
	}
	return err
}

// throughputs has the runners take turns at a workload, and gives the median of each.
func (s *site) throughputs(ctx context.Context, w workload, runners ...runFunc) ([]float64, error) {
	samples := make([][]float64, len(runners))
	for range s.options.rounds {
		for i, run := range runners {
			finished, elapsed, err := load(ctx, w.check(run), w.clients, s.options.period)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], float64(len(finished))/elapsed.Seconds())
		}
	}
	medians := make([]float64, len(runners))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}
