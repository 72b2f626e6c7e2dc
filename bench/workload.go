package main

import (
	"embed"
	"fmt"
	"slices"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/trellis-workflow/trellis/sdk/worker"
)

// workflowFiles holds the Trellis side of each workload, as workflows/NAME.yaml.
//
//go:embed workflows/*.yaml
var workflowFiles embed.FS

// A workload is one shape of work, written for each engine. It turns a number into another.
type workload struct {
	name    string
	clients int // how many run at once while throughput is measured
	target  speedup

	// likeForLike is set where both engines must store each step before they begin the next.
	likeForLike bool

	// plugin names the folder in testdata of the plugin that the Trellis side needs, if any.
	plugin string

	// code, if set, is the Trellis side instead of a file. Its worker runs in the load generator.
	code worker.Definition

	// want gives the right result for the input n.
	want func(n int64) int64

	// program is the DBOS side. DBOS tells workflows apart by their code, so no two may share a function.
	program dbos.Workflow[int64, int64]

	// driveTrellis and driveDBOS are for a client that does more than start a run and wait for it.
	driveTrellis func(client *trellisClient, n int64) (int64, error)
	driveDBOS    func(ctx dbos.Context, n int64) (int64, error)
}

// A speedup says how many times faster than DBOS an engine is; more is better in both fields.
type speedup struct{ throughput, latency float64 }

// defaultClients is enough to keep every core busy while commits are being flushed.
const defaultClients = 64

func allWorkloads(svc *service) []workload {
	return []workload{single(), chain10(), fanout(), loop1000(), http3(svc), plugin3(svc), resume(), steps10()}
}

// chooseWorkloads gives the named workloads, or all of them when none is named.
func chooseWorkloads(all []workload, names []string) ([]workload, error) {
	if len(names) == 0 {
		return all, nil
	}
	known := make([]string, len(all))
	for i, w := range all {
		known[i] = w.name
	}
	if err := checkNames("workload", names, known); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(w workload) bool { return !slices.Contains(names, w.name) }), nil
}

// check makes a run whose result is wrong fail.
func (w workload) check(run runFunc) func(n int64) error {
	return func(n int64) error {
		got, err := run(n)
		if err != nil {
			return err
		}
		if want := w.want(n); got != want {
			return fmt.Errorf("input %d gave %d, want %d", n, got, want)
		}
		return nil
	}
}
