package main

import (
	"context"
	"net/http"
	"time"
)

// A shape is a workflow that has no DBOS side. Its output is its input plus one.
type shape struct{ key, settings, before string }

const call = `{key: call, type: request, config: {url: <<env.SERVICE>>/increment, body: {n: 1}}}`

func repeated(config, node string) string {
	return `{key: each, type: loop, config: {` + config + `}, branches: [{name: body, nodes: [` + node + `]}]},`
}

func allShapes() []shape {
	return []shape{
		{key: "plain"},
		{key: "subflow", before: `{key: child, type: subflow, config: {workflow: plain, input: <<input>>}},`},
		{key: "delay", before: `{key: rest, type: delay, config: {duration: 1ms}},`},
		{key: "script", before: `{key: code, type: script, config: {code: return args.n, args: <<input>>}},`},
		{key: "calls8", before: repeated("target: 8, concurrency: 8", call)},
		{key: "calls50", before: repeated("target: 50", call)},
		{key: "limit1000", settings: "concurrency: {limit: 1000},"},
		{key: "limit8", settings: "concurrency: {limit: 8},"},
		{key: "keys16", settings: "concurrency: {limit: 1, key: <<input.n % 16>>},"},
	}
}

// measureShapes times the features that the comparison leaves out.
func measureShapes(ctx context.Context, s *site) error {
	e, err := s.server(ctx)
	if err != nil {
		return err
	}
	for _, shape := range allShapes() {
		file := `{key: ` + shape.key + `, ` + shape.settings + ` nodes: [` + shape.before + `{key: out, type: output, config: {value: <<input.n + 1>>}}]}`
		if err := e.client.call(http.MethodPut, "/v1/workflows/"+shape.key, yamlFile(file), nil); err != nil {
			return err
		}
		w := workload{name: shape.key, clients: defaultClients, want: func(n int64) int64 { return n + 1 }}
		measured, err := measure(ctx, w, e.runner(w), s.options.period)
		if err != nil {
			return err
		}
		s.report("%s: %.0f/s, and %s alone", w.name, measured.throughput, measured.latency.Round(10*time.Microsecond))
	}
	return nil
}
