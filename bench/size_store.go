package main

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// measureWaiting fills a store with executions that wait for a callback.
func measureWaiting(ctx context.Context, s *site) error {
	full, err := s.server(ctx)
	if err != nil {
		return err
	}
	count := s.scaled(1_000_000)
	_, peak, err := full.watch(func() error { return full.startMany(ctx, "resume", count, number{N: 1}) })
	if err != nil {
		return err
	}
	s.report("%d waiting; at most %.0f MB while they were started", count, peak)
	return s.compareWithEmpty(ctx, full, chain10(), resume())
}

// measureHistory keeps a load up until there are ten million jobs, and for the time of -steady.
func measureHistory(ctx context.Context, s *site) error {
	full, err := s.server(ctx)
	if err != nil {
		return err
	}
	w, count := chain10(), 0
	took, peak, err := full.watch(func() error {
		for began := time.Now(); count < s.scaled(1_000_000) || time.Since(began) < s.options.steady; {
			finished, _, err := load(ctx, w.check(full.runner(w)), w.clients, s.options.period)
			if count += len(finished); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.report("%d executions of chain10 in %s, in at most %.0f MB", count, took.Round(time.Second), peak)
	for _, path := range []string{
		"/v1/executions", "/v1/executions?status=failed", "/v1/executions?workflow=http3", "/v1/executions?tag=a=b", "/v1/stats",
	} {
		times, _, err := load(ctx, func(int64) error { return full.client.call(http.MethodGet, path, nil, nil) }, 1, s.options.period/3)
		if err != nil {
			return err
		}
		s.report("GET %s: %s", path, median(times).Round(10*time.Microsecond))
	}
	return s.compareWithEmpty(ctx, full, w, http3(s.service))
}

// compareWithEmpty times a server with a full store beside one with an empty store, and then restarts it.
func (s *site) compareWithEmpty(ctx context.Context, full *trellisEngine, workloads ...workload) error {
	empty, err := s.server(ctx)
	if err != nil {
		return err
	}
	for _, w := range workloads {
		rates, err := s.throughputs(ctx, w, full.runner(w), empty.runner(w))
		if err != nil {
			return err
		}
		s.report("%s: %.0f/s, which is %.0f%% of an empty store's", w.name, rates[0], 100*rates[0]/rates[1])
	}
	stored, err := full.stored(ctx)
	if err == nil {
		err = full.Close()
	}
	if err != nil {
		return err
	}
	began := time.Now()
	if _, err := s.join(ctx, full); err != nil {
		return err
	}
	s.report("%.0f MB stored; ready %s after a restart", stored, time.Since(began).Round(time.Millisecond))
	return nil
}

// startMany starts executions from many clients at once, and waits for none.
func (s *trellisServer) startMany(ctx context.Context, workflow string, count int, input any) error {
	group, ctx := errgroup.WithContext(ctx)
	var started atomic.Int64
	body := &struct {
		Input any `json:"input"`
	}{input}
	for range defaultClients {
		group.Go(func() error {
			for ctx.Err() == nil && started.Add(1) <= int64(count) {
				if err := s.client.call(http.MethodPost, "/v1/workflows/"+workflow+"/executions", body, nil); err != nil {
					return fmt.Errorf("starting %s: %w", workflow, err)
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}
