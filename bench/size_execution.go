package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// serverWith starts a server that has one more workflow, given as its key and its nodes.
func (s *site) serverWith(ctx context.Context, key, nodes string) (*trellisEngine, error) {
	e, err := s.server(ctx)
	if err != nil {
		return nil, err
	}
	return e, e.client.call(http.MethodPut, "/v1/workflows/"+key, yamlFile("{key: "+key+", nodes: ["+nodes+"]}"), nil)
}

// finish runs one execution, however long it takes, and checks its output.
func (s *trellisServer) finish(workflow string, input any, want int64) error {
	var run execution
	err := s.client.call(http.MethodPost, "/v1/workflows/"+workflow+"/executions"+waitQuery, map[string]any{"input": input}, &run)
	for err == nil && (run.Status == "in_progress" || run.Status == "listening") {
		err = s.client.call(http.MethodGet, "/v1/executions/"+run.ID+waitQuery, nil, &run)
	}
	if err != nil {
		return err
	}
	got, err := run.result()
	if err == nil && got != want {
		err = fmt.Errorf("%s gave %d, want %d", workflow, got, want)
	}
	return err
}

const addIndex = `{key: sum, type: calculation, config: {expression: "(jobsMapByNodeKey.sum ?? 0) + scopes.each.index"}}`

func measureLoop(ctx context.Context, s *site) error { return s.measureRounds(ctx, addIndex, 9) }

func measureWaitingLoop(ctx context.Context, s *site) error {
	return s.measureRounds(ctx, `{key: rest, type: delay, config: {duration: 1ms}}, `+addIndex, 1)
}

func (s *site) measureRounds(ctx context.Context, body string, repeats int) error {
	e, err := s.serverWith(ctx, "loop", `{key: each, type: loop, config: {target: <<input.n>>}, branches: [{name: body, nodes: [`+body+`]}]},
		{key: out, type: output, config: {value: <<jobsMapByNodeKey.sum>>}}`)
	if err != nil {
		return err
	}
	for _, rounds := range []int64{int64(s.scaled(10_000)), int64(s.scaled(100_000))} {
		times, peak := make([]time.Duration, repeats), 0.0
		for i := range times {
			times[i], peak, err = e.watch(func() error { return e.finish("loop", number{N: rounds}, rounds*(rounds-1)/2) })
			if err != nil {
				return err
			}
		}
		s.report("%d rounds in %.3f s, in at most %.0f MB", rounds, median(times).Seconds(), peak)
	}
	return nil
}

// measureValue passes a value that does not compress through ten nodes, with a commit after each.
func measureValue(ctx context.Context, s *site) error {
	var nodes strings.Builder
	previous := "input.text"
	for i := range 10 {
		fmt.Fprintf(&nodes, `{key: pass%d, type: calculation, config: {expression: %s}}, {key: rest%[1]d, type: delay, config: {duration: 1ms}}, `, i, previous)
		previous = fmt.Sprint("jobsMapByNodeKey.pass", i)
	}
	e, err := s.serverWith(ctx, "value", nodes.String()+`{key: out, type: output, config: {value: <<len(`+previous+`)>>}}`)
	if err != nil {
		return err
	}
	before, err := e.stored(ctx)
	if err != nil {
		return err
	}
	random := make([]byte, s.scaled(7_500_000))
	_, _ = rand.Read(random) // it never fails
	text := base64.StdEncoding.EncodeToString(random)
	took, peak, err := e.watch(func() error { return e.finish("value", map[string]string{"text": text}, int64(len(text))) })
	if err == nil {
		err = e.Close() // which empties SQLite's log
	}
	if err != nil {
		return err
	}
	after, err := e.stored(ctx)
	s.report("%.0f MB through ten nodes in %.2f s; %.1f MB stored, at most %.0f MB held", float64(len(text))/megabyte, took.Seconds(), after-before, peak)
	return err
}
