package api

import (
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/trellis-workflow/trellis/internal/access"
)

func (s *server) metricsRoutes() []route {
	totals, details := s.engine.Metrics()
	options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(s.logger.Handler(), slog.LevelWarn)}
	forAnyone, forViewers := promhttp.HandlerFor(totals, options), promhttp.HandlerFor(prometheus.Gatherers{totals, details}, options)
	return []route{{
		id: "metrics", summary: "Read Prometheus metrics; those that name workflows, node types or plugins need a viewer's token",
		method: http.MethodGet, path: "/metrics", public: true, replies: []reply{{http.StatusOK, "The metrics, in Prometheus's text format.", nil}},
		handle: func(c *call) error {
			if c.r.Header.Get("Authorization") == "" {
				forAnyone.ServeHTTP(c.w, c.r)
				return nil
			}
			if err := s.admit(&route{role: access.Viewer}, c); err != nil {
				return err
			}
			forViewers.ServeHTTP(c.w, c.r)
			return nil
		},
	}}
}
