package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
)

// A result is one workload's figures, by engine name.
type result struct {
	workload workload
	figures  map[string]sample
}

const legend = `
Ratios say how many times faster than DBOS, in latency too. SQLite's target is to match PostgreSQL.
Trellis is timed through its HTTP API, DBOS in-process. DBOS commits after every step, where Trellis commits a run
of calculations once: only in the rows marked "like for like" do both store each step before they begin the next.
`

func printReport(out io.Writer, results []result) error {
	var rows strings.Builder
	rows.WriteString("WORKLOAD\tENGINE\tCLIENTS\tRUNS/S\tRATIO\tTARGET\tLATENCY\tRATIO\tTARGET\tNOTE\n")
	for _, r := range results {
		for _, engine := range engineNames() {
			if _, measured := r.figures[engine]; measured {
				rows.WriteString(r.row(engine))
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, rows.String()+legend); err != nil {
		return err
	}
	return table.Flush()
}

func (r result) row(engine string) string {
	throughput, latency, note := "\t", "\t", ""
	if got, ok := r.speedup(engine); ok {
		target := r.target(engine)
		throughput, latency = verdict(got.throughput, target.throughput), verdict(got.latency, target.latency)
		if r.workload.likeForLike && engine == engineTrellis {
			note = "like for like"
		}
	}
	figures := r.figures[engine]
	return fmt.Sprintf("%s\t%s\t%d\t%.1f\t%s\t%.2f ms\t%s\t%s\n", r.workload.name, engine, r.workload.clients,
		figures.throughput, throughput, figures.latency.Seconds()*1000, latency, note)
}

// speedup compares another engine with DBOS, if both were measured.
func (r result) speedup(engine string) (speedup, bool) {
	own, hasOwn := r.figures[engine]
	peer, hasPeer := r.figures[engineDBOS]
	if !hasOwn || !hasPeer || engine == engineDBOS {
		return speedup{}, false
	}
	return speedup{throughput: own.throughput / peer.throughput, latency: float64(peer.latency) / float64(own.latency)}, true
}

func (r result) target(engine string) speedup {
	if onPostgres, ok := r.speedup(engineTrellis); ok && engine == engineSQLite {
		return onPostgres
	}
	return r.workload.target
}

// verdict gives the cells for a ratio and its target.
func verdict(got, target float64) string {
	outcome := "met"
	if got < target {
		outcome = "MISSED"
	}
	return fmt.Sprintf("%.1fx\t%gx %s", got, math.Round(target*10)/10, outcome)
}
