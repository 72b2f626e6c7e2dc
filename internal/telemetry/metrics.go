// Package telemetry holds the engine's Prometheus metrics and OpenTelemetry spans.
package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/trellis-workflow/trellis/jobs"
)

// Metrics are one engine's. They are kept in two registries, because a workflow's
// key may be all that guards its webhook.
type Metrics struct {
	// Totals names no workflow, node type or plugin. Details has the rest.
	Totals, Details *prometheus.Registry

	finished          *prometheus.CounterVec
	executions, work  *prometheus.HistogramVec
	commits, lateness prometheus.Histogram
	failedCommits     *prometheus.CounterVec
}

// NewMetrics gives metrics at zero.
func NewMetrics() *Metrics {
	m := &Metrics{Totals: prometheus.NewRegistry(), Details: prometheus.NewRegistry()}
	totals, details := promauto.With(m.Totals), promauto.With(m.Details)
	histogram := func(name, help string, buckets int) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 4, buckets)}
	}
	m.finished = totals.NewCounterVec(prometheus.CounterOpts{
		Name: "trellis_executions_finished_total", Help: "Executions that this server has seen to their end.",
	}, []string{"status"})
	for _, status := range []jobs.ExecutionStatus{jobs.ExecutionCompleted, jobs.ExecutionFailed, jobs.ExecutionCancelled, jobs.ExecutionTimedOut} {
		m.finished.WithLabelValues(string(status)) // a series that appears at 1 shows no increase
	}
	m.failedCommits = totals.NewCounterVec(prometheus.CounterOpts{
		Name: "trellis_commits_failed_total", Help: "Passes that were not stored, by cause.",
	}, []string{"cause"})
	m.commits = totals.NewHistogram(histogram("trellis_commit_duration_seconds", "The time to store a pass, its wait for a writer included.", 8))
	m.lateness = totals.NewHistogram(histogram("trellis_timer_lateness_seconds", "How overdue the earliest timer was, each time that timers were taken.", 10))
	m.executions = details.NewHistogramVec(
		histogram("trellis_execution_duration_seconds", "The time from an execution's creation to its end.", 16), []string{"workflow", "status"})
	m.work = details.NewHistogramVec(
		histogram("trellis_work_duration_seconds", "The time that a piece of outside work took.", 12), []string{"type", "status"})
	m.Details.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Finished counts an execution whose end has been stored.
func (m *Metrics) Finished(execution *jobs.Execution) {
	m.finished.WithLabelValues(string(execution.Status)).Inc()
	m.executions.WithLabelValues(execution.Workflow, string(execution.Status)).Observe(execution.UpdatedAt.Sub(execution.CreatedAt).Seconds())
}

// Worked counts a piece of outside work.
func (m *Metrics) Worked(nodeType string, status jobs.Status, took time.Duration) {
	m.work.WithLabelValues(nodeType, string(status)).Observe(took.Seconds())
}

// Committed counts a pass that was stored.
func (m *Metrics) Committed(took time.Duration) { m.commits.Observe(took.Seconds()) }

// CommitFailed counts a pass that was not stored.
func (m *Metrics) CommitFailed(cause string) { m.failedCommits.WithLabelValues(cause).Inc() }

// TimersTaken notes how overdue the earliest timer was.
func (m *Metrics) TimersTaken(late time.Duration) { m.lateness.Observe(late.Seconds()) }

// Sample is one series of a gauge.
type Sample struct {
	Value  float64
	Labels []string
}

// Gauge gives a metric that is read at each scrape. Without samples it is left out.
func Gauge(name, help string, labels []string, read func() []Sample) prometheus.Collector {
	return gauge{prometheus.NewDesc(name, help, labels, nil), read}
}

type gauge struct {
	description *prometheus.Desc
	read        func() []Sample
}

func (g gauge) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- g.description }

func (g gauge) Collect(metrics chan<- prometheus.Metric) {
	for _, sample := range g.read() {
		metric, err := prometheus.NewConstMetric(g.description, prometheus.GaugeValue, sample.Value, sample.Labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(g.description, err)
		}
		metrics <- metric
	}
}
