package engine

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/trellis-workflow/trellis/internal/telemetry"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/plugins"
	"github.com/trellis-workflow/trellis/store"
)

// backlogFreshFor keeps scrapes, which anyone may make, from loading the database.
const backlogFreshFor = 5 * time.Second

// Metrics gives the engine's metrics: the totals, which name no workflow, node
// type or plugin, and the details.
func (e *Engine) Metrics() (totals, details prometheus.Gatherer) {
	return e.metrics.Totals, e.metrics.Details
}

// reportEnd tells the log, the metrics and the trace of an end that has been stored.
func (e *Engine) reportEnd(execution *jobs.Execution) {
	e.metrics.Finished(execution)
	e.tracer.Finished(e.runners.ctx, execution)
	if failure := execution.Error; failure != nil {
		e.logger.InfoContext(e.runners.ctx, "an execution did not complete",
			"execution", execution.ID, "workflow", execution.Workflow, "status", execution.Status, "node", failure.Node, "error", e.Mask(failure.Message))
	}
}

func (e *Engine) registerGauges() {
	type samples = []telemetry.Sample
	backlog := &backlogCache{engine: e}
	byQueue := func(value func(store.Queue) float64) func() samples {
		return func() (all samples) {
			if b := backlog.read(); b != nil {
				for name, queue := range map[string]store.Queue{"limit": b.Limited, "due": b.Due, "outbox": b.Outbox} {
					all = append(all, telemetry.Sample{Value: value(queue), Labels: []string{name}})
				}
			}
			return all
		}
	}
	byPlugin := func(value func(plugins.Health) int) func() samples {
		return func() (all samples) {
			for _, health := range e.Plugins() {
				all = append(all, telemetry.Sample{Value: float64(value(health)), Labels: []string{health.Name}})
			}
			return all
		}
	}
	e.metrics.Totals.MustRegister(
		telemetry.Gauge("trellis_database_up", "1 if the database answered when it was last asked for its backlog.", nil, func() samples {
			return samples{{Value: float64(oneIf(backlog.read() != nil))}}
		}),
		telemetry.Gauge("trellis_executions", "Unfinished executions in the database.", []string{"status"}, func() (all samples) {
			if b := backlog.read(); b != nil {
				for status, count := range b.Unfinished {
					all = append(all, telemetry.Sample{Value: float64(count), Labels: []string{string(status)}})
				}
			}
			return all
		}),
		telemetry.Gauge("trellis_queue_depth", "What waits for its turn in the database.", []string{"queue"},
			byQueue(func(q store.Queue) float64 { return float64(q.Depth) })),
		telemetry.Gauge("trellis_queue_age_seconds", "How long the first in each queue has waited.", []string{"queue"},
			byQueue(func(q store.Queue) float64 { return float64(oneIf(q.Depth > 0)) * e.clock.Since(q.Since).Seconds() })),
		telemetry.Gauge("trellis_work_in_flight", "Outside work under way on this server.", nil, func() samples {
			return samples{{Value: float64(e.capacity.used())}}
		}),
	)
	e.metrics.Details.MustRegister(
		telemetry.Gauge("trellis_plugin_up", "1 if the plugin is running on this server.", []string{"plugin"},
			byPlugin(func(h plugins.Health) int { return oneIf(h.Status == plugins.Running) })),
		telemetry.Gauge("trellis_plugin_crashes", "How often the plugin has crashed or hung on this server.", []string{"plugin"},
			byPlugin(func(h plugins.Health) int { return h.Crashes })),
	)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

type backlogCache struct {
	engine *Engine

	mu      sync.Mutex
	readAt  time.Time
	backlog *store.Backlog
}

// read gives nil while the database is away.
func (c *backlogCache) read() *store.Backlog {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.engine; e.clock.Since(c.readAt) >= backlogFreshFor {
		ctx, cancel := context.WithTimeout(e.runners.ctx, backlogFreshFor)
		defer cancel()
		backlog, err := e.store.Backlog(ctx, e.clock.Now())
		if c.readAt, c.backlog = e.clock.Now(), &backlog; err != nil {
			c.backlog = nil
		}
	}
	return c.backlog
}
