package main

import (
	"context"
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
	early, err := full.startWaiting(ctx, s.scaled(40_000))
	if err != nil {
		return err
	}
	half, count := len(early)/2, s.scaled(1_000_000)
	atFirst, err := full.answerAll(ctx, early[:half])
	if err != nil {
		return err
	}
	compare, err := s.baseline(ctx, full, chain10(), resume())
	if err != nil {
		return err
	}
	_, peak, err := full.watch(func() error { return full.startMany(ctx, "resume", count, number{N: 1}) })
	if err != nil {
		return err
	}
	s.report("%d waiting; at most %.0f MB while they were started", count, peak)
	atLast, err := full.answerAll(ctx, early[half:])
	if err != nil {
		return err
	}
	s.report("the oldest are answered at %.0f/s; before the rest were started, at %.0f/s", atLast, atFirst)
	return compare()
}

// measureHistory keeps a load up until there are ten million jobs, and for the time of -steady.
func measureHistory(ctx context.Context, s *site) error {
	full, err := s.server(ctx)
	if err != nil {
		return err
	}
	// The oldest of all, for the lists to find.
	for range 100 {
		if err := full.client.call(http.MethodPost, "/v1/workflows/resume/executions", map[string]any{"tags": map[string]string{"a": "b"}}, nil); err != nil {
			return err
		}
	}
	w, count := chain10(), 0
	compare, err := s.baseline(ctx, full, w, http3(s.service))
	if err != nil {
		return err
	}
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
	if err := compare(); err != nil {
		return err
	}
	return s.timeLists(ctx, s.servers[len(s.servers)-1])
}

func (s *site) timeLists(ctx context.Context, e *trellisEngine) error {
	for _, path := range []string{
		"/v1/executions", "/v1/executions?status=listening", "/v1/executions?workflow=resume", "/v1/executions?tag=a=b", "/v1/stats",
	} {
		times, _, err := load(ctx, func(int64) error { return e.client.call(http.MethodGet, path, nil, nil) }, 1, s.options.period/3)
		if err != nil {
			return err
		}
		s.report("GET %s: %s", path, median(times).Round(10*time.Microsecond))
	}
	return nil
}

// baseline times a server before its store is filled. The function that it gives times it again,
// in turns with an empty one, and then restarts it. Neither comparison is enough alone: the
// machine's speed drifts, and the empty store shares the full one's background work.
func (s *site) baseline(ctx context.Context, full *trellisEngine, workloads ...workload) (compare func() error, _ error) {
	atFirst := map[string]float64{}
	for _, w := range workloads {
		rates, err := s.throughputs(ctx, w, full.runner(w))
		if err != nil {
			return nil, err
		}
		atFirst[w.name] = rates[0]
	}
	return func() error {
		empty, err := s.server(ctx)
		if err != nil {
			return err
		}
		for _, w := range workloads {
			rates, err := s.throughputs(ctx, w, full.runner(w), empty.runner(w))
			if err != nil {
				return err
			}
			s.report("%s: %.0f/s, which is %.0f%% of an empty store's, and %.0f%% of its own at first",
				w.name, rates[0], 100*rates[0]/rates[1], 100*rates[0]/atFirst[w.name])
		}
		return s.restart(ctx, full)
	}, nil
}

func (s *site) restart(ctx context.Context, e *trellisEngine) error {
	stored, err := e.stored(ctx)
	if err == nil {
		err = e.Close()
	}
	if err != nil {
		return err
	}
	began := time.Now()
	if _, err := s.join(ctx, e); err != nil {
		return err
	}
	s.report("%.0f MB stored; ready %s after a restart", stored, time.Since(began).Round(time.Millisecond))
	return nil
}

// startWaiting starts executions of resume, and gives the URLs that answer them.
func (s *trellisServer) startWaiting(ctx context.Context, count int) ([]string, error) {
	urls := make([]string, count)
	return urls, callMany(ctx, count, func(i int) (err error) {
		started, err := startResume(s.client, 1)
		if err == nil {
			urls[i] = started.WaitingFor[0].CallbackURL
		}
		return err
	})
}

// answerAll gives how many callbacks a second were taken.
func (s *trellisServer) answerAll(ctx context.Context, urls []string) (float64, error) {
	began := time.Now()
	err := callMany(ctx, len(urls), func(i int) error { return s.client.call(http.MethodPost, urls[i], number{N: 2}, nil) })
	return float64(len(urls)) / time.Since(began).Seconds(), err
}

// startMany starts executions, and waits for none.
func (s *trellisServer) startMany(ctx context.Context, workflow string, count int, input any) error {
	body := &struct {
		Input any `json:"input"`
	}{input}
	return callMany(ctx, count, func(int) error {
		return s.client.call(http.MethodPost, "/v1/workflows/"+workflow+"/executions", body, nil)
	})
}

// callMany makes count calls, from many clients at once.
func callMany(ctx context.Context, count int, call func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var begun atomic.Int64
	for range defaultClients {
		group.Go(func() error {
			for ctx.Err() == nil {
				i := int(begun.Add(1)) - 1
				if i >= count {
					return nil
				}
				if err := call(i); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}
