package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"
)

func measureRun(ctx context.Context, s *site) error {
	if s.engine != engineTrellis && s.options.uses(engineTrellis) {
		return nil // it uses neither database
	}
	times, _, err := load(ctx, func(int64) error {
		return exec.CommandContext(ctx, s.binary, "run", "../examples/hello.yaml").Run()
	}, 1, s.options.period)
	if err == nil {
		s.report("trellis run examples/hello.yaml: %s", median(times).Round(time.Millisecond))
	}
	return err
}

func measureIdle(ctx context.Context, s *site) error {
	e, err := s.server(ctx)
	if err != nil {
		return err
	}
	period := 5 * s.options.period
	before, errBefore := e.metric(seriesCPU)
	select {
	case <-ctx.Done():
	case <-time.After(period):
	}
	after, errAfter := e.metric(seriesCPU)
	memory, errMemory := e.metric(seriesMemory)
	if err := errors.Join(errBefore, errAfter, errMemory); err != nil {
		return err
	}
	s.report("%.2f%% of a core, and %.0f MB", 100*(after-before)/period.Seconds(), memory/megabyte)
	return nil
}

// measureUnawaited times executions that nobody waits for, until the last has completed.
func measureUnawaited(ctx context.Context, s *site) error {
	e, err := s.server(ctx)
	if err != nil {
		return err
	}
	for _, w := range []workload{chain10(), http3(s.service)} {
		awaited, err := s.throughputs(ctx, w, e.runner(w))
		if err != nil {
			return err
		}
		before, err := e.metric(seriesCompleted)
		if err != nil {
			return err
		}
		count, began := int(awaited[0]*s.options.period.Seconds())*s.options.rounds, time.Now()
		if err := e.startMany(ctx, w.name, count, number{N: 1}); err != nil {
			return err
		}
		if err := e.awaitCompleted(ctx, before+float64(count)); err != nil {
			return err
		}
		s.report("%s: %.0f/s, and %.0f/s when each is waited for", w.name, float64(count)/time.Since(began).Seconds(), awaited[0])
	}
	return nil
}

// measureServers spreads the clients over one, two and three servers on one database.
func measureServers(ctx context.Context, s *site) error {
	if s.engine == engineSQLite {
		return nil
	}
	first, err := s.server(ctx)
	for ; err == nil; _, err = s.join(ctx, first) {
		for _, w := range []workload{chain10(), http3(s.service)} {
			var runners []runFunc
			for _, e := range s.servers {
				runners = append(runners, e.runner(w))
			}
			var turn atomic.Int64
			rates, err := s.throughputs(ctx, w, func(n int64) (int64, error) { return runners[turn.Add(1)%int64(len(runners))](n) })
			if err != nil {
				return err
			}
			s.report("%s on %d: %.0f/s", w.name, len(runners), rates[0])
		}
		if len(s.servers) == 3 {
			break
		}
	}
	return err
}

func measureTimers(ctx context.Context, s *site) error {
	e, err := s.serverWith(ctx, "timer", `{key: rest, type: delay, config: {until: <<input.at>>}}, {key: out, type: output, config: {value: 1}}`)
	if err != nil {
		return err
	}
	var late []time.Duration
	for range 30 {
		at := time.Now().Add(100 * time.Millisecond)
		if err := e.finish("timer", map[string]time.Time{"at": at}, 1); err != nil {
			return err
		}
		late = append(late, time.Since(at).Round(100*time.Microsecond))
	}
	s.report("at rest an execution ends %s after its timer, and at worst %s", median(late), slices.Max(late))

	count := s.scaled(100_000)
	at := time.Now().Add(time.Second + time.Duration(count)*300*time.Microsecond)
	if err := e.startMany(ctx, "timer", count, map[string]time.Time{"at": at}); err != nil {
		return err
	}
	if time.Now().After(at) {
		return fmt.Errorf("the timers came due before all %d were set", count)
	}
	_, peak, err := e.watch(func() error { return e.awaitCompleted(ctx, float64(len(late)+count)) })
	if err == nil {
		s.report("%d due at once have all fired after %.1f s, in at most %.0f MB", count, time.Since(at).Seconds(), peak)
	}
	return err
}
